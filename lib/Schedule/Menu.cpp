//===- Menu.cpp - The schedules that are worth a look ---------------------===//

#include "Menu.h"

#include "heddle/Schedule/CostModel.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <numeric>

using namespace heddle;
using llvm::SmallVector;

namespace {

/// Tries one value of each field after the other. `problem` is oriented.
class Lister {
public:
  Lister(const Chip &chip, const GemmProblem &problem, const SchedulePins &pins,
         Schedule start, std::vector<Schedule> &all)
      : chip(chip), problem(problem), pins(pins), schedule(start), all(all) {}

  void run();

private:
  template <typename T, typename Next>
  void vary(T &field, std::optional<T> pinned, const SmallVector<T> &choices,
            Next next) {
    for (const T &choice : pinned ? SmallVector<T>{*pinned} : choices) {
      field = choice;
      next();
    }
  }

  bool isWgmma() const { return schedule.family == Family::Wgmma; }
  SmallVector<Grid> listConsumers() const;
  SmallVector<int64_t> listWidths() const;
  SmallVector<TileShape> listTiles() const;
  SmallVector<int64_t> listTeams() const;
  SmallVector<Grid> listClusters() const;
  SmallVector<int64_t> listMinBlocks() const;
  /// Whether it is legal, also on the later chips that run this one's PTX.
  bool isPortable(const Schedule &trial) const;
  SmallVector<int64_t> listStages() const;
  SmallVector<int64_t> listSplits() const;
  int64_t deriveGroup() const;
  Streams deriveStreams() const;

  const Chip &chip;
  const GemmProblem &problem;
  const SchedulePins &pins;
  Schedule schedule;
  std::vector<Schedule> &all;
};

} // namespace

/// An array of less than this stays in the L2 cache while others stream past.
constexpr double kCachedBytes = 8 << 20;

SmallVector<Grid> Lister::listConsumers() const {
  if (isWgmma())
    return {{2, 1}, {1, 1}, {1, 2}, {3, 1}};
  return {{2, 2}, {2, 4}, {4, 2}, {1, 4}, {4, 1}, {4, 4}};
}

/// The columns of one consumer.
SmallVector<int64_t> Lister::listWidths() const {
  if (!isWgmma())
    return {16, 32, 64};
  // With N contiguous, other widths would only allow a narrow swizzle.
  if (!problem.rhsIsKContiguous)
    return {16, 32, 64, 128, 192, 256};
  SmallVector<int64_t> widths{8};
  // A store stays within one matrix, and narrow ones are slow.
  constexpr int64_t widestStore = 64;
  int64_t step =
      problem.columnRun ? std::gcd(problem.columnRun, widestStore) : 16;
  for (int64_t width = 16; width <= kWgmmaMaxColumns; width += 16)
    if (width % step == 0 || step % width == 0)
      widths.push_back(width);
  return widths;
}

SmallVector<TileShape> Lister::listTiles() const {
  int64_t line = kMaxSwizzleBytes / problem.getOperandBytes();
  SmallVector<int64_t> heights{64, 128, 192};
  SmallVector<int64_t> depths{line, 2 * line, 4 * line};
  if (!isWgmma()) {
    bool scalar = schedule.family == Family::Fma;
    heights = scalar ? SmallVector<int64_t>{16, 32, 64, 128}
                     : SmallVector<int64_t>{16, 32, 64};
    depths = scalar ? SmallVector<int64_t>{16}
                    : SmallVector<int64_t>{line / 2, line};
  }
  SmallVector<TileShape> tiles;
  for (int64_t height : heights)
    for (int64_t width : listWidths())
      for (int64_t depth : depths) {
        TileShape tile{height * schedule.consumers.m,
                       width * schedule.consumers.n, depth};
        // Longer steps only help small tiles, and would cost fp8 sums their
        // bits.
        constexpr int64_t smallSlot = 384;
        if (depth <= line ||
            (!problem.promotes &&
             (tile.m + tile.n * problem.products) * depth / line <= smallSlot))
          if (height * width <= kWgmmaRows * 2 * kWgmmaMaxColumns &&
              (!isWgmma() || schedule.consumers.n == 1 || width >= 96))
            tiles.push_back(tile);
      }
  return tiles;
}

SmallVector<int64_t> Lister::listTeams() const {
  if (isWgmma() && schedule.consumers.size() == 1 && !problem.promotes &&
      pins.split.value_or(1) == 1 && schedule.tile.n >= 64)
    return {1, 2};
  return {1};
}

SmallVector<Grid> Lister::listClusters() const {
  SmallVector<Grid> clusters{{1, 1}};
  for (Grid cluster :
       {Grid{2, 1}, Grid{1, 2}, Grid{2, 2}, Grid{4, 1}, Grid{1, 4}})
    if (isWgmma() && problem.m > schedule.tile.m * (cluster.m / 2) &&
        problem.n > schedule.tile.n * (cluster.n / 2))
      clusters.push_back(cluster);
  return clusters;
}

SmallVector<int64_t> Lister::listMinBlocks() const {
  if (isWgmma())
    return {1};
  return schedule.family == Family::Fma ? SmallVector<int64_t>{1, 2, 3, 4}
                                        : SmallVector<int64_t>{1, 2, 3};
}

bool Lister::isPortable(const Schedule &trial) const {
  std::optional<Footprint> footprint =
      llvm::expectedToOptional(getFootprint(chip, problem, trial));
  return footprint &&
         footprint->sharedMemory.totalBytes <= getPortableSharedBytes(chip);
}

