//===- Compute.cpp - Maps and reductions of accumulators ------------------===//

#include "Patterns.h"

#include "FamilyLowering.h"
#include "Strips.h"
#include "heddle/Dialect/IR/Sweeps.h"

using namespace heddle;
using namespace mlir;

/// Adds the registers that hold a `pair` of the elements of `type`.
static void appendRegisters(IntBuilder &b, AccumulatorType type, Value pair,
                            SmallVectorImpl<Value> &registers) {
  if (type.isPacked()) {
    registers.push_back(LLVM::BitcastOp::create(b, b.getI32Type(), pair));
    return;
  }
  for (int i = 0; i < (type.hasOneColumn() ? 1 : 2); ++i)
    registers.push_back(LLVM::ExtractElementOp::create(b, pair, b.i32(i)));
}

static Results lowerMap(MapOp op, MapOpAdaptor adaptor, Role &role,
                        IntBuilder &b) {
  AccumulatorType shape = op.getAccumulatorType();
  StripComputer strips(
      b, role, shape, op.getBody(),
      {op.getAccumulators(), op.getInputs(), op.getIndices()},
      {adaptor.getAccumulators(), adaptor.getInputs(), adaptor.getIndices()},
      op.getIndices().empty() ? 1 : getKnownDivisor(op.getIndices().back()));
  SmallVector<Sums> all(op.getNumResults(), Sums(shape.getSlabs()));
  for (const StripComputer::Place &place :
       strips.listPlaces(getStripColumns(sizeof(float))))
    for (auto [type, sums, strip] :
         llvm::zip_equal(op.getResultTypes(), all,
                         strips.compute(place, strips.loadInputs(place))))
      for (Value pair : strip)
        appendRegisters(b, cast<AccumulatorType>(type), pair, sums[place.slab]);

  Results results;
  for (auto [result, sums] : llvm::zip_equal(op.getResults(), all)) {
    Value fragments =
        packSums(b, cast<AccumulatorType>(result.getType()), sums);
    if (shape.isMatrix() && !isUsedUpAtOnce(result))
      fragments = getLowering(shape.getFamily()).settle(b, fragments);
    results.push_back(fragments);
  }
  return results;
}

/// A slab's registers are in the order of their blocks of columns.
static Results lowerCut(CutOp op, CutOpAdaptor adaptor, Role &, IntBuilder &b) {
  AccumulatorType source = op.getSource().getType();
  Sums all = unpackSums(b, source, adaptor.getSource());
  Results results;
  int64_t first = 0;
  for (Type type : op.getResultTypes()) {
    auto run = cast<AccumulatorType>(type);
    int64_t count = getSlabRegisters(run);
    Sums sums;
    for (ArrayRef<Value> slab : all)
      sums.emplace_back(slab.slice(first, count));
    results.push_back(packSums(b, run, sums));
    first += count;
  }
  return results;
}

namespace {

/// Combines in the registers of a lane, then among the lanes of a warp, and
/// then among warps.
class LineReducer {
public:
  LineReducer(ReduceLinesOp op, Role &role, IntBuilder &b)
      : op(op), role(role), b(b), type(op.getType()),
        places(type.listLaneElements()) {}

  Sums combineRegisters(Value fragments);
  Value combineLanes(Value value);
  void combineWarps(Sums &sums);

private:
  Value combine(ArrayRef<Value> values);
  /// Where the warp number `sharer` of a line leaves one of its results.
  Value getExchangeSlot(Value sharer, size_t slab, size_t number);

  ReduceLinesOp op;
  Role &role;
  IntBuilder &b;
  AccumulatorType type;
  SmallVector<Grid> places;
};

} // namespace

/// A few chains side by side hide each other's latency, and hold few registers.
Value LineReducer::combine(ArrayRef<Value> values) {
  constexpr size_t chains = 2;
  auto apply = [&](Value x, Value y) {
    return arith::getReductionOp(op.getKind(), b, b.getLoc(), x, y);
  };
  SmallVector<Value> partials(values.take_front(chains));
  for (size_t index = chains; index < values.size(); ++index)
    partials[index % chains] = apply(partials[index % chains], values[index]);
  return llvm::accumulate(ArrayRef(partials).drop_front(), partials.front(),
                          apply);
}

