//===- Schedule.cpp - Which schedules are legal ---------------------------===//

#include "heddle/Schedule/Schedule.h"

#include "LateStores.h"
#include "Quantized.h"
#include "heddle/Resources/Chip.h"
#include "heddle/Resources/Error.h"
#include "heddle/Resources/TensorMemory.h"
#include "heddle/Schedule/InstructionFamily.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

using namespace heddle;

/// What a consumer keeps of its place among the groups.
constexpr int64_t kGroupRegisters = 24;

SchedulePins SchedulePins::orElse(const SchedulePins &other) const {
  SchedulePins pins = *this;
#define HEDDLE_FIELD(Type, member, ...)                                        \
  if (!pins.member)                                                            \
    pins.member = other.member;
#include "heddle/Schedule/Fields.def"
  return pins;
}

static void transposeSizes(GemmSizes &sizes) {
  std::swap(sizes.m, sizes.n);
  std::swap(sizes.lhsPitch, sizes.rhsPitch);
}

GemmProblem GemmProblem::transposed() const {
  GemmProblem other = *this;
  transposeSizes(other);
  llvm::for_each(other.groups, transposeSizes);
  other.stacksColumns = isStacked && !stacksColumns;
  std::swap(other.lhsIsKContiguous, other.rhsIsKContiguous);
  std::swap(other.rowRun, other.columnRun);
  std::swap(other.lhsRepeats, other.rhsRepeats);
  std::swap(other.lhsIsDense, other.rhsIsDense);
  if (prologue)
    other.prologue->isLhs = !prologue->isLhs;
  if (scales)
    std::swap(other.scales->lines.m, other.scales->lines.n);
  return other;
}

int64_t heddle::getSwizzle(const GemmProblem &problem, const Schedule &schedule,
                           bool kContiguous, bool isLhs) {
  if (isLhs && problem.prologue)
    return getWidestSwizzle(kContiguous ? getLhsStepBytes(problem, schedule)
                                        : schedule.tile.m);
  int64_t length =
      kContiguous ? schedule.tile.k
                  : getFamily(schedule.family).getPanelSpan(schedule, isLhs);
  return getWidestSwizzle(length * problem.getOperandBytes());
}

bool heddle::clips(const GemmProblem &problem, const Schedule &schedule,
                   bool isLhs) {
  // Threads would compute on the lines that are left out.
  if (!getFamily(schedule.family).isAsynchronous() ||
      !(isLhs ? problem.lhsIsKContiguous : problem.rhsIsKContiguous))
    return false;
  // The widest tiles leave the producer no registers for it.
  constexpr int64_t mostSums = 2 * 128 * 192;
  if (schedule.teams * schedule.tile.m * schedule.tile.n *
              (problem.products + problem.promotes) >
          mostSums ||
      schedule.producerRegisters == kMinReallocatedRegisters)
    return false;
  // Stacked groups start anywhere, and only the last ends at the edge. A
  // prologue computes on all lines.
  if (problem.stacks(isLhs) || (isLhs && problem.prologue))
    return false;
  if (isLhs && !problem.groups.empty())
    return true;
  int64_t size = isLhs ? problem.m : problem.n;
  int64_t step = isLhs ? schedule.tile.m * schedule.cluster.m
                       : schedule.tile.n * schedule.cluster.n;
  constexpr int64_t negligible = 50;
  if (!problem.groups.empty())
    return llvm::any_of(problem.groups, [&](const GemmSizes &group) {
      return (step - group.n % step) % step > group.n / negligible;
    });
  return problem.dynamic || (step - size % step) % step > size / negligible;
}

RingDemand heddle::getRingDemand(const GemmProblem &problem,
                                 const Schedule &schedule) {
  const TileShape &tile = schedule.tile;
  return {schedule.stages,
          getTileBytes(tile.m, getLhsStepBytes(problem, schedule), 1) +
              problem.products * getTileBytes(tile.k,
                                              countLoadedColumns(schedule),
                                              problem.getOperandBytes()),
          getTraits(schedule.family).hasProducer, schedule.teams};
}