/// As many as fit, with one staging buffer for each warp and with two.
SmallVector<int64_t> Lister::listStages() const {
  Schedule trial = schedule;
  // A deeper ring hides no more latency.
  trial.stages = 16;
  if (!isWgmma()) {
    trial.stages = schedule.family == Family::Fma ? 3 : 4;
    while (trial.stages > 1 && !isPortable(trial))
      --trial.stages;
    return {trial.stages};
  }
  SmallVector<int64_t> choices;
  for (int64_t buffers : {1, 2}) {
    while (trial.stages > 1 &&
           countStagingBuffers(chip, problem, trial) < buffers)
      --trial.stages;
    if (!llvm::is_contained(choices, trial.stages))
      choices.push_back(trial.stages);
  }
  return choices;
}

/// None, one that fills the last wave, and half of that.
SmallVector<int64_t> Lister::listSplits() const {
  SmallVector<int64_t> splits{1};
  int64_t wave = estimateResidentClusters(chip, schedule);
  if (!isWgmma() || schedule.teams > 1 || schedule.consumers.n > 1 || wave < 1)
    return splits;
  // The kernel finds out how full the last wave is.
  if (problem.isStacked)
    return {1, 4};
  constexpr int64_t most = 16;
  int64_t steps =
      problem.outerK * llvm::divideCeilSigned(problem.k, schedule.tile.k);
  int64_t parts = countParts(countClusterTiles(problem, schedule) % wave, wave,
                             steps, most);
  for (int64_t split : {parts, parts / 2})
    if (split > 1)
      splits.push_back(problem.dynamic ? int64_t(llvm::PowerOf2Ceil(split))
                                       : split);
  return splits;
}

/// The height at which one wave covers a square, and so loads the least. If the
/// whole rhs stays in the cache, it is better to write whole rows.
int64_t Lister::deriveGroup() const {
  double rhsBytes = double(problem.n * problem.products) *
                    double(problem.outerK) *
                    double(problem.k * problem.getOperandBytes());
  if (isWgmma() && !problem.dynamic && rhsBytes <= kCachedBytes)
    return 1;
  double aspect = double(schedule.tile.n * schedule.cluster.n) /
                  double(schedule.tile.m * schedule.cluster.m);
  int64_t group = std::lround(
      std::sqrt(double(estimateResidentClusters(chip, schedule)) * aspect));
  return std::max<int64_t>(
      1, problem.dynamic
             ? group
             : std::min(group, getClusterTiles(problem, schedule).m));
}

/// What is large and touched once makes way: for the other factor, or for the
/// partial sums of a split.
Streams Lister::deriveStreams() const {
  if (!isWgmma() || !problem.groups.empty())
    return {};
  Grid tiles = getClusterTiles(problem, schedule);
  double depth = double(problem.batch) * double(problem.outerK) *
                 double(problem.k * problem.getOperandBytes());
  bool onlySplits =
      schedule.split > 1 &&
      problem.batch * tiles.size() < estimateResidentClusters(chip, schedule);
  auto streams = [&](int64_t lines, int64_t readers) {
    return double(lines) * depth > 2 * kCachedBytes &&
           readers <= (onlySplits ? 2 : 1);
  };
  double results = double(problem.batch) * double(problem.m) *
                   double(problem.n * problem.epilogue.outputBytes);
  return {!problem.lhsRepeats && streams(problem.m, tiles.n),
          !problem.rhsRepeats && streams(problem.n, tiles.m),
          results > 6 * kCachedBytes &&
              results > double(problem.m + problem.n) * depth};
}

void Lister::run() {
  auto finish = [&] {
    schedule.group = pins.group ? *pins.group : deriveGroup();
    schedule.evictFirst = pins.evictFirst ? *pins.evictFirst : deriveStreams();
    all.push_back(schedule);
  };
  auto splits = [&] { vary(schedule.split, pins.split, listSplits(), finish); };
  auto stages = [&] {
    vary(schedule.stages, pins.stages, listStages(), splits);
  };
  auto blocks = [&] {
    vary(schedule.minBlocks, pins.minBlocks, listMinBlocks(), stages);
  };
  auto clusters = [&] {
    vary(schedule.cluster, pins.cluster, listClusters(), blocks);
  };
  auto teams = [&] { vary(schedule.teams, pins.teams, listTeams(), clusters); };
  auto tiles = [&] { vary(schedule.tile, pins.tile, listTiles(), teams); };
  vary(schedule.consumers, pins.consumers, listConsumers(), tiles);
}

std::vector<Schedule> heddle::listSchedules(const Chip &chip,
                                            const GemmProblem &problem,
                                            const SchedulePins &pins) {
  Schedule start;
  start.family = pins.family.value_or(
      getBestFamily(chip, problem.factors).value_or(Family::MmaSync));
  start.producerRegisters = pins.producerRegisters;
  start.consumerRegisters = pins.consumerRegisters;
  start.earlyStart = pins.earlyStart.value_or(start.family == Family::Wgmma);
  // Whoever pins a shape means it for the product as it is written.
  bool maySwap = start.family == Family::Wgmma && problem.products == 1 &&
                 problem.groups.empty() && !pins.tile && !pins.cluster &&
                 !pins.consumers;
  std::vector<Schedule> all;
  for (bool swap : {false, true})
    if (pins.swap ? swap == *pins.swap : !swap || maySwap) {
      start.swap = swap;
      Lister(chip, orient(problem, start), pins, start, all).run();
    }
  return all;
}
