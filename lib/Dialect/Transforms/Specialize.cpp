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

#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Dialect/IR/Ops.h"
#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/Dialect/Utils/IntBuilder.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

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
      : b(gemm.getLoc(), gemm), gemm(gemm), problem(gemm.getProblem()),
        schedule(schedule), tiles(getClusterTiles(problem, schedule)),
        steps(llvm::divideCeilSigned(problem.k, schedule.tile.k)),
        traits(getTraits(schedule.family)) {}

  LaunchOp build();

private:
  TileType getTileType(Value matrix, int64_t rows, int64_t columns,
                       int64_t partRows, int64_t partColumns);
  void buildChannel();
  Block &beginRole(StringRef name, int64_t warpgroups, ValueRange captures,
                   std::optional<int64_t> registers);
  void forEachTile(function_ref<void(Value row, Value column)> body);
  SmallVector<Value> getFactors();
  void fillSlot(ValueRange factors, Value row, Value column, Value k);
  void buildProducer();
  SmallVector<Value> multiply(Value slot, ValueRange addends);
  SmallVector<Value> waitForMma(ValueRange accumulators, int64_t pending);
  SmallVector<Value> buildSums();
  SmallVector<Value> buildSelfFedSums(ValueRange factors, Value row,
                                      Value column);
  void buildConsumer();

  AccumulatorType getAccumulatorType() {
    return AccumulatorType::get(b.getContext(), schedule.tile.m,
                                schedule.tile.n, b.getF32Type(),
                                static_cast<MmaFamily>(schedule.family),
                                schedule.consumers.m, schedule.consumers.n);
  }

  IntBuilder b;
  GemmOp gemm;
  GemmProblem problem;
  Schedule schedule;
  Grid tiles;
  int64_t steps;
  FamilyTraits traits;
  LaunchOp launch;
  ChannelOp ring;
};

} // namespace

/// The tile for `matrix`, of which each MMA starts at a multiple of the part.
TileType Specializer::getTileType(Value matrix, int64_t rows, int64_t columns,
                                  int64_t partRows, int64_t partColumns) {
  auto type = cast<MemRefType>(matrix.getType());
  Major major = llvm::cantFail(getCopyableMajor(type));
  int64_t part = major == Major::Row ? partColumns : partRows;
  return TileType::get(b.getContext(), rows, columns, type.getElementType(),
                       major, getWidestSwizzle(part * problem.operandBytes));
}

void Specializer::buildChannel() {
  const TileShape &tile = schedule.tile;
  // Threads can start anywhere in a panel, and wgmma cannot.
  Grid part = traits.hasProducer
                  ? Grid{kWgmmaRows, tile.n / schedule.consumers.n}
                  : Grid{tile.m, tile.n};
  SmallVector<Type> types{
      getTileType(gemm.getLhs(), tile.m, tile.k, part.m, tile.k)};
  for (Value rhs : gemm.getRhs())
    types.push_back(getTileType(rhs, tile.k, tile.n, tile.k, part.n));
  ring = ChannelOp::create(b, "ring", schedule.stages,
                           b.getTypeArrayAttr(types), PlacementAttr());
}

Block &Specializer::beginRole(StringRef name, int64_t warpgroups,
                              ValueRange captures,
                              std::optional<int64_t> registers) {
  b.setInsertionPointToEnd(launch.getBody());
  auto role = RoleOp::create(
      b, name, warpgroups, captures,
      registers ? b.getI64IntegerAttr(*registers) : nullptr, StagingAttr());
  return *b.createBlock(&role.getBodyRegion(), {}, captures.getTypes(),
                        SmallVector<Location>(captures.size(), b.getLoc()));
}