int64_t heddle::countPieces(const Schedule &schedule) {
  int64_t most = schedule.tile.n / getTraits(schedule.family).columnStep;
  int64_t pieces = std::min(schedule.split, most);
  while (most % pieces != 0)
    ++pieces;
  return pieces;
}

Grid heddle::getClusterTiles(const GemmSizes &problem,
                             const Schedule &schedule) {
  return {
      llvm::divideCeilSigned(problem.m, schedule.tile.m * schedule.cluster.m),
      llvm::divideCeilSigned(problem.n, schedule.tile.n * schedule.cluster.n)};
}

int64_t heddle::countClusterTiles(const GemmProblem &problem,
                                  const Schedule &schedule) {
  int64_t tiles =
      problem.groups.empty()
          ? problem.batch * getClusterTiles(problem, schedule).size()
          : 0;
  for (const GemmSizes &group : problem.groups)
    tiles += getClusterTiles(group, schedule).size();
  return tiles;
}

RegisterDemand heddle::getProducerDemand(int64_t warpgroups,
                                         ProducerState state) {
  // Each takes as many registers as a dimension.
  return getCopyDemand(warpgroups,
                       state.rank + state.checksBounds + state.locatesWork);
}

static std::string listFamiliesWith(bool Features::*feature) {
  llvm::SmallVector<llvm::StringRef> names;
  for (const InstructionFamily *family : getFamilies())
    if (family->getFeatures().*feature)
      names.push_back(family->getName());
  return llvm::join(names, " or ");
}

/// Checks that `schedule` uses nothing that its family lacks.
static llvm::Error checkFeatures(const GemmProblem &problem,
                                 const Schedule &schedule) {
  FamilyTraits traits = getTraits(schedule.family);
  Features features = getFamily(schedule.family).getFeatures();
  if (schedule.cluster.size() > 1 && !features.clusters)
    return makeError("{0} has no multicast, and so no clusters", traits.name);
  for (auto [isUsed, feature, name] :
       {std::tuple(schedule.teams > 1, &Features::teams, "teams"),
        std::tuple(schedule.split > 1, &Features::split, "split"),
        std::tuple(schedule.earlyStart, &Features::earlyStart, "early start"),
        std::tuple(!(schedule.evictFirst == Streams()), &Features::cacheHints,
                   "cache hints"),
        std::tuple(!problem.groups.empty(), &Features::groups,
                   "grouped GEMMs")})
    if (isUsed && !(features.*feature))
      return makeError("{0} has no {1}; that needs {2}", traits.name, name,
                       listFamiliesWith(feature));
  if (!traits.hasProducer &&
      (schedule.producerRegisters || schedule.consumerRegisters))
    return makeError(
        "{0} has one register count for all threads; bound it with min_blocks",
        traits.name);
  return llvm::Error::success();
}

