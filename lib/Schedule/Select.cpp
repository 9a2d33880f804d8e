//===- Select.cpp - Choosing a schedule -----------------------------------===//
//
// Enumerates what the user left open, derives stages and tile order, drops the
// illegal and what would spill, and ranks the rest by their estimated time.
//
//===----------------------------------------------------------------------===//

#include "heddle/Schedule/Select.h"

#include "heddle/Schedule/CostModel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <numeric>

using namespace heddle;
using llvm::SmallVector;

namespace {
/// What is tried for a family. Rows and columns are those of one consumer.
struct Menu {
  SmallVector<Grid> consumers;
  SmallVector<int64_t> rows;
  SmallVector<int64_t> columns;
  SmallVector<int64_t> depths;
  SmallVector<Grid> clusters;
  SmallVector<int64_t> minBlocks;
  /// A deeper ring hides no more latency.
  int64_t maxStages;
};
} // namespace

static Menu getMenu(Family family, const GemmProblem &problem) {
  SmallVector<Grid> warps{{2, 2}, {2, 4}, {4, 2}, {1, 4}, {4, 1}, {4, 4}};
  int64_t depth = kMaxSwizzleBytes / problem.getOperandBytes();
  if (family == Family::Fma)
    return {warps, {16, 32, 64, 128}, {16, 32, 64},
            {16},  {{1, 1}},          {1, 2, 3, 4},
            3};
  if (family == Family::MmaSync)
    return {warps,
            {16, 32, 64},
            {16, 32, 64},
            {depth / 2, depth},
            {{1, 1}},
            {1, 2, 3},
            4};
  Menu menu{{{2, 1}, {1, 1}, {1, 2}, {3, 1}},
            {64, 128, 192},
            {16, 32, 64, 128, 192, 256},
            {depth},
            {{1, 1}, {2, 1}, {1, 2}}, {1}, 16};
  // With N contiguous, these widths would only allow a narrow swizzle.
  if (problem.rhsIsKContiguous)
    menu.columns.append({96, 160, 208, 224});
  return menu;
}

template <typename T>
static SmallVector<T> orPinned(std::optional<T> pinned,
                               SmallVector<T> choices) {
  return pinned ? SmallVector<T>{*pinned} : std::move(choices);
}

static SmallVector<TileShape> listTiles(const Menu &menu, Grid consumers) {
  SmallVector<TileShape> tiles;
  for (int64_t rows : menu.rows)
    for (int64_t columns : menu.columns)
      for (int64_t depth : menu.depths)
        tiles.push_back({rows * consumers.m, columns * consumers.n, depth});
  return tiles;
}

/// As many stages as fit, if that leaves each storing warp two buffers.
static int64_t deriveStages(const Chip &chip, const GemmProblem &problem,
                            Schedule schedule, int64_t most) {
  for (schedule.stages = most; schedule.stages > 1; --schedule.stages) {
    std::optional<Footprint> footprint =
        llvm::expectedToOptional(getFootprint(chip, problem, schedule));
    if (footprint &&
        (footprint->sharedMemory.stagingBuffers != 1 || schedule.stages <= 3))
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

static std::vector<Schedule> listSchedules(const Chip &chip,
                                           const GemmProblem &problem,
                                           const SchedulePins &pins) {
  Schedule schedule;
  schedule.family = pins.family.value_or(
      getBestFamily(chip, problem.factors).value_or(Family::MmaSync));
  schedule.producerRegisters = pins.producerRegisters;
  schedule.consumerRegisters = pins.consumerRegisters;
  schedule.evictFirst = pins.evictFirst.value_or(Streams()); schedule.teams = pins.teams.value_or(1); schedule.split = pins.split.value_or(1); schedule.swap = pins.swap.value_or(false);
schedule.earlyStart = pins.earlyStart.value_or(schedule.family == Family::Wgmma);
Menu menu = getMenu(schedule.family, problem);
  std::vector<Schedule> schedules;
  for (Grid consumers : orPinned(pins.consumers, menu.consumers))
    for (TileShape tile : orPinned(pins.tile, listTiles(menu, consumers)))
      for (Grid cluster : orPinned(pins.cluster, menu.clusters))
        for (int64_t minBlocks : orPinned(pins.minBlocks, menu.minBlocks)) {
          schedule.tile = tile;
          schedule.consumers = consumers;
          schedule.cluster = cluster;
          schedule.minBlocks = minBlocks;
          schedule.stages = pins.stages ? *pins.stages
                                        : deriveStages(chip, problem, schedule,
                                                       menu.maxStages);
          schedule.group =
              pins.group ? *pins.group : deriveGroup(chip, problem, schedule);
          schedules.push_back(schedule);
        }
  return schedules;
}

/// The candidate whose error helps most: one with a sound shape breaks a real
/// limit, and a sound shape with the usual consumers comes first.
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

/// Counts `schedule` with the others that were dropped for the same kind of
/// reason, which is the reason's start without its numbers.
static void drop(Selection &selection, const Schedule &schedule,
                 std::string reason) {
  auto getKind = [](llvm::StringRef text) {
    return text.take_until(llvm::isDigit);
  };
  for (Dropped &known : selection.dropped)
    if (getKind(known.reason) == getKind(reason)) {
      ++known.count;
      return;
    }
  selection.dropped.push_back({schedule, std::move(reason), 1});
}

llvm::Expected<Selection> heddle::selectSchedule(const Chip &chip,
                                                 const GemmProblem &given, const SchedulePins &pins) { GemmProblem problem = pins.swap == true ? given.transposed() : given; std::vector<Schedule> schedules = listSchedules(chip, problem, pins);
  Selection selection;
  std::vector<Candidate> legal;
  for (const Schedule &schedule : schedules) {
    llvm::Expected<Footprint> footprint = getFootprint(chip, problem, schedule);
    if (!footprint) {
      drop(selection, schedule, toString(footprint.takeError()));
      continue;
    }
    int64_t size = schedule.cluster.size();
    legal.push_back(
        {schedule, *footprint,
         estimateCycles(chip, problem, schedule, *footprint),
         getWaves(countClusterTiles(problem, schedule) * size,
                  estimateResidentClusters(chip, schedule) * size)});
  }
  if (legal.empty())
    return getFootprint(chip, problem, findNearest(problem, schedules))
        .takeError();

  std::vector<size_t> order(legal.size());
  std::iota(order.begin(), order.end(), 0);
  auto rank = [&](size_t index) {
    const Footprint &footprint = legal[index].footprint;
    int64_t missing =
        footprint.neededRegisters - footprint.registers.counts.back();
    return std::tuple(std::max<int64_t>(missing, 0), footprint.registers.spills,
                      legal[index].cycles, index);
  };
  llvm::sort(order, [&](size_t x, size_t y) { return rank(x) < rank(y); });
  for (size_t index : order) {
    const Footprint &footprint = legal[index].footprint;
    if (selection.ranked.empty() || !footprint.registers.spills)
      selection.ranked.push_back(legal[index]);
    else
      drop(selection, legal[index].schedule,
           llvm::formatv("it would spill: a thread needs about {0} registers, "
                         "and gets {1}",
                         footprint.neededRegisters,
                         footprint.registers.counts.back()));
  }
  return selection;
}