/// Visits this block's tiles. The order runs down a group of rows before it
/// moves right, so that the tiles in flight share their operands in L2.
void Specializer::forEachTile(function_ref<void(Value, Value)> body) {
  OpBuilder::InsertionGuard guard(b);
  Value index = ClusterIdOp::create(b);
  if (launch.getPersistent()) {
    Value stride = NumClustersOp::create(b);
    auto loop = scf::ForOp::create(b, index, b.i32(tiles.size()), stride);
    b.setInsertionPointToStart(loop.getBody());
    index = loop.getInductionVar();
  }

  int64_t group = std::min(schedule.group, tiles.m);
  Value top = b.mul(b.div(index, group * tiles.n), group);
  Value within = b.rem(index, group * tiles.n);
  Value height =
      tiles.m % group == 0 ? b.i32(group) : b.min(b.sub(tiles.m, top), group);
  Value row = b.add(top, b.rem(within, height));
  Value column = b.div(within, height);

  auto toElement = [&](Value cluster, int64_t axis, int64_t size) {
    int64_t blocks = launch.getClusterShape()[axis];
    if (blocks > 1)
      cluster =
          b.mad(cluster, blocks, BlockInClusterOp::create(b, axis).getResult());
    return b.mul(cluster, size);
  };
  row = toElement(row, 0, schedule.tile.m);
  column = toElement(column, 1, schedule.tile.n);
  body(row, column);
}

SmallVector<Value> Specializer::getFactors() {
  SmallVector<Value> factors{gemm.getLhs()};
  llvm::append_range(factors, gemm.getRhs());
  return factors;
}

void Specializer::fillSlot(ValueRange factors, Value row, Value column,
                           Value k) {
  auto along = [&](int64_t axis) {
    return launch.getClusterShape()[axis] > 1 ? b.getI64IntegerAttr(axis)
                                              : nullptr;
  };
  Value slot = AcquireOp::create(b, ring.getSymName());
  // Blocks side by side need the same rows, and stacked ones the same columns.
  CopyOp::create(b, factors.front(), ValueRange{row, k}, slot, 0, along(1));
  for (size_t index = 1; index < factors.size(); ++index)
    CopyOp::create(b, factors[index], ValueRange{k, column}, slot, index,
                   along(0));
  CommitOp::create(b, slot);
}

void Specializer::buildProducer() {
  Block &body = beginRole("load", 1, getFactors(), schedule.producerRegisters);
  forEachTile([&](Value row, Value column) {
    Value zero = b.i32(0);
    Value end = b.i32(steps * schedule.tile.k);
    auto loop = scf::ForOp::create(b, zero, end, b.i32(schedule.tile.k));
    b.setInsertionPointToStart(loop.getBody());
    fillSlot(body.getArguments(), row, column, loop.getInductionVar());
  });
}

/// Starts every product of `slot`, on top of `addends` if there are any.
SmallVector<Value> Specializer::multiply(Value slot, ValueRange addends) {
  Value lhs = ViewOp::create(b, ring.getTileType(0), slot, 0);
  SmallVector<Value> sums;
  for (int64_t i = 0; i < problem.products; ++i) {
    Value rhs = ViewOp::create(b, ring.getTileType(i + 1), slot, i + 1);
    sums.push_back(MmaOp::create(b, getAccumulatorType(), lhs, rhs,
                                 addends.empty() ? Value() : addends[i]));
  }
  return sums;
}

SmallVector<Value> Specializer::waitForMma(ValueRange accumulators,
                                           int64_t pending) {
  return MmaWaitOp::create(b, accumulators.getTypes(), accumulators, pending)
      .getResults();
}

/// The K loop. Its first step is peeled, which spares clearing the sums.
SmallVector<Value> Specializer::buildSums() {
  if (steps == 0)
    return SmallVector<Value>(problem.products,
                              ZeroOp::create(b, getAccumulatorType()));

  // A step waits only for the one before it, and releases that one's slot, so
  // the tensor cores always have work. With one stage that would deadlock.
  bool overlap = schedule.stages > 1;
  auto finish = [&](ValueRange sums, Value slot, int64_t pending) {
    SmallVector<Value> done = waitForMma(sums, pending);
    ReleaseOp::create(b, slot);
    return done;
  };
  auto step = [&](ValueRange carried) {
    Value slot = WaitOp::create(b, ring.getSymName(), /*ahead=*/nullptr);
    SmallVector<Value> sums =
        multiply(slot, carried.take_front(problem.products));
    if (!overlap)
      return finish(sums, slot, 0);
    if (!carried.empty())
      sums = finish(sums, carried.back(), problem.products);
    sums.push_back(slot);
    return sums;
  };

  SmallVector<Value> carried = step({});
  if (steps > 1) {
    Value one = b.i32(1);
    auto loop = scf::ForOp::create(b, one, b.i32(steps), one, carried);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBody());
    scf::YieldOp::create(b, step(loop.getRegionIterArgs()));
    carried = loop.getResults();
  }
  if (!overlap)
    return carried;
  return finish(ValueRange(carried).drop_back(), carried.back(), 0);
}