llvm::Error heddle::checkShape(const GemmProblem &problem,
                               const Schedule &schedule) {
  const TileShape &tile = schedule.tile;
  const Grid &consumers = schedule.consumers;
  FamilyTraits traits = getTraits(schedule.family);
  if (!canMultiply(schedule.family, problem.factors))
    return makeError("{0} cannot multiply {1} factors", traits.name,
                     getName(problem.factors));
  if (tile.m % (consumers.m * traits.rowStep) != 0)
    return makeError("tile M must be a multiple of {0} with {1} consumer(s) "
                     "along M, found {2}",
                     consumers.m * traits.rowStep, consumers.m, tile.m);
  if (tile.n % (consumers.n * traits.columnStep) != 0 ||
      tile.n > consumers.n * traits.maxColumns)
    return makeError("tile N must be a multiple of {0} up to {1} with {2} "
                     "consumer(s) along N, found {3}",
                     consumers.n * traits.columnStep,
                     consumers.n * traits.maxColumns, consumers.n, tile.n);
  if (!hasWidth(schedule.family, problem.factors, tile.n / consumers.n))
    return makeError("for int8, a consumer's N above 32 must be a multiple of "
                     "16, found {0}",
                     tile.n / consumers.n);
  if (tile.k % getDepthStep(problem.factors) != 0)
    return makeError("tile K must be a multiple of {0}, found {1}",
                     getDepthStep(problem.factors), tile.k);
  if (llvm::Error error =
          getFamily(schedule.family).checkShape(problem, schedule))
    return error;
  if (llvm::Error error = checkFeatures(problem, schedule))
    return error;
  if (llvm::Error error = checkQuantized(problem, schedule))
    return error;
  if (schedule.lateStores)
    if (llvm::Error error = checkLateStores(problem, schedule))
      return error;

  if (schedule.swap && !problem.groups.empty() && !problem.prologue)
    return makeError("a grouped GEMM cannot be swapped");
  if (schedule.teams > 1 && !problem.hasOneDepth)
    return makeError("teams need groups of one static K");
  if (schedule.swap && problem.products > 1)
    return makeError("products that share their lhs cannot be swapped");
  if (schedule.split > kMaxSplit)
    return makeError("a split can have {0} parts, found {1}", kMaxSplit,
                     schedule.split);
  if (schedule.split > 1 && (schedule.teams > 1 || consumers.n > 1))
    return makeError("a split needs one team, with one consumer along N");

  if (problem.reduces && (schedule.swap || schedule.split > 1 ||
                          (schedule.teams > 1 && consumers.n > 1)))
    return makeError(
        "an epilogue that reduces allows no swap, no split, and no "
        "teams of several consumers along N");

  // Tile numbers and coordinates are 32 bits wide, and overshoot at the edges.
  constexpr int64_t limit = std::numeric_limits<int32_t>::max();
  Grid tiles = getClusterTiles(problem, schedule);
  if (tiles.size() > limit / 2 / schedule.cluster.size() /
                         std::max<int64_t>(problem.batch, 1) ||
      problem.outerK * llvm::divideCeilSigned(problem.k, tile.k) > limit / 2 ||
      tiles.m * schedule.cluster.m * tile.m > limit ||
      tiles.n * schedule.cluster.n * tile.n > limit ||
      problem.k + (schedule.stages + schedule.split) * tile.k > limit)
    return makeError("{0} x {1} x {2} in tiles of {3} x {4} x {5} does not fit "
                     "32-bit tile coordinates",
                     problem.m, problem.n, problem.k, tile.m, tile.n, tile.k);
  return llvm::Error::success();
}

