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

#include "Attention/Roles.h"
#include "Specializer.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Dialect/IR/Ops.h"
#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/Dialect/Utils/IntBuilder.h"
#include "heddle/Dialect/Utils/Options.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace heddle {
#define GEN_PASS_DEF_SPECIALIZEPASS
#include "heddle/Dialect/Transforms/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

TileType Specializer::getTileType(Value factor, bool isLhs) {
  const TileShape &tile = schedule.tile;
  int64_t outer = isLhs ? tile.m : countLoadedColumns(schedule);
  Major major = getFactorMajor(factor, isLhs);

  Type element = getElementTypeOrSelf(factor);
  if (element.isInteger() &&
      gemm.has(isLhs ? Arithmetic::UnsignedLhs : Arithmetic::UnsignedRhs))
    element = host.getIntegerType(8, /*isSigned=*/false);
  return TileType::get(
      host.getContext(), isLhs ? outer : tile.k, isLhs ? tile.k : outer,
      element, major,
      getSwizzle(problem, schedule, (major == Major::Row) == isLhs, isLhs));
}

void Specializer::buildChannel() {
  SmallVector<Type> types{problem.prologue
                              ? getBytesTileType()
                              : getTileType(gemm.getLhs(), /*isLhs=*/true)};
  for (Value rhs : gemm.getRhs())
    types.push_back(getTileType(rhs, /*isLhs=*/false));
  ring = ChannelOp::create(host, "ring", schedule.stages,
                           host.getTypeArrayAttr(types), PlacementAttr());
}

/// Continues in a loop over the work of one of a block's `teams`.
Value Specializer::enterWork(RoleBuilder &b, int64_t teams) {
  Value index = ClusterIdOp::create(b);
  if (!launch.getPersistent())
    return index;
  Value wave = NumClustersOp::create(b);
  if (teams > 1)
    index = b.mad(TeamIdOp::create(b).getResult(), wave, index);
  Value end = tiling->countWork(b);
  return b.enterLoop(index, end, b.mul(wave, teams));
}

SmallVector<Value> Specializer::use(RoleBuilder &b, const Work &work,
                                    OperandRange operands) {
  Values values;
  for (unsigned index = 0; index < operands.size(); ++index)
    values.push_back(
        tiling->getOperand(b, work, operands.getBeginOperandIndex() + index));
  return values;
}

LaunchOp Specializer::build(const Chip &chip) {
  Value clusters = tiling->getClusters();
  if (schedule.split > 1 && hasSums) {
    // The grid is no larger than the workspace, whatever the card.
    int64_t most = chip.throughput.multiprocessors * schedule.minBlocks /
                   schedule.cluster.size();
    clusters = host.min(host.mul(clusters, host.index(schedule.split)),
                        host.index(most));
    auto type = MemRefType::get(
        {getConstantIntValue(clusters).value_or(most) * schedule.cluster.size(),
         ShareOp::getRowBytes(getAccumulatorType(), problem.products)},
        host.getI8Type());
    workspace = host.allocateOnDevice(type);
  }
  if (problem.reduces)
    allocatePartials();
  launch = LaunchOp::create(
      host, getKernelStem(gemm) + "_kernel", clusters,
      /*persistent=*/traits.hasProducer,
      ArrayRef<int64_t>{schedule.cluster.m, schedule.cluster.n},
      schedule.minBlocks, /*shared_bytes=*/nullptr);
  launch.setEarlyStart(schedule.earlyStart);
  if (workspace)
    gpu::DeallocOp::create(host, /*asyncToken=*/Type(), ValueRange(),
                           workspace);
  if (problem.reduces)
    combinePartials(chip);
  host.createBlock(&launch.getBodyRegion());
  if (hasSums)
    buildChannel();
  if (hasSums && traits.hasProducer)
    buildProducer();
  if (getFamily(schedule.family).getFeatures().tensorMemory)
    buildTensorMemoryRoles();
  else
    buildConsumer();
  return launch;
}

