//===- Schedule.cpp - Which schedules are legal ---------------------------===//

#include "heddle/Schedule/Schedule.h"

#include "heddle/Resources/Error.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

using namespace heddle;

SchedulePins SchedulePins::orElse(const SchedulePins &other) const {
  SchedulePins pins = *this;
  auto fill = [&](auto... fields) {
    ((pins.*fields = pins.*fields ? pins.*fields : other.*fields), ...);
  };
  fill(&SchedulePins::tile, &SchedulePins::stages, &SchedulePins::consumers,
       &SchedulePins::cluster, &SchedulePins::minBlocks, &SchedulePins::group,
       &SchedulePins::producerRegisters, &SchedulePins::consumerRegisters);
  return pins;
}

Grid heddle::getClusterTiles(const GemmProblem &problem,
                             const Schedule &schedule) {
  return {
      llvm::divideCeilSigned(problem.m, schedule.tile.m * schedule.cluster.m),
      llvm::divideCeilSigned(problem.n, schedule.tile.n * schedule.cluster.n)};
}

llvm::Error heddle::checkShape(const GemmProblem &problem,
                               const Schedule &schedule) {
  const TileShape &tile = schedule.tile;
  const Grid &consumers = schedule.consumers;
  if (tile.m % (consumers.m * kWgmmaRows) != 0)
    return makeError("tile M must be a multiple of {0} with {1} consumer(s) "
                     "along M, found {2}",
                     consumers.m * kWgmmaRows, consumers.m, tile.m);
  if (tile.n % (consumers.n * kWgmmaColumnStep) != 0 ||
      tile.n > consumers.n * kWgmmaMaxColumns)
    return makeError("tile N must be a multiple of {0} up to {1} with {2} "
                     "consumer(s) along N, found {3}",
                     consumers.n * kWgmmaColumnStep,
                     consumers.n * kWgmmaMaxColumns, consumers.n, tile.n);
  int64_t depth = kWgmmaDepthBytes / problem.operandBytes;
  if (tile.k % depth != 0)
    return makeError("tile K must be a multiple of {0}, found {1}", depth,
                     tile.k);

  // Tile numbers and coordinates are 32 bits wide, and overshoot at the edges.
  constexpr int64_t limit = std::numeric_limits<int32_t>::max();
  Grid tiles = getClusterTiles(problem, schedule);
  if (tiles.size() > limit / 2 / schedule.cluster.size() ||
      tiles.m * schedule.cluster.m * tile.m > limit ||
      tiles.n * schedule.cluster.n * tile.n > limit ||
      problem.k + tile.k > limit)
    return makeError("{0} x {1} x {2} in tiles of {3} x {4} x {5} does not fit "
                     "32-bit tile coordinates",
                     problem.m, problem.n, problem.k, tile.m, tile.n, tile.k);
  return llvm::Error::success();
}

llvm::Expected<Footprint> heddle::getFootprint(const Chip &chip,
                                               const GemmProblem &problem,
                                               const Schedule &schedule) {
  if (!chip.hasWarpgroupMma)
    return makeError("{0} has no wgmma instruction", chip.name);
  if (schedule.cluster.size() > chip.maxClusterSize)
    return makeError("a cluster can have {0} blocks, found {1} x {2}",
                     chip.maxClusterSize, schedule.cluster.m,
                     schedule.cluster.n);
  if (llvm::Error error = checkShape(problem, schedule))
    return error;

  const TileShape &tile = schedule.tile;
  int64_t consumers = schedule.consumers.size();
  RegisterDemand producer = getCopyDemand(1);
  RegisterDemand consumer = getMmaDemand(
      consumers,
      problem.products * tile.m * tile.n / (consumers * chip.warpgroupSize()),
      kWgmmaRows * (tile.n / schedule.consumers.n) / chip.warpgroupSize(),
      static_cast<int64_t>(problem.inputBytes.size()));
  producer.pinned = schedule.producerRegisters;
  consumer.pinned = schedule.consumerRegisters;
  llvm::Expected<RegisterPlan> registers =
      planRegisters(chip, {producer, consumer}, schedule.minBlocks);
  if (!registers)
    return registers.takeError();

  RingDemand ring{schedule.stages,
                  getTileBytes(tile.m, tile.k, problem.operandBytes) +
                      problem.products *
                          getTileBytes(tile.k, tile.n, problem.operandBytes)};
  llvm::Expected<SharedMemoryPlan> sharedMemory = planSharedMemory(
      chip, ring, consumers * chip.warpsPerWarpgroup, schedule.minBlocks);
  if (!sharedMemory)
    return sharedMemory.takeError();
  return Footprint{std::move(*registers), std::move(*sharedMemory)};
}