Sums LineReducer::combineRegisters(Value fragments) {
  AccumulatorType source = op.getSource().getType();
  Sums elements = unpackSums(b, source, fragments);
  SmallVector<Grid> sourcePlaces = source.listLaneElements();
  Sums sums(type.getSlabs());
  for (auto [slab, results] : llvm::enumerate(sums))
    for (Grid place : places) {
      SmallVector<Value> line;
      for (const SmallVector<Value> &registers :
           op.reducesRows() ? ArrayRef(elements).slice(slab, 1)
                            : ArrayRef(elements))
        for (auto [other, element] : llvm::zip_equal(sourcePlaces, registers))
          if (op.reducesRows() ? other.m == place.m : other.n == place.n)
            line.push_back(element);
      results.push_back(combine(line));
    }
  return sums;
}

Value LineReducer::combineLanes(Value value) {
  int bit = 1;
  for (const FragmentLayout::Digit &digit : type.getLayout().lanes)
    for (int64_t weight = 1; weight < digit.size; weight *= 2, bit *= 2) {
      if ((op.reducesRows() ? digit.columns : digit.rows) == 0)
        continue;
      Value word = b.createOrFold<arith::BitcastOp>(b.getI32Type(), value);
      Value other = b.createOrFold<arith::BitcastOp>(
          value.getType(), role.kernel.target.readOtherLane(b, word, bit));
      value = combine({value, other});
    }
  return value;
}

Value LineReducer::getExchangeSlot(Value sharer, size_t slab, size_t number) {
  Position own =
      locateLane(b, type.getLayout(), role.lane, getWarpOrigin(b, role, type));
  Value line = b.i32(0);
  if (!type.hasOneRow())
    line = b.add(own.row,
                 int64_t(slab) * type.getTraits().rowStep + places[number].m);
  if (!type.hasOneColumn())
    line = b.add(own.column, places[number].n);
  Value slot = b.mad(sharer, type.getRows() * type.getColumns(), line);
  return role.kernel.getShared(
      b, b.mad(slot, int64_t(sizeof(float)), int64_t(*op.getThrough())));
}

void LineReducer::combineWarps(Sums &sums) {
  int64_t warps = type.getTraits().warpsPerConsumer;
  Value consumer = b.div(role.warp, warps);
  Value sharer = op.reducesRows()
                     ? b.rem(consumer, type.getGridColumns())
                     : b.mad(b.div(consumer, type.getGridColumns()), warps,
                             b.rem(role.warp, warps));
  // Some warp may still be reading what the last reduction left.
  role.kernel.target.syncRole(b, role);
  for (auto [slab, results] : llvm::enumerate(sums))
    for (auto [number, result] : llvm::enumerate(results))
      LLVM::StoreOp::create(b, result, getExchangeSlot(sharer, slab, number));
  role.kernel.target.syncRole(b, role);
  for (auto [slab, results] : llvm::enumerate(sums))
    for (auto [number, result] : llvm::enumerate(results)) {
      SmallVector<Value> parts;
      for (int64_t other = 0; other < op.countSharers(); ++other)
        parts.push_back(
            LLVM::LoadOp::create(b, type.getElementType(),
                                 getExchangeSlot(b.i32(other), slab, number)));
      result = combine(parts);
    }
}

static Results lowerReduceLines(ReduceLinesOp op, ReduceLinesOpAdaptor adaptor,
                                Role &role, IntBuilder &b) {
  LineReducer reducer(op, role, b);
  Sums sums = reducer.combineRegisters(adaptor.getSource());
  for (SmallVector<Value> &results : sums)
    for (Value &result : results)
      result = reducer.combineLanes(result);
  if (op.countSharers() > 1)
    reducer.combineWarps(sums);
  return {packSums(b, op.getType(), sums)};
}

void heddle::addComputePatterns(RolePatterns &patterns) {
  patterns.add<MapOp>(lowerMap);
  patterns.add<CutOp>(lowerCut);
  patterns.add<ReduceLinesOp>(lowerReduceLines);
}
