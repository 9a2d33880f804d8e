//===- Menu.cpp - The schedules that are worth a look ---------------------===//

#include "Menu.h"

#include "LateStores.h"
#include "heddle/Schedule/CostModel.h"
#include "heddle/Schedule/InstructionFamily.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace heddle;
using llvm::SmallVector;

namespace {

/// Tries one value of each field after the other. `problem` is oriented.
class Lister {
public:
  Lister(const Chip &chip, const GemmProblem &problem, const SchedulePins &pins,
         Schedule start, std::vector<Schedule> &all)
      : chip(chip), problem(problem), pins(pins), schedule(start), all(all),
        features(getFamily(start.family).getFeatures()),
        choices(getFamily(start.family).listChoices(problem)) {}

  void run();

private:
  SmallVector<TileShape> listTiles() const;
  SmallVector<int64_t> listTeams() const;
  SmallVector<Grid> listClusters() const;
  /// Whether it is legal, also on the later chips that run this one's PTX.
  bool isPortable(const Schedule &trial) const;
  SmallVector<int64_t> listStages() const;
  SmallVector<int64_t> listSplits() const;
  SmallVector<bool> listLateStores() const;
  int64_t deriveGroup() const;
  Streams deriveStreams() const;
  void varyRing();

  const Chip &chip;
  const GemmProblem &problem;
  const SchedulePins &pins;
  Schedule schedule;
  std::vector<Schedule> &all;
  Features features;
  Choices choices;
};

} // namespace

/// An array of less than this stays in the L2 cache while others stream past.
constexpr double kCachedBytes = 8 << 20;

SmallVector<TileShape> Lister::listTiles() const {
  constexpr int64_t largestPart = 128 * 256;
  constexpr int64_t smallSlot = 384;
  int64_t line = kMaxSwizzleBytes / problem.getOperandBytes();
  SmallVector<TileShape> tiles;
  for (int64_t height : choices.heights)
    for (int64_t width : choices.widths) {
      if (height * width > largestPart ||
          (schedule.consumers.n > 1 && width < choices.minSharedWidth))
        continue;
      for (int64_t depth : choices.depths) {
        TileShape tile{height * schedule.consumers.m,
                       width * schedule.consumers.n, depth};
        // Longer steps only help small tiles, and would cost fp8 sums their
        // bits.
        int64_t lines = (tile.m + tile.n * problem.products) * depth / line;
        if (depth <= line || problem.prologue ||
            (!problem.promotes && lines <= smallSlot))
          tiles.push_back(tile);
      }
    }
  return tiles;
}

SmallVector<int64_t> Lister::listTeams() const {
  if (features.teams && schedule.consumers.size() == 1 && !problem.promotes &&
      !problem.prologue && pins.split.value_or(1) == 1 && schedule.tile.n >= 64)
    return {1, 2};
  return {1};
}

SmallVector<Grid> Lister::listClusters() const {
  SmallVector<Grid> clusters{{1, 1}};
  for (Grid cluster :
       {Grid{2, 1}, Grid{1, 2}, Grid{2, 2}, Grid{4, 1}, Grid{1, 4}})
    if (features.clusters && problem.m > schedule.tile.m * (cluster.m / 2) &&
        problem.n > schedule.tile.n * (cluster.n / 2))
      clusters.push_back(cluster);
  return clusters;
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
  trial.stages = choices.maxStages;
  if (!features.stagedStores) {
    while (trial.stages > choices.minStages && !isPortable(trial))
      --trial.stages;
    return {trial.stages};
  }
  SmallVector<int64_t> stages;
  for (int64_t buffers : {1, 2}) {
    while (trial.stages > 1 &&
           countStagingBuffers(chip, problem, trial) < buffers)
      --trial.stages;
    if (!llvm::is_contained(stages, trial.stages))
      stages.push_back(trial.stages);
  }
  return stages;
}