llvm::Expected<Footprint> heddle::getFootprint(const Chip &chip,
                                               const GemmProblem &problem,
                                               const Schedule &schedule) {
  FamilyTraits traits = getTraits(schedule.family);
  if (!getFamily(schedule.family).isOn(chip, problem.factors))
    return makeError("{0} has no {1} instruction for {2} factors", chip.name,
                     traits.name, getName(problem.factors));
  if (schedule.cluster.size() > chip.maxClusterSize)
    return makeError("a cluster can have {0} blocks, found {1} x {2}",
                     chip.maxClusterSize, schedule.cluster.m,
                     schedule.cluster.n);
  if (llvm::Error error = checkShape(problem, schedule))
    return error;

  const TileShape &tile = schedule.tile;
  int64_t warps = schedule.consumers.size() * traits.warpsPerConsumer;
  llvm::SmallVector<RegisterDemand, 2> demands;
  if (traits.hasProducer) {
    demands.push_back(getProducerDemand(
        1, {problem.rank,
            problem.dynamic || clips(problem, schedule, true) ||
                clips(problem, schedule, false),
            schedule.split > 1 || !problem.groups.empty()}));
    demands.back().pinned = schedule.producerRegisters;
  }
  Features features = getFamily(schedule.family).getFeatures();
  // The role that starts the products walks the tiles as the producer does.
  if (features.tensorMemory) {
    demands.push_back(demands.back());
    demands.back().pinned.reset();
  }
  // Sums that are promoted are there beside their totals.
  int64_t accumulators = problem.products;
  if (problem.scales)
    accumulators *= pairsSteps(problem, schedule) ? 3 : 2;
  else if (problem.promotes && traits.hasProducer && !features.tensorMemory)
    ++accumulators;
  demands.push_back(getConsumerDemand(
      chip, schedule.family, schedule.teams * warps / chip.warpsPerWarpgroup,
      {tile.m / schedule.consumers.m, tile.n / schedule.consumers.n},
      accumulators * tile.m * countHeldColumns(problem, schedule) /
          (warps * chip.warpSize),
      problem.epilogue.registers +
          (problem.groups.empty() ? 0 : kGroupRegisters)));
  demands.back().needed += countQuantizedRegisters(problem, schedule) +
                           countLateRegisters(problem, schedule);
  // A split has a second epilogue, with addresses of its own.
  if (schedule.split > 1)
    demands.back().needed += problem.epilogue.registers / 2;
  // If all tiles of a block have the same columns, and those are no constants,
  // the place of each in an unaligned input is computed once and kept.
  if (schedule.cluster.n > 1 && getClusterTiles(problem, schedule).n == 1 &&
      problem.epilogue.inputBytes > 0 && problem.resultPitch % kPieceBytes != 0)
    demands.back().needed += tile.n / schedule.consumers.n / 4;
  // Behind synchronous products, the assembler keeps those of all further slabs
  // through the whole K loop.
  constexpr int64_t perSplitSlab = 112;
  if (schedule.split > 1 && !getFamily(schedule.family).isAsynchronous())
    demands.back().needed +=
        perSplitSlab * (tile.m / schedule.consumers.m / traits.rowStep - 1);
  // Where only asynchronous products of fp8 are native, the assembler makes a
  // synchronous one out of several of f16.
  std::optional<Family> native = getBestFamily(chip, problem.factors);
  if (problem.factors == Factors::Fp8 && traits.hasProducer && native &&
      getFamily(*native).isAsynchronous() &&
      !getFamily(schedule.family).isAsynchronous())
    demands.back().needed +=
        tile.n / schedule.consumers.n / 2 + tile.m / schedule.consumers.m / 4;
  // Threads that load their own tiles then keep an address for each piece.
  if (!traits.hasProducer && problem.dynamicStrides)
    demands.back().needed +=
        2 * problem.rank * (tile.m + problem.products * tile.n) * tile.k *
            problem.getOperandBytes() / (kPieceBytes * warps * chip.warpSize) +
        8 * (problem.rank - 2) + problem.epilogue.registers / 2;
  // A piece that is on its way has its data and two addresses in registers, and
  // each further product has operands of its own.
  constexpr int64_t perPiece = 8;
  if (chip.prefetchesInRegisters)
    demands.back().needed +=
        perPiece *
            llvm::divideCeilSigned(getRingDemand(problem, schedule).slotBytes,
                                   kPieceBytes * warps * chip.warpSize) +
        (problem.products - 1) * tile.n / schedule.consumers.n / 2;
  demands.back().pinned = schedule.consumerRegisters;
  if (problem.needsSpillPragma &&
      (schedule.producerRegisters || schedule.consumerRegisters))
    return makeError("the spill pragma forbids setmaxnreg, so no register "
                     "count can be pinned");
  llvm::Expected<RegisterPlan> registers =
      traits.hasProducer && !problem.needsSpillPragma
          ? planRegisters(chip, demands, schedule.minBlocks)
          : planFixedRegisters(chip, demands, schedule.minBlocks);
  if (!registers)
    return registers.takeError();

  llvm::SmallVector<RingDemand> rings{getRingDemand(problem, schedule)};
  if (problem.reduces && schedule.consumers.n > 1)
    rings.push_back(getExchangeDemand(schedule.consumers.n * tile.m *
                                      int64_t(sizeof(float))));
  if (features.tensorMemory) {
    RingDemand sums = getSumsDemand(problem, schedule);
    if (llvm::Error error =
            planTensorMemory(chip, sums, schedule.minBlocks).takeError())
      return error;
    rings.append({withoutSlots(sums), kTensorAddressDemand});
  }
  llvm::Expected<SharedMemoryPlan> sharedMemory = planSharedMemory(
      chip, rings, features.stagedStores ? schedule.teams * warps : 0,
      schedule.minBlocks);
  if (!sharedMemory)
    return sharedMemory.takeError();
  if (problem.needsSpillPragma)
    if (llvm::Error error =
            checkStaticSharedMemory(chip, sharedMemory->totalBytes))
      return error;
  int64_t threads = 0;
  for (const RegisterDemand &demand : demands)
    threads += demand.warpgroups * chip.warpgroupSize();
  return Footprint{std::move(*registers), std::move(*sharedMemory), threads,
                   demands.back().needed};
}