static Value transposeOperand(IntBuilder &b, Value array);

template <typename Op>
static Op transposeComputed(IntBuilder &b, Op op) {
  IRMapping mapping;
  for (Value operand : op->getOperands())
    if (isa<MemRefType>(operand.getType()))
      mapping.map(operand, transposeOperand(b, operand));
  auto other = cast<Op>(b.clone(*op, mapping));
  other.setAlong(1 - op.getAlong());
  SmallVector<int64_t> shape(op.getType().getShape());
  std::swap(shape[shape.size() - 2], shape.back());
  other.getResult().setType(
      MemRefType::get(shape, op.getType().getElementType()));
  return other;
}

static Value transposeOperand(IntBuilder &b, Value array) {
  if (auto prologue = array.getDefiningOp<DequantizeOp>())
    return transposeComputed(b, prologue);
  if (auto scaled = array.getDefiningOp<ScaledOp>()) {
    ScaledOp other = transposeComputed(b, scaled);
    if (std::optional<ArrayRef<int64_t>> blocks = scaled.getBlocks())
      other.setBlocks(ArrayRef{blocks->back(), blocks->front()});
    return other;
  }
  Value transposed = b.transposeMatrices(array);
  auto chain = array.getDefiningOp<ChainOp>();
  if (!chain)
    return transposed;
  Value first = b.transposeMatrices(chain.getFirst());
  return ChainOp::create(b, transposed.getType(), first,
                         b.transposeMatrices(chain.getSecond()),
                         1 - chain.getAlong());
}

/// Makes `gemm` compute the transposed product, from and into the same memory.
template <typename Op>
static void transpose(Op gemm) {
  IntBuilder b(gemm.getLoc(), gemm);
  for (OpOperand &operand : gemm->getOpOperands())
    if (auto type = dyn_cast<MemRefType>(operand.get().getType());
        type && type.getRank() > 1)
      operand.set(transposeOperand(b, operand.get()));
  gemm.walk([](IndexOp index) {
    if (index.getBack() < 2)
      index.setBack(1 - index.getBack());
  });
  Value lhs = gemm.getLhs();
  gemm.getLhsMutable().assign(gemm.getRhs().front());
  gemm.getRhsMutable().assign(lhs);
  if (gemm.has(Arithmetic::UnsignedLhs) != gemm.has(Arithmetic::UnsignedRhs))
    gemm.setArithmetic(gemm.getArithmetic() ^ Arithmetic::UnsignedLhs ^
                       Arithmetic::UnsignedRhs);
}

/// A view of `factor` without the batch dimension `outer`, whose size becomes
/// 1. If there is an `inner` dimension, that runs on through it.
static Value mergeDimension(IntBuilder &b, Value factor, int64_t outer,
                            std::optional<int64_t> inner) {
  auto type = cast<MemRefType>(factor.getType());
  SmallVector<int64_t> shape(type.getShape());
  if (inner)
    shape[*inner] *= shape[outer];
  shape[outer] = 1;
  auto [strides, offset] = type.getStridesAndOffset();
  auto metadata = memref::ExtractStridedMetadataOp::create(b, factor);
  auto mix = [&](ArrayRef<int64_t> known, ValueRange values) {
    SmallVector<OpFoldResult> numbers(values);
    for (auto [number, constant] : llvm::zip_equal(numbers, known))
      if (ShapedType::isStatic(constant))
        number = b.getIndexAttr(constant);
    return numbers;
  };
  auto merged =
      MemRefType::get(shape, type.getElementType(),
                      StridedLayoutAttr::get(b.getContext(), offset, strides),
                      type.getMemorySpace());
  return memref::ReinterpretCastOp::create(
      b, merged, factor, mix(offset, metadata.getOffset()).front(),
      mix(shape, metadata.getSizes()), mix(strides, metadata.getStrides()));
}