/// None, one that fills the last wave, and half of that.
SmallVector<int64_t> Lister::listSplits() const {
  SmallVector<int64_t> splits{1};
  int64_t wave = estimateResidentClusters(chip, schedule);
  if (!features.split || schedule.teams > 1 || schedule.consumers.n > 1 ||
      wave < 1 || problem.reduces)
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

/// They need a next tile.
SmallVector<bool> Lister::listLateStores() const {
  if (!features.lateStores || schedule.teams > 1 || schedule.consumers.n > 1 ||
      countClusterTiles(problem, schedule) <=
          estimateResidentClusters(chip, schedule) ||
      llvm::errorToBool(checkLateStores(problem, schedule)))
    return {false};
  return {false, true};
}

/// The height at which one wave covers a square, and so loads the least. If the
/// whole rhs stays in the cache, it is better to write whole rows.
int64_t Lister::deriveGroup() const {
  double rhsBytes = double(problem.n * problem.products) *
                    double(problem.outerK) *
                    double(problem.k * problem.getOperandBytes());
  bool isPersistent = getTraits(schedule.family).hasProducer;
  if (isPersistent && !problem.dynamic && rhsBytes <= kCachedBytes)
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
  if (!features.cacheHints || !problem.groups.empty())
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

template <typename T>
static SmallVector<T> choose(std::optional<T> pinned, SmallVector<T> choices) {
  return pinned ? SmallVector<T>{*pinned} : std::move(choices);
}

/// Tries the fields that follow the cluster.
void Lister::varyRing() {
  SmallVector<bool> lateStores = choose(pins.lateStores, listLateStores());
  for (int64_t blocks : choose(pins.minBlocks, choices.minBlocks)) {
    // Large clusters cannot spread evenly over multiprocessors that they share.
    if (blocks > 1 && schedule.cluster.size() > 2 && !pins.minBlocks)
      continue;
    schedule.minBlocks = blocks;
    for (int64_t stages : choose(pins.stages, listStages())) {
      schedule.stages = stages;
      for (int64_t split : choose(pins.split, listSplits())) {
        schedule.split = split;
        schedule.group = pins.group ? *pins.group : deriveGroup();
        schedule.evictFirst =
            pins.evictFirst ? *pins.evictFirst : deriveStreams();
        for (bool late : lateStores) {
          schedule.lateStores = late;
          all.push_back(schedule);
        }
      }
    }
  }
}

void Lister::run() {
  for (Grid consumers : choose(pins.consumers, choices.consumers)) {
    schedule.consumers = consumers;
    for (TileShape tile : choose(pins.tile, listTiles())) {
      schedule.tile = tile;
      for (int64_t teams : choose(pins.teams, listTeams())) {
        schedule.teams = teams;
        for (Grid cluster : choose(pins.cluster, listClusters())) {
          schedule.cluster = cluster;
          varyRing();
        }
      }
    }
  }
}

/// If the chip has none for such factors, the error names the plainest that
/// would do.
static Family chooseFamily(const Chip &chip, Factors factors) {
  if (std::optional<Family> best = getBestFamily(chip, factors))
    return *best;
  for (const InstructionFamily *family : llvm::reverse(getFamilies()))
    if (!family->getForCpu() && !family->getFeatures().isUntried &&
        family->canMultiply(factors))
      return family->getId();
  llvm_unreachable("some family multiplies each kind of factors");
}

static void addSchedules(const Chip &chip, const GemmProblem &problem,
                         const SchedulePins &pins, Family id,
                         std::vector<Schedule> &all) {
  Schedule start;
  start.family = id;
  const InstructionFamily &family = getFamily(start.family);
  start.producerRegisters = pins.producerRegisters;
  start.consumerRegisters = pins.consumerRegisters;
  start.earlyStart = pins.earlyStart.value_or(family.getFeatures().earlyStart);
  // Whoever pins a shape means it for the product as it is written.
  SmallVector<bool> swaps{false};
  if (family.listChoices(problem).triesSwap && problem.products == 1 &&
      problem.groups.empty() && !problem.reduces && !pins.tile &&
      !pins.cluster && !pins.consumers)
    swaps.push_back(true);
  if (problem.prologue)
    swaps = {!problem.prologue->isLhs};
  for (bool swap : choose(pins.swap, swaps)) {
    start.swap = swap;
    Lister(chip, orient(problem, start), pins, start, all).run();
  }
}

std::vector<Schedule> heddle::listSchedules(const Chip &chip,
                                            const GemmProblem &problem,
                                            const SchedulePins &pins) {
  Family family = pins.family.value_or(chooseFamily(chip, problem.factors));
  Choices choices = getFamily(family).listChoices(problem);
  bool pinsShape = pins.tile || pins.consumers || pins.stages ||
                   pins.minBlocks || problem.needsSpillPragma;
  if (pinsShape && !pins.family)
    family = choices.ofPinnedShapes.value_or(family);
  std::vector<Schedule> all;
  addSchedules(chip, problem, pins, family, all);
  // Whoever pins a shape or its bounds means them for the usual family.
  if (choices.rival && !pinsShape && !pins.family &&
      getFamily(*choices.rival).isOn(chip, problem.factors))
    addSchedules(chip, problem, pins, *choices.rival, all);
  return all;
}
