//===- Select.cpp - Choosing a schedule -----------------------------------===//
//
// Enumerates what the user left open, derives stages and tile order, drops the
// illegal, and keeps the cheapest.
//
//===----------------------------------------------------------------------===//

#include "heddle/Schedule/Select.h"

#include "heddle/Schedule/CostModel.h"

#include <cmath>
#include <tuple>

using namespace heddle;
using llvm::SmallVector;

/// A ring deeper than this hides no more latency.
constexpr int64_t kMaxDerivedStages = 8;

static SmallVector<TileShape> listTiles(const GemmProblem &problem,
                                        const SchedulePins &pins,
                                        Grid consumers) {
  if (pins.tile)
    return {*pins.tile};
  SmallVector<TileShape> tiles;
  int64_t depth = kMaxSwizzleBytes / problem.operandBytes;
  for (int64_t rows : {kWgmmaRows, 2 * kWgmmaRows})
    for (int64_t columns : {16, 32, 64, 128, 192, 256})
      tiles.push_back({rows * consumers.m, columns * consumers.n, depth});
  return tiles;
}

static SmallVector<Grid> listOrPinned(std::optional<Grid> pinned,
                                      std::initializer_list<Grid> choices) {
  return pinned ? SmallVector<Grid>{*pinned} : SmallVector<Grid>(choices);
}

/// As many stages as leave each warp two staging buffers.
static int64_t deriveStages(const Chip &chip, const GemmProblem &problem,
                            Schedule schedule) {
  for (schedule.stages = kMaxDerivedStages; schedule.stages > 1;
       --schedule.stages) {
    std::optional<Footprint> footprint =
        llvm::expectedToOptional(getFootprint(chip, problem, schedule));
    if (footprint &&
        (footprint->sharedMemory.stagingBuffers >= 2 || schedule.stages <= 3))
      break;
  }
  return schedule.stages;
}

/// The group height at which one wave covers a square, and so loads the least.
static int64_t deriveGroup(const Chip &chip, const GemmProblem &problem,
                           const Schedule &schedule) {
  double aspect = double(schedule.tile.n * schedule.cluster.n) /
                  double(schedule.tile.m * schedule.cluster.m);
  int64_t group = std::lround(
      std::sqrt(double(estimateResidentClusters(chip, schedule)) * aspect));
  return std::max<int64_t>(
      1, std::min(group, getClusterTiles(problem, schedule).m));
}

static SmallVector<Schedule> listCandidates(const Chip &chip,
                                            const GemmProblem &problem,
                                            const SchedulePins &pins) {
  SmallVector<Schedule> candidates;
  for (Grid consumers :
       listOrPinned(pins.consumers, {{2, 1}, {1, 1}, {1, 2}, {3, 1}}))
    for (TileShape tile : listTiles(problem, pins, consumers))
      for (Grid cluster :
           listOrPinned(pins.cluster, {{1, 1}, {2, 1}, {1, 2}})) {
        Schedule schedule;
        schedule.tile = tile;
        schedule.consumers = consumers;
        schedule.cluster = cluster;
        schedule.minBlocks = pins.minBlocks.value_or(1);
        schedule.producerRegisters = pins.producerRegisters;
        schedule.consumerRegisters = pins.consumerRegisters;
        schedule.stages =
            pins.stages ? *pins.stages : deriveStages(chip, problem, schedule);
        schedule.group =
            pins.group ? *pins.group : deriveGroup(chip, problem, schedule);
        candidates.push_back(schedule);
      }
  return candidates;
}

/// The candidate whose error helps most: one with a sound shape breaks a real
/// limit, and a sound shape with the usual two consumers comes first.
static const Schedule &findNearest(const GemmProblem &problem,
                                   llvm::ArrayRef<Schedule> candidates) {
  for (const Schedule &schedule : candidates)
    if (!llvm::errorToBool(checkShape(problem, schedule)))
      return schedule;
  // Fewer consumers put the weakest conditions on the tile.
  return *llvm::min_element(candidates, [](auto &lhs, auto &rhs) {
    return lhs.consumers.size() < rhs.consumers.size();
  });
}

llvm::Expected<Schedule> heddle::selectSchedule(const Chip &chip,
                                                const GemmProblem &problem,
                                                const SchedulePins &pins) {
  SmallVector<Schedule> candidates = listCandidates(chip, problem, pins);
  const Schedule *best = nullptr;
  std::tuple<bool, double> bestCost;
  for (const Schedule &schedule : candidates) {
    std::optional<Footprint> footprint =
        llvm::expectedToOptional(getFootprint(chip, problem, schedule));
    if (!footprint)
      continue;
    std::tuple<bool, double> cost{footprint->registers.spills,
                                  estimateCycles(chip, problem, schedule)};
    if (!best || cost < bestCost) {
      best = &schedule;
      bestCost = cost;
    }
  }
  if (best)
    return *best;
  return getFootprint(chip, problem, findNearest(problem, candidates))
      .takeError();
}
