//===- Accumulators.cpp - Running ops on accumulators ---------------------===//

#include "Warp.h"

#include "heddle/Dialect/IR/ArrayLayout.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace heddle;
using namespace heddle::sim;
using namespace mlir;

Warp::Part Warp::getPart(AccumulatorType type) const {
  FamilyTraits traits = type.getTraits();
  int64_t consumer = index % teamWarps / traits.warpsPerConsumer;
  Part part{{},
            consumer / type.getGridColumns() * type.getPartRows(),
            consumer % type.getGridColumns() * type.getPartColumns(),
            type.getPartColumns()};
  int64_t ownRows = traits.rowStep / traits.warpsPerConsumer;
  for (int64_t row = 0; row < type.getPartRows(); ++row)
    if (row % traits.rowStep / ownRows == index % traits.warpsPerConsumer)
      part.rows.push_back(part.consumerRow + row);
  if (type.hasOneRow())
    part.rows = {0};
  if (type.hasOneColumn())
    part.firstColumn = 0;
  return part;
}

bool Warp::isFirstHolder(AccumulatorType type) const {
  int64_t warps = type.getTraits().warpsPerConsumer;
  int64_t consumer = index % teamWarps / warps;
  bool isAtTop = consumer < type.getGridColumns() && index % warps == 0;
  return (isAtTop || !type.hasOneRow()) &&
         (consumer % type.getGridColumns() == 0 || !type.hasOneColumn());
}

const Sums *Warp::getLanded(Operation *op, Value accumulator) {
  const Sums *sums = (*this)[accumulator].sums.get();
  if (sums && (isa<MmaLike>(op) || clock.knows({mmaSource, sums->mma})))
    return sums;
  emitError(op->getLoc(), sums ? "race: " : "")
      << getName() << " reads sums "
      << (sums ? "whose MMA may still run" : "that are poison");
  return nullptr;
}

void Warp::setSums(Value result, Sums sums) {
  (*this)[result].sums = std::make_shared<Sums>(std::move(sums));
}

LogicalResult Warp::multiply(MmaLike op) {
  Part part = getPart(op.getType());
  Sums sums{std::vector<double>(part.size())};
  if (op.getAddend()) {
    const Sums *addend = getLanded(op, op.getAddend());
    if (!addend)
      return failure();
    sums = *addend;
  }
  Stamp end = now();
  if (op.getType().isAsynchronous())
    end = {mmaSource, sums.mma = ++mmas};
  auto read = [&](Value tile) {
    return getBlock(rank).memory.access({op, this, getInteger(tile),
                                         cast<TileType>(tile.getType()), end,
                                         std::nullopt});
  };
  bool isTile = isa<TileType>(op.getLhs().getType());
  const float *lhs = isTile ? read(op.getLhs()) : nullptr;
  const Sums *registers = isTile ? nullptr : getLanded(op, op.getLhs());
  const float *rhs = lhs || registers ? read(op.getRhs()) : nullptr;
  if (!rhs)
    return failure();
  int64_t depth = op.getRhs().getType().getRows();
  int64_t width = op.getType().getColumns();
  for (auto [own, row] : llvm::enumerate(part.rows))
    for (int64_t k = 0; k < depth; ++k) {
      double factor =
          lhs ? lhs[row * depth + k] : registers->values[own * depth + k];
      const float *line = rhs + k * width + part.firstColumn;
      double *target = &sums.values[own * part.columns];
      for (int64_t column = 0; column < part.columns; ++column)
        target[column] += factor * line[column];
    }
  setSums(op.getResult(), std::move(sums));
  return success();
}

static LogicalResult checkOrigin(StoreOp op, ArrayRef<int64_t> origin) {
  int64_t rowStep = 1;
  AccumulatorType sums = op.getAccumulatorType();
  int64_t columnStep = sums.isMatrix() ? sums.getLayout().getBlock().n : 1;
  for (Value output :
       op.isStaged() ? op.getArrayOutputs() : SmallVector<Value>()) {
    auto type = cast<MemRefType>(output.getType());
    if (getNearestMajor(type) == Major::Column &&
        (!op.getEndRow() || op.getEndsColumns()))
      rowStep = kStagingRows;
    if (getElementBytes(type) == 1 && sums.getPartColumns() % kPieceBytes == 0)
      columnStep = kPieceBytes;
  }
  if (op.getEndsColumns())
    columnStep = 1;
  if (op.getWrapRows() >= 0)
    rowStep = kWrapStep;
  if (op.getWrapColumns() >= 0)
    columnStep = sums.getPartColumns();
  auto fail = [&] {
    return op.emitOpError() << "starts at [" << origin << "], ";
  };
  if (*llvm::min_element(origin) < 0)
    return fail() << "and no index may be negative";
  if (origin[origin.size() - 2] % rowStep != 0)
    return fail() << "and its row has to be a multiple of " << rowStep;
  if (origin.back() % columnStep != 0)
    return fail() << "and its column has to be a multiple of " << columnStep;
  return success();
}

FailureOr<Scalar> Warp::readInput(Operation *op, Value input,
                                  ArrayRef<int64_t> at) {
  const Array *array = (*this)[input].array.get();
  if (!array || llvm::is_contained(array->sizes, 0))
    return (*this)[input].scalar;
  // Past the edge, a kernel reads some element that is inside.
  SmallVector<int64_t> inside(at.take_back(array->sizes.size()));
  for (auto [number, size] : llvm::zip_equal(inside, array->sizes))
    number = std::clamp<int64_t>(number, 0, size - 1);
  if (failed(touch(op, *array, inside, /*writes=*/false)))
    return failure();
  return (*array)[inside];
}

