//===- Compute.cpp - Running maps and reductions --------------------------===//

#include "Warp.h"

#include "Scalars.h"

using namespace heddle;
using namespace heddle::sim;
using namespace mlir;

LogicalResult Warp::cut(CutOp op) {
  const Sums *source = getLanded(op, op.getSource());
  if (!source)
    return failure();
  Part part = getPart(op.getSource().getType());
  int64_t first = 0;
  for (Value run : op.getRuns()) {
    int64_t columns = cast<AccumulatorType>(run.getType()).getColumns();
    Sums sums;
    for (size_t row = 0; row < part.rows.size(); ++row)
      llvm::append_range(
          sums.values,
          ArrayRef(source->values).slice(row * part.columns + first, columns));
    setSums(run, std::move(sums));
    first += columns;
  }
  return success();
}

LogicalResult Warp::map(MapOp op) {
  SmallVector<const Sums *> operands;
  for (Value accumulator : op.getAccumulators())
    if (!operands.emplace_back(getLanded(op, accumulator)))
      return failure();
  SmallVector<const float *> tiles(op.getInputs().size());
  for (auto [input, elements] : llvm::zip_equal(op.getInputs(), tiles))
    if (auto tile = dyn_cast<TileType>(input.getType())) {
      elements = getBlock(rank).memory.access(
          {op, this, getInteger(input), tile, now(), std::nullopt});
      if (!elements)
        return failure();
    }
  SmallVector<int64_t> origin = getIntegers(op.getIndices());
  origin.resize(std::max<size_t>(origin.size(), 2));
  if (*llvm::min_element(origin) < 0)
    return op.emitOpError()
           << "starts at [" << origin << "], and no index may be negative";

  AccumulatorType shape = op.getAccumulatorType();
  Part part = getPart(shape);
  SmallVector<Sums> results(op.getNumResults());
  ScalarRegion body(*this, op.getBody());
  SmallVector<int64_t> at = origin;
  for (size_t place = 0; place < part.size(); ++place) {
    size_t ownRow = place / part.columns;
    size_t ownColumn = place % part.columns;
    int64_t row = part.rows[ownRow];
    int64_t column = part.firstColumn + int64_t(ownColumn);
    at[at.size() - 2] = origin[at.size() - 2] + row;
    at.back() = origin.back() + column;

    size_t argument = 0;
    for (auto [accumulator, sums] :
         llvm::zip_equal(op.getAccumulators(), operands)) {
      auto type = cast<AccumulatorType>(accumulator.getType());
      size_t held = (type.hasOneRow() ? 0 : ownRow * type.getPartColumns()) +
                    (type.hasOneColumn() ? 0 : ownColumn);
      body.getArgument(argument++) =
          makeScalar(sums->values[held], type.getElementType());
    }
    for (auto [input, tile] : llvm::zip_equal(op.getInputs(), tiles)) {
      FailureOr<Scalar> element =
          tile ? makeScalar(tile[row * shape.getColumns() + column],
                            cast<TileType>(input.getType()).getScalarType())
               : readInput(op, input, at);
      if (failed(element))
        return failure();
      body.getArgument(argument++) = *element;
    }
    point = at;
    body.run();
    for (auto [number, type] : llvm::enumerate(op.getResultTypes()))
      results[number].values.push_back(
          toDouble(body.getResult(number),
                   cast<AccumulatorType>(type).getElementType()));
  }
  for (auto [result, sums] : llvm::zip_equal(op.getResults(), results))
    setSums(result, std::move(sums));
  return body.status;
}

LogicalResult Warp::decode(DecodeOp op) {
  TileType tile = op.getTile().getType();
  const float *bytes = getBlock(rank).memory.access(
      {op, this, getInteger(op.getTile()), tile, now(), std::nullopt});
  if (!bytes)
    return failure();
  CodesAttr codes = op.getCodesAttr();
  Sums numbers;
  for (int64_t row : getPart(op.getType()).rows)
    for (int64_t column = 0; column < op.getType().getColumns(); ++column) {
      float byte =
          bytes[row * tile.getColumns() + column / countCodesInByte(codes)];
      // A clipped copy leaves NaNs past the edge.
      numbers.values.push_back(codes && !std::isnan(byte)
                                   ? double(codes.decode(int64_t(byte), column))
                                   : byte);
    }
  setSums(op, std::move(numbers));
  return success();
}

Step Warp::reduce(ReduceLinesOp op) {
  const Sums *source = getLanded(op, op.getSource());
  if (!source)
    return Step::Failed;
  AccumulatorType type = op.getType();
  Type element = type.getElementType();
  Reduction reduction(op.getKind(), element);
  auto add = [&](double &total, double value) {
    total = toDouble(reduction.combine(makeScalar(total, element),
                                       makeScalar(value, element)),
                     element);
  };
  const std::vector<double> none(getPart(type).size(),
                                 toDouble(reduction.identity, element));
  std::vector<double> totals = none;
  size_t columns = op.getSource().getType().getPartColumns();
  for (auto [place, value] : llvm::enumerate(source->values))
    add(totals[op.reducesRows() ? place / columns : place % columns], value);
  if (op.countSharers() == 1) {
    setSums(op, {totals});
    return Step::Done;
  }

  auto &exchanged = getBlock(rank).exchanged;
  if (!hasSignalled)
    exchanged[{role, (roleSyncs + 1) % 2, index}] = totals;
  if (Step step = syncRole(op, std::nullopt); step != Step::Done)
    return step;
  int64_t warps = type.getTraits().warpsPerConsumer;
  auto getLines = [&](int64_t warp) {
    int64_t consumer = warp / warps;
    return op.reducesRows()
               ? consumer / type.getGridColumns() * warps + warp % warps
               : consumer % type.getGridColumns();
  };
  totals = none;
  for (int64_t other = 0; other < teamWarps; ++other)
    if (getLines(other) == getLines(index))
      for (auto [total, value] :
           llvm::zip_equal(totals, exchanged.at({role, roleSyncs % 2, other})))
        add(total, value);
  setSums(op, {totals});
  return Step::Done;
}
