//===- Specialize.cpp - GEMMs as roles and channels -----------------------===//
//
// Both roles walk the same tiles in the same order, and so agree on what each
// slot of the ring holds without ever exchanging a coordinate. The ring does
// not restart between tiles: the producer loads the next tile while the
// consumers store this one.
//
// The loop runs over clusters, not blocks. A block past the edge of the matrix
// still takes every step, because its neighbours wait for its share of each
// multicast; its loads read zeros and its stores are dropped.
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Dialect/IR/Ops.h"
#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/Dialect/Utils/IntBuilder.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace heddle {
#define GEN_PASS_DEF_SPECIALIZEPASS
#include "heddle/Dialect/Transforms/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

namespace {

/// Builds the launch for one GEMM.
class Specializer {
public:
  Specializer(GemmOp gemm, const Schedule &schedule)
      : host(gemm.getLoc(), gemm), gemm(gemm), problem(gemm.getProblem()),
        schedule(schedule), tiling(host, gemm, schedule),
        steps(getConstantIntValue(tiling.getSteps())),
        traits(getTraits(schedule.family)) {}

  LaunchOp build();

private:
  using Values = SmallVector<Value>;

  TileType getTileType(Value factor, bool isLhs);
  void buildChannel();
  void fillSlot(RoleBuilder &b, const Tile &tile, Value step);
  void buildProducer();
  Values multiply(RoleBuilder &b, Value slot, ValueRange addends);
  Values repeat(RoleBuilder &b, int64_t first, ValueRange carried,
                function_ref<Values(Value step, ValueRange carried)> body);
  Values buildSums(RoleBuilder &b);
  Values buildPromotedSums(RoleBuilder &b);
  Values buildSelfFedSums(RoleBuilder &b, const Tile &tile);
  void buildConsumer();

  AccumulatorType getAccumulatorType() {
    return AccumulatorType::get(
        host.getContext(), schedule.tile.m, schedule.tile.n,
        getSumType(gemm.getLhs().getType().getElementType()),
        static_cast<MmaFamily>(schedule.family), schedule.consumers.m,
        schedule.consumers.n);
  }
  Values getZeros(RoleBuilder &b) {
    return Values(problem.products, ZeroOp::create(b, getAccumulatorType()));
  }

  IntBuilder host;
  GemmOp gemm;
  GemmProblem problem;
  Schedule schedule;
  Tiling tiling;
  /// The steps along K, if they are static.
  std::optional<int64_t> steps;
  FamilyTraits traits;
  LaunchOp launch;
  ChannelOp ring;
};

} // namespace

TileType Specializer::getTileType(Value factor, bool isLhs) {
  const TileShape &tile = schedule.tile;
  int64_t outer = isLhs ? tile.m : tile.n;
  // Threads can start anywhere in a panel, and wgmma cannot.
  int64_t part = outer;
  if (traits.hasProducer)
    part = isLhs ? kWgmmaRows : tile.n / schedule.consumers.n;
  Major major = gemm.getMajor(factor, isLhs);
  int64_t line = (major == Major::Row) == isLhs ? tile.k : part;

  Type element = getElementTypeOrSelf(factor);
  if (element.isInteger() &&
      gemm.has(isLhs ? Arithmetic::UnsignedLhs : Arithmetic::UnsignedRhs))
    element = host.getIntegerType(8, /*isSigned=*/false);
  return TileType::get(host.getContext(), isLhs ? outer : tile.k,
                       isLhs ? tile.k : outer, element, major,
                       getWidestSwizzle(line * problem.getOperandBytes()));
}

void Specializer::buildChannel() {
  SmallVector<Type> types{getTileType(gemm.getLhs(), /*isLhs=*/true)};
  for (Value rhs : gemm.getRhs())
    types.push_back(getTileType(rhs, /*isLhs=*/false));
  ring = ChannelOp::create(host, "ring", schedule.stages,
                           host.getTypeArrayAttr(types), PlacementAttr());
}