/// Makes the factors single matrices along the dimensions that wrap. They then
/// no longer have the shape of the outputs.
static Wraps mergeFactors(GemmOp gemm) {
  IntBuilder b(gemm.getLoc(), gemm);
  Wraps wraps = getWraps(gemm);
  int64_t rank = gemm.getLhs().getType().getRank();
  auto merge = [&](OpOperand &factor, int64_t outer,
                   std::optional<int64_t> inner) {
    if (outer >= 0)
      factor.set(mergeDimension(b, factor.get(), outer, inner));
  };
  merge(gemm.getLhsMutable(), wraps.rows, rank - 2);
  merge(gemm.getLhsMutable(), wraps.columns, std::nullopt);
  for (OpOperand &rhs : gemm.getRhsMutable()) {
    merge(rhs, wraps.rows, std::nullopt);
    merge(rhs, wraps.columns, rank - 1);
  }
  return wraps;
}

FailureOr<LaunchOp> heddle::specialize(GemmLike gemm, const Chip &chip,
                                       RewriterBase &rewriter) {
  std::optional<Schedule> schedule;
  if (ScheduleAttr attribute = gemm.getScheduleAttr())
    schedule = attribute.getCompleteSchedule();
  if (!schedule)
    return gemm.emitOpError(
        "has no complete schedule; run heddle-select-schedule first");
  if (llvm::Error error = checkFactors(gemm, chip))
    return gemm.emitOpError(toString(std::move(error)));
  GemmProblem problem = gemm.getProblem();
  if (llvm::Error error = checkShape(orient(problem, *schedule), *schedule))
    return emitError(gemm.getLoc())
           << "illegal schedule: " << toString(std::move(error));

  Operation *before = gemm->getPrevNode();
  SetVector<Operation *> withoutMemory;
  for (Value operand : gemm->getOperands())
    for (Operation *op = operand.getDefiningOp();
         computesFactor(op) || isa_and_present<ChainOp>(op);
         op = op->getOperand(0).getDefiningOp())
      withoutMemory.insert(op);
  auto single = dyn_cast<GemmOp>(*gemm);
  if (schedule->swap && single)
    transpose(single);
  else if (schedule->swap)
    transpose(cast<GroupedGemmOp>(*gemm));
  // With nothing to sum, there is nothing to take turns at, to split, or to
  // store under.
  if (problem.k == 0 || problem.outerK == 0) {
    schedule->teams = schedule->split = 1;
    schedule->lateStores = false;
  }
  LaunchOp launch;
  if (!problem.isEmpty()) {
    Wraps wraps = single ? mergeFactors(single) : Wraps();
    problem = single ? single.getProblem() : orient(problem, *schedule);
    launch = Specializer(gemm, problem, *schedule, wraps).build(chip);
    if (Attribute id = gemm->getAttr(HeddleDialect::kIdAttrName))
      launch->setAttr(HeddleDialect::kIdAttrName, id);
    tidyUp(launch);
  }
  // Static sizes leave most of the host's arithmetic unused.
  Operation *after = gemm->getNextNode();
  rewriter.eraseOp(gemm);
  eraseUnusedBetween(before, after);
  for (Operation *factor : withoutMemory)
    if (factor->use_empty())
      rewriter.eraseOp(factor);
  return launch;
}

namespace {
struct Specialize : heddle::impl::SpecializePassBase<Specialize> {
  using Base::Base;

  void runOnOperation() override {
    const Chip *target = settleChip(getOperation(), chip);
    if (target && target->cpu)
      emitError(getOperation()->getLoc())
          << target->name
          << " is a CPU, which has no roles; use heddle-compile, or heddle-sim "
             "--level=instructions";
    if (!target || target->cpu)
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    walkGemms(getOperation(), [&](GemmLike gemm) {
      if (failed(specialize(gemm, *target, rewriter)))
        signalPassFailure();
    });
    getOperation()->walk([&](AttentionOp op) {
      if (failed(specializeAttention(op, *target)))
        signalPassFailure();
    });
  }
};
} // namespace