LogicalResult Warp::store(StoreOp op) {
  AccumulatorType type = op.getAccumulatorType();
  SmallVector<const Sums *> sums;
  for (Value accumulator : op.getAccumulators())
    if (!sums.emplace_back(getLanded(op, accumulator)))
      return failure();
  SmallVector<float *> tiles(op.getOutputs().size());
  for (auto [output, elements] : llvm::zip_equal(op.getOutputs(), tiles))
    if (auto tile = dyn_cast<TileType>(output.getType())) {
      elements = getBlock(rank).memory.access(
          {op, this, getInteger(output), tile, now(), index});
      if (!elements)
        return failure();
    }
  SmallVector<int64_t> origin = getIntegers(op.getIndices());
  if (failed(checkOrigin(op, origin)))
    return failure();
  if (!isFirstHolder(type))
    return success();
  int64_t endRow =
      op.getEndRow() ? uint32_t(getInteger(op.getEndRow())) : INT64_MAX;

  Part part = getPart(type);
  ScalarRegion epilogue(*this, op.getEpilogue());
  SmallVector<int64_t> at = origin;
  size_t rowDim = origin.size() - 2;
  bool wraps = op.getWrapRows() >= 0 || op.getWrapColumns() >= 0;
  Grid matrix = wraps ? op.getMatrixSize() : Grid();
  auto wrap = [&](int64_t &number, int64_t run, int64_t dim) {
    if (dim < 0)
      return;
    at[dim] = origin[dim] + number / run;
    number %= run;
  };
  auto within = [&](const Array &array) {
    return ArrayRef(at).take_back(array.sizes.size());
  };
  for (size_t place = 0; place < part.size() && succeeded(epilogue.status);
       ++place) {
    int64_t row = part.rows[place / part.columns];
    int64_t column = part.firstColumn + int64_t(place) % part.columns;
    at[rowDim] = origin[rowDim] + row;
    at.back() = origin.back() + column;
    wrap(at[rowDim], matrix.m, op.getWrapRows());
    wrap(at.back(), matrix.n, op.getWrapColumns());
    auto receives = [&](Value output) {
      const Array *array = (*this)[output].array.get();
      int64_t line = op.getEndsColumns() ? at.back() : at[rowDim];
      return !array || (line < endRow && array->contains(within(*array)));
    };
    if (llvm::none_of(op.getOutputs(), receives))
      continue;

    size_t argument = 0;
    for (const Sums *own : sums)
      epilogue.getArgument(argument++) =
          makeScalar(own->values[place], type.getElementType());
    for (Value input : op.getInputs()) {
      FailureOr<Scalar> element = readInput(op, input, at);
      if (failed(element))
        return failure();
      epilogue.getArgument(argument++) = *element;
    }
    point = at;
    epilogue.run();
    for (auto [number, output] : llvm::enumerate(op.getOutputs())) {
      Scalar result = epilogue.getResult(number);
      if (auto tile = dyn_cast<TileType>(output.getType())) {
        if (tile.getElementType().isUnsignedInteger())
          result.integer &= 0xff;
        tiles[number][row * type.getColumns() + column] =
            float(toDouble(result, tile.getScalarType()));
      } else if (receives(output)) {
        const Array &array = getArray(output);
        if (failed(touch(op, array, within(array), /*writes=*/true)))
          return failure();
        Type element = array.storage->element;
        Scalar &target = array[within(array)];
        target = op.getAdds() ? makeScalar(toDouble(target, element) +
                                               toDouble(result, element),
                                           element)
                              : result;
      }
    }
  }
  return epilogue.status;
}

std::optional<Step> Warp::executeAccumulatorOp(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Step>>(op)
      .Case([&](ZeroOp zero) {
        setSums(zero, {std::vector<double>(getPart(zero.getType()).size())});
        return Step::Done;
      })
      .Case([&](FirstRowOp first) {
        (*this)[first] = Scalar{getPart(first.getAccumulator()).consumerRow};
        return Step::Done;
      })
      .Case([&](MmaLike mma) { return toStep(multiply(mma)); })
      .Case([&](MapOp elementwise) { return toStep(map(elementwise)); })
      .Case([&](CutOp runs) { return toStep(cut(runs)); })
      .Case([&](DecodeOp bytes) { return toStep(decode(bytes)); })
      .Case([&](ReduceLinesOp lines) { return reduce(lines); })
      .Case([&](MmaWaitOp wait) {
        if (mmas > wait.getPending())
          clock.learn({mmaSource, mmas - uint32_t(wait.getPending())});
        for (auto [result, sums] :
             llvm::zip_equal(wait.getResults(), wait.getAccumulators()))
          (*this)[result] = (*this)[sums];
        return Step::Done;
      })
      .Case([&](AddOp add) {
        const Sums *lhs = getLanded(op, add.getLhs());
        const Sums *rhs = lhs ? getLanded(op, add.getRhs()) : nullptr;
        if (!rhs)
          return Step::Failed;
        Sums total{lhs->values};
        for (auto [sum, addend] : llvm::zip_equal(total.values, rhs->values))
          sum += addend;
        setSums(add, std::move(total));
        return Step::Done;
      })
      .Case([&](StoreOp results) { return toStep(store(results)); })
      .Case([&](ShareOp sums) { return share(sums); })
      .Case([&](JoinOp counters) { return toStep(join(counters)); })
      .Case([&](ContributeOp sums) { return toStep(contribute(sums)); })
      .Case([&](GatherOp sums) { return toStep(gather(sums)); })
      .Default(std::nullopt);
}