void Specializer::fillSlot(RoleBuilder &b, const Tile &tile, Value step) {
  Depth depth = tiling.getDepth(b, step);
  Value slot = AcquireOp::create(b, ring.getSymName());
  auto copy = [&](Value factor, Value row, Value column, size_t index,
                  int64_t axis) {
    Values indices(tile.batch);
    indices.append(depth.outer);
    indices.append({row, column});
    CopyOp::create(b, b.use(factor), indices, slot, index,
                   launch.getClusterShape()[axis] > 1
                       ? b.getI64IntegerAttr(axis)
                       : nullptr);
  };
  // Blocks side by side need the same rows, and stacked ones the same columns.
  copy(gemm.getLhs(), tile.row, depth.k, 0, 1);
  for (auto [index, rhs] : llvm::enumerate(gemm.getRhs()))
    copy(rhs, depth.k, tile.column, index + 1, 0);
  CommitOp::create(b, slot);
}

void Specializer::buildProducer() {
  RoleBuilder b(launch, "load", 1, schedule.producerRegisters);
  Tile tile = tiling.enterTiles(b, launch.getPersistent());
  fillSlot(b, tile, b.enterLoop(0, b.use(tiling.getSteps()), 1));
}

/// Starts every product of `slot`, on top of `addends` if there are any.
SmallVector<Value> Specializer::multiply(RoleBuilder &b, Value slot,
                                         ValueRange addends) {
  Value lhs = ViewOp::create(b, ring.getTileType(0), slot, 0);
  Values sums;
  for (int64_t i = 0; i < problem.products; ++i) {
    Value rhs = ViewOp::create(b, ring.getTileType(i + 1), slot, i + 1);
    sums.push_back(MmaOp::create(b, getAccumulatorType(), lhs, rhs,
                                 addends.empty() ? Value() : addends[i]));
  }
  return sums;
}

