//===- CostModel.cpp - How long a schedule takes --------------------------===//
//
// Runtime/Estimate.h has the model of wgmma kernels. In that of the others, a
// step along K is as slow as its slowest resource, the epilogue follows the
// last step, and the card finishes with its last wave of tiles.
//
//===----------------------------------------------------------------------===//

#include "heddle/Schedule/CostModel.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace heddle;

namespace {
constexpr double kSharedBytesPerCycle = 128;
/// From the release of a slot until its next load has landed.
constexpr double kRefillCycles = 1400;
/// Draining the tensor cores and starting on the next tile.
constexpr double kTileCycles = 400;
constexpr double kEpilogueBytesPerCycle = 64;

/// Traffic that is not the bottleneck still costs power, and so clock speed.
constexpr double kHiddenTrafficWeight = 0.1;
} // namespace

int64_t heddle::estimateResidentClusters(const Chip &chip,
                                         const Schedule &schedule) {
  // A cluster stays within one group of multiprocessors. Groups hold whole
  // pairs, so only larger clusters strand some.
  int64_t usable = chip.throughput.multiprocessors;
  if (schedule.cluster.size() > 2)
    usable = usable * 10 / 11;
  return usable / schedule.cluster.size() * schedule.minBlocks;
}

/// The cycles of one step along K while `blocks` share a multiprocessor, where
/// consumers load their own tiles and meet at a barrier.
static double estimateWarpStep(const Chip &chip, const GemmProblem &problem,
                               const Schedule &schedule,
                               const Footprint &footprint, double blocks) {
  constexpr double barrierCycles = 250;
  const TileShape &tile = schedule.tile;
  bool scalar = schedule.family == Family::Fma;
  int64_t columns = tile.n * problem.products;
  double math = double(tile.m * columns * tile.k) /
                (scalar ? chip.throughput.scalarFmaPerCycle
                        : chip.throughput.syncFmaPerCycle);
  auto bytes = double((tile.m + columns) * tile.k * problem.getOperandBytes());
  // Each warp reads its own rows and columns, and those loads take issue slots.
  // Along N, multiply-adds load vectors of half the width.
  int64_t rhsLoads =
      scalar && !problem.rhsIsKContiguous ? 2 * columns : columns;
  double shared = (bytes + double((tile.m * schedule.consumers.n +
                                   rhsLoads * schedule.consumers.m) *
                                  tile.k * problem.getOperandBytes())) /
                  kSharedBytesPerCycle;
  double cache = bytes / chip.throughput.cacheBytesPerCycle;
  double busy = std::max({math, shared, cache}) +
                (scalar ? 0.5 : 0.2) * shared + kHiddenTrafficWeight * cache;
  // Multiply-adds stall on register banks. Other warps hide some of that, and
  // ptxas avoids some if it has registers to spare.
  if (scalar) {
    constexpr double enoughSpare = 24;
    auto spare = double(footprint.registers.entry - footprint.neededRegisters);
    busy *= 1 + 1 / (blocks * double(schedule.consumers.size())) +
            0.15 * std::clamp(1 - spare / enoughSpare, 0.0, 1.0);
  }
  // While a block is at its barrier, another can have the multiprocessor.
  double step = blocks * busy + barrierCycles / blocks;
  return schedule.stages == 1 || !chip.hasAsyncCopy
             ? std::max(step, busy + kRefillCycles)
             : std::max(step, kRefillCycles / double(schedule.stages - 1));
}

int64_t heddle::countStagingBuffers(const Chip &chip,
                                    const GemmProblem &problem,
                                    const Schedule &schedule) {
  int64_t warps =
      schedule.teams * schedule.consumers.size() * chip.warpsPerWarpgroup;
  return countStagingBuffers(chip, getRingDemand(problem, schedule), warps,
                             schedule.minBlocks);
}

ScheduleModel heddle::getModel(const Chip &chip, const GemmProblem &given,
                               const Schedule &schedule) {
  std::optional<GemmProblem> swapped;
  const GemmProblem &problem =
      schedule.swap ? swapped.emplace(given.transposed()) : given;
  ScheduleModel model{};
  auto set = [](int32_t &field, int64_t value) { field = int32_t(value); };
  set(model.tileM, schedule.tile.m);
  set(model.tileN, schedule.tile.n);
  set(model.tileK, schedule.tile.k);
  set(model.clusterM, schedule.cluster.m);
  set(model.clusterN, schedule.cluster.n);
  set(model.consumersM, schedule.consumers.m);
  set(model.consumersN, schedule.consumers.n);
  set(model.stages, schedule.stages);
  set(model.teams, schedule.teams);
  set(model.split, schedule.split);
  set(model.swap, schedule.swap);
  set(model.lhsSwizzle,
      getSwizzle(problem, schedule, problem.lhsIsKContiguous, true));
  set(model.rhsSwizzle,
      getSwizzle(problem, schedule, problem.rhsIsKContiguous, false));
  set(model.fillsLhs, !problem.lhsIsKContiguous);
  set(model.fillsRhs, !problem.rhsIsKContiguous);
  set(model.stagingBuffers,
      std::max<int64_t>(countStagingBuffers(chip, problem, schedule), 1));
  set(model.residentClusters,
      std::max<int64_t>(estimateResidentClusters(chip, schedule), 1));
  set(model.multiprocessors, chip.throughput.multiprocessors);
  set(model.operandBytes, problem.getOperandBytes());
  set(model.products, problem.products);
  set(model.promotes, problem.promotes);
  set(model.inputBytes, problem.epilogue.inputBytes);
  set(model.outputBytes, problem.epilogue.outputBytes);
  set(model.instructions, problem.epilogue.instructions);
  return model;
}

double heddle::estimateWarpCycles(const Chip &chip, const GemmProblem &problem,
                                  const Schedule &schedule,
                                  const Footprint &footprint) {
  const TileShape &tile = schedule.tile;
  int64_t tiles = countClusterTiles(problem, schedule);
  int64_t steps = problem.outerK * llvm::divideCeilSigned(problem.k, tile.k);
  auto epilogueBytes =
      double(problem.epilogue.inputBytes + problem.epilogue.outputBytes);

  // A small grid leaves a multiprocessor fewer blocks than it could hold.
  auto share = double(llvm::divideCeilSigned(tiles * schedule.cluster.size(),
                                             chip.throughput.multiprocessors));
  double blocks = std::clamp(share, 1.0, double(schedule.minBlocks));
  // Blocks that are not persistent start one by one, so their waves overlap.
  double waves = share / blocks;
  double step = estimateWarpStep(chip, problem, schedule, footprint, blocks);
  double compute = waves * (double(steps) * step + kTileCycles +
                            double(tile.m * tile.n) * epilogueBytes /
                                kEpilogueBytesPerCycle);
  double memory = double(problem.batch) *
                  (double(problem.m + problem.n * problem.products) *
                       double(problem.outerK) *
                       double(problem.k * problem.getOperandBytes()) +
                   double(problem.m * problem.n) * epilogueBytes) /
                  chip.throughput.memoryBytesPerCycle;
  return std::max(compute, memory) + kHiddenTrafficWeight * compute;
}