/// The K loop of consumers that load their own tiles. They stay one slot short
/// of a full ring ahead. Loads past the end read nothing, so no step is
/// special.
SmallVector<Value> Specializer::buildSelfFedSums(ValueRange factors, Value row,
                                                 Value column) {
  int64_t lead = schedule.stages - 1;
  for (int64_t step = 0; step < lead; ++step)
    fillSlot(factors, row, column, b.i32(step * schedule.tile.k));
  SmallVector<Value> zeros(problem.products,
                           ZeroOp::create(b, getAccumulatorType()));
  Value first = b.i32(lead * schedule.tile.k);
  Value end = b.i32((lead + steps) * schedule.tile.k);
  auto loop = scf::ForOp::create(b, first, end, b.i32(schedule.tile.k), zeros);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());

  // After the wait, one barrier serves both it and the acquire.
  if (lead == 0)
    fillSlot(factors, row, column, loop.getInductionVar());
  Value slot = WaitOp::create(
      b, ring.getSymName(), lead > 1 ? b.getI64IntegerAttr(lead - 1) : nullptr);
  if (lead == 1)
    fillSlot(factors, row, column, loop.getInductionVar());
  SmallVector<Value> sums = multiply(slot, loop.getRegionIterArgs());
  // If the ring can spare a step, the loads issue behind the products and do
  // not hold them up.
  if (lead > 1)
    fillSlot(factors, row, column, loop.getInductionVar());
  ReleaseOp::create(b, slot);
  scf::YieldOp::create(b, sums);
  return loop.getResults();
}

void Specializer::buildConsumer() {
  bool feedsItself = !traits.hasProducer && steps > 0;
  SmallVector<Value> captures(gemm.getInputs());
  llvm::append_range(captures, gemm.getOutputs());
  size_t inputs = gemm.getInputs().size();
  size_t arrays = captures.size();
  if (feedsItself)
    captures.append(getFactors());
  int64_t warps = schedule.consumers.size() * traits.warpsPerConsumer;
  Block &body =
      beginRole("compute", warps / getTraits(Family::Wgmma).warpsPerConsumer,
                captures, schedule.consumerRegisters);
  ValueRange arguments = body.getArguments();
  forEachTile([&](Value row, Value column) {
    auto store = StoreOp::create(
        b,
        feedsItself
            ? buildSelfFedSums(arguments.drop_front(arrays), row, column)
            : buildSums(),
        ValueRange{row, column}, arguments.take_front(inputs),
        arguments.slice(inputs, arrays - inputs));
    store.getEpilogue().takeBody(gemm.getEpilogue());
  });
}

LaunchOp Specializer::build() {
  auto function = gemm->getParentOfType<FunctionOpInterface>();
  // What follows a dot only tells versions of a function apart.
  StringRef stem = function ? function.getName().split('.').first : "gemm";
  std::string name = (stem + "_kernel").str();
  Value clusters = arith::ConstantIndexOp::create(b, tiles.size());
  launch = LaunchOp::create(
      b, name, clusters, /*persistent=*/traits.hasProducer,
      ArrayRef<int64_t>{schedule.cluster.m, schedule.cluster.n},
      schedule.minBlocks, /*shared_bytes=*/nullptr);
  b.createBlock(&launch.getBodyRegion());
  if (steps > 0)
    buildChannel();
  if (steps > 0 && traits.hasProducer)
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

  if (problem.m > 0 && problem.n > 0)
    tidyUp(Specializer(gemm, *schedule).build());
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