/// Builds a loop over the steps from `first` on.
SmallVector<Value>
Specializer::repeat(RoleBuilder &b, int64_t first, ValueRange carried,
                    function_ref<Values(Value, ValueRange)> body) {
  if (steps && *steps <= first)
    return carried;
  Value begin = b.i32(first);
  Value end = b.use(tiling.getSteps());
  auto loop = scf::ForOp::create(b, begin, end, b.i32(1), carried);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(b,
                       body(loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop.getResults();
}

/// Waits until only `pending` products are running, and gives `slot` back.
static SmallVector<Value> finish(RoleBuilder &b, ValueRange sums, Value slot,
                                 int64_t pending) {
  SmallVector<Value> done =
      MmaWaitOp::create(b, sums.getTypes(), sums, pending).getResults();
  ReleaseOp::create(b, slot);
  return done;
}

/// The K loop. Its first step is peeled, which spares clearing the sums.
SmallVector<Value> Specializer::buildSums(RoleBuilder &b) {
  // A step waits only for the one before it, and releases that one's slot, so
  // the tensor cores always have work. With one stage that would deadlock.
  bool overlap = schedule.stages > 1;
  auto step = [&](Value, ValueRange carried) {
    Value slot = WaitOp::create(b, ring.getSymName(), /*ahead=*/nullptr);
    Values sums = multiply(b, slot, carried.take_front(problem.products));
    if (!overlap)
      return finish(b, sums, slot, 0);
    if (!carried.empty())
      sums = finish(b, sums, carried.back(), problem.products);
    sums.push_back(slot);
    return sums;
  };
  Values carried = repeat(b, 1, step({}, {}), step);
  if (!overlap)
    return carried;
  return finish(b, ValueRange(carried).drop_back(), carried.back(), 0);
}

/// The K loop that adds each step's products to the sums itself. While one
/// consumer adds, another has the tensor cores.
SmallVector<Value> Specializer::buildPromotedSums(RoleBuilder &b) {
  return repeat(b, 0, getZeros(b), [&](Value, ValueRange sums) {
    Value slot = WaitOp::create(b, ring.getSymName(), /*ahead=*/nullptr);
    Values products = finish(b, multiply(b, slot, {}), slot, 0);
    for (auto [product, sum] : llvm::zip_equal(products, sums))
      product = AddOp::create(b, sum, product);
    return products;
  });
}

/// The K loop of consumers that load their own tiles. They stay one slot short
/// of a full ring ahead. Loads past the end read nothing, so no step is
/// special.
SmallVector<Value> Specializer::buildSelfFedSums(RoleBuilder &b,
                                                 const Tile &tile) {
  int64_t lead = schedule.stages - 1;
  for (int64_t step = 0; step < lead; ++step)
    fillSlot(b, tile, b.i32(step));

  return repeat(b, 0, getZeros(b), [&](Value step, ValueRange carried) {
    auto fill = [&] { fillSlot(b, tile, b.add(step, lead)); };
    // After the wait, one barrier serves both it and the acquire.
    if (lead == 0)
      fill();
    Value slot =
        WaitOp::create(b, ring.getSymName(),
                       lead > 1 ? b.getI64IntegerAttr(lead - 1) : nullptr);
    if (lead == 1)
      fill();
    Values sums = multiply(b, slot, carried);
    // If the ring can spare a step, the loads issue behind the products and do
    // not hold them up.
    if (lead > 1)
      fill();
    ReleaseOp::create(b, slot);
    return sums;
  });
}

void Specializer::buildConsumer() {
  int64_t warps = schedule.consumers.size() * traits.warpsPerConsumer;
  RoleBuilder b(launch, "compute",
                warps / getTraits(Family::Wgmma).warpsPerConsumer,
                schedule.consumerRegisters);
  Values inputs = b.useAll(gemm.getInputs());
  Values outputs = b.useAll(gemm.getOutputs());
  Tile tile = tiling.enterTiles(b, launch.getPersistent());
  Values sums;
  if (steps == 0)
    sums = getZeros(b);
  else if (!traits.hasProducer)
    sums = buildSelfFedSums(b, tile);
  else
    sums = problem.promotes ? buildPromotedSums(b) : buildSums(b);

  Values indices(tile.batch);
  indices.append({tile.row, tile.column});
  StoreOp::create(b, sums, indices, inputs, outputs)
      .getEpilogue()
      .takeBody(gemm.getEpilogue());
}

LaunchOp Specializer::build() {
  launch = LaunchOp::create(
      host, getKernelStem(gemm) + "_kernel", tiling.getClusters(),
      /*persistent=*/traits.hasProducer,
      ArrayRef<int64_t>{schedule.cluster.m, schedule.cluster.n},
      schedule.minBlocks, /*shared_bytes=*/nullptr);
  host.createBlock(&launch.getBodyRegion());
  if (steps != 0)
    buildChannel();
  if (steps != 0 && traits.hasProducer)
    buildProducer();
  buildConsumer();
  return launch;
}

static LogicalResult specialize(GemmOp gemm) {
  std::optional<Schedule> schedule;
  if (ScheduleAttr attribute = gemm.getScheduleAttr())
    schedule = attribute.getCompleteSchedule();
  if (!schedule)
    return gemm.emitOpError(
        "has no complete schedule; run heddle-select-schedule first");
  GemmProblem problem = gemm.getProblem();
  if (llvm::Error error = checkShape(problem, *schedule))
    return emitError(gemm.getLoc())
           << "illegal schedule: " << toString(std::move(error));

  Operation *before = gemm->getPrevNode();
  if (!problem.isEmpty())
    tidyUp(Specializer(gemm, *schedule).build());
  // Static sizes leave most of the host's arithmetic unused.
  eraseUnusedBetween(before, gemm);
  gemm.erase();
  return success();
}

namespace {
struct Specialize : heddle::impl::SpecializePassBase<Specialize> {
  void runOnOperation() override {
    getOperation()->walk([&](GemmOp gemm) {
      if (failed(specialize(gemm)))
        signalPassFailure();
    });
  }
};
} // namespace
