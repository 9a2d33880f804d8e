//===- Estimate.h - The run time of a wgmma kernel --------------*- C++ -*-===//
//
// The compiler ranks schedules with this model. The runtime uses it to choose
// among the kernels of a GEMM whose sizes are dynamic.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_ESTIMATE_H
#define HEDDLE_RUNTIME_ESTIMATE_H

#include <cstdint>

namespace heddle {

/// The sizes of a GEMM, as the kernel's caller sees them.
struct GemmSizes {
  int64_t batch;
  int64_t m;
  int64_t n;
  int64_t k;
  /// How many runs of `k` elements each sum has.
  int64_t outerK;
  /// The bytes from line to line of the factors and the result. Only their
  /// alignment matters.
  int64_t lhsPitch;
  int64_t rhsPitch;
  int64_t resultPitch;
};

/// A schedule, and all else that is known of a GEMM when it is compiled.
struct ScheduleModel {
  int32_t tileM, tileN, tileK;
  int32_t clusterM, clusterN;
  int32_t consumersM, consumersN;
  int32_t stages, teams, split, swap;
  /// The width of the tiles' panels.
  int32_t lhsSwizzle, rhsSwizzle;
  /// Whether lines past the edge are loaded as zeros.
  int32_t fillsLhs, fillsRhs;
  int32_t stagingBuffers;
  int32_t residentClusters, multiprocessors;
  int32_t operandBytes, products, promotes;
  /// For each element of the result.
  int32_t inputBytes, outputBytes, instructions;
};

namespace estimate {

// Cycles and bytes per cycle, fitted to timings of some 200 schedules on random
// shapes on an H100.

// The launch.
constexpr double kLaunch = 3850;
constexpr double kClusterLaunch = 250;

// A step on the tensor cores: its barriers, more with nobody to hide them, and
// issuing its instructions.
constexpr double kStep = 15.4;
constexpr double kAlone = 60.7;
constexpr double kIssue = 84.4;
constexpr double kInstruction = 22.6;
constexpr double kPromotion = 0.00477;

// Energy, in the cycles that the whole card needs to afford it.
constexpr double kMathEnergy = 0.919;
constexpr double kSharedEnergy = 0.205;
constexpr double kCacheEnergy = 0.154;

// The L2 cache: what one block and all can pull, and what lines cost that are
// misaligned, filled with zeros, or few and wanted by all.
constexpr double kPortBytes = 83.6;
constexpr double kCacheBytes = 9150;
constexpr double kStraddle = 1.38;
constexpr double kSplitSector = 0.499;
constexpr double kFill = 0.249;
constexpr double kHotLine = 0.768;
constexpr double kHotLines = 77;

// From the release of a slot until its next load has landed.
constexpr double kRefill = 1080;
constexpr double kRefillBytes = 354;
constexpr double kQueueing = 1;
constexpr double kClusterRefill = 954;

// The epilogue, for each byte or instruction.
constexpr double kStore = 0.0225;
constexpr double kStaging = 0.003;
constexpr double kTranspose = 0.0129;
constexpr double kStoreStraddle = 0.296;
constexpr double kLoad = 0.0298;
constexpr double kMath = 0.00317;

// Sharing partial sums.
constexpr double kShare = 2530;
constexpr double kSharePart = 34.6;
constexpr double kShareByte = 0.0492;
constexpr double kShareCrowd = 0.0542;

// Device memory, and how much of its time nothing hides.
constexpr double kReadBytes = 1740;
constexpr double kWriteBytes = 1480;
constexpr double kShortRun = 0.0245;
constexpr double kColdStraddle = 0.0441;
constexpr double kSharedMiss = 0.152;
constexpr double kNarrowWrite = 1.8;
constexpr double kExposedRead = 0.0755;
constexpr double kTail = 2.49;

/// A maximum that its rivals raise a little, as they do on the chip.
template <typename... Times>
double slowest(Times... times) {
  auto square = [](double x) { return x * x; };
  return __builtin_sqrt(
      __builtin_sqrt(__builtin_sqrt((square(square(square(times))) + ...))));
}

inline int64_t ceilDiv(int64_t x, int64_t y) { return (x + y - 1) / y; }
template <typename T>
T least(T x, T y) {
  return x < y ? x : y;
}
template <typename T>
T most(T x, T y) {
  return x < y ? y : x;
}

/// How often 128 bytes of a line lie in two cache lines.
inline double getStraddling(int64_t pitch) {
  pitch |= 128;
  return 1 - double(pitch & -pitch) / 128;
}

/// One factor, as a block sees it.
struct Side {
  Side(int64_t size, int64_t tile, int64_t blocks, int64_t pitch)
      : size(double(size)), tiles(ceilDiv(size, tile * blocks)),
        lines(double(size) / double(tiles * blocks)),
        straddling(getStraddling(pitch)),
        requests(1 + kStraddle * straddling + (pitch % 32 ? kSplitSector : 0)) {
  }

  /// Its lines, weighted by what it costs to fetch them from memory for so many
  /// clusters, `run` bytes at a time. Misses on one line hold each other up.
  double getColdLines(int64_t readers, double run) const {
    constexpr double log2[] = {0, 0, 1, 1.58, 2, 2.32, 2.58, 2.81, 3};
    return size * (1 + (kShortRun + kColdStraddle * straddling) * 128 / run) *
           (1 + kSharedMiss * log2[least<int64_t>(readers, 8)]);
  }

  double size;
  int64_t tiles;
  /// The lines of a block's tile that are inside the array, on average.
  double lines;
  double straddling;
  double requests;
};

/// A step along K while `blocks` are at work. It is as slow as its slowest
/// resource, and a large GEMM's is the card's power.
inline double getStep(const ScheduleModel &k, const Side &lhs, const Side &rhs,
                      double blocks) {
  double depth = k.tileK * k.operandBytes;
  double columns = k.tileN * k.products;
  double rhsLines = rhs.lines * k.products;
  double math = k.tileM * columns * depth / 4096;
  double loaded = (k.tileM + columns) * depth;
  double fetched = (lhs.lines * lhs.requests / k.clusterN +
                    rhsLines * rhs.requests / k.clusterM) *
                   depth;
  double filled =
      (k.fillsLhs * (k.tileM - lhs.lines) + k.fillsRhs * (columns - rhsLines)) *
      depth / 128;
  double shared = k.tileM * (k.consumersN * k.products + columns / 64) * depth;
  int consumers = k.consumersM * k.consumersN;

  // Adding up fp8 sums hides behind the other consumers' products.
  double promotion =
      k.promotes * k.tileM * columns / consumers * kPromotion / consumers;
  double tensor = math + kStep + (consumers == 1 ? kAlone : 0) + promotion;
  double power =
      (kMathEnergy * math * lhs.lines * rhsLines / k.tileM / columns +
       kSharedEnergy * shared / 128 + kCacheEnergy * fetched / 64) *
      blocks / k.multiprocessors;
  double readers = least(
      blocks / k.clusterM / k.clusterN,
      most(double(rhs.tiles) * lhs.requests, double(lhs.tiles) * rhs.requests));
  double hot = kHotLine * depth / 128 * readers /
               most(1.0, least(lhs.size, rhs.size) / kHotLines);
  double cache = blocks * (fetched / kCacheBytes + filled * kFill) + hot;
  double issue = kIssue + kInstruction * depth / 32 * k.tileM / 64 /
                              k.consumersM * k.products;
  double refill = kRefill + kQueueing * cache + loaded / kRefillBytes +
                  (k.clusterM * k.clusterN > 1 ? kClusterRefill : 0);
  return slowest(tensor, power, loaded / kPortBytes, cache, issue,
                 refill / (k.stages > 1 ? k.stages - 1 : 0.5));
}

} // namespace estimate

/// Among how many clusters each of the `rest` tiles of a last wave is divided.
inline int64_t countParts(int64_t rest, int64_t wave, int64_t steps,
                          int64_t split) {
  return rest ? estimate::least(estimate::least(split, steps), wave / rest) : 1;
}

/// `tiles` is given for a batch whose members only have the sizes `s` on
/// average.
inline double estimateCycles(const ScheduleModel &k, const GemmSizes &s,
                             int64_t tiles = 0) {
  using namespace estimate;
  if (s.batch <= 0 || s.m <= 0 || s.n <= 0)
    return 0;
  Side lhs(k.swap ? s.n : s.m, k.tileM, k.clusterM,
           (k.swap ? s.rhsPitch : s.lhsPitch) | k.lhsSwizzle);
  Side rhs(k.swap ? s.m : s.n, k.tileN, k.clusterN,
           (k.swap ? s.lhsPitch : s.rhsPitch) | k.rhsSwizzle);
  int64_t cluster = int64_t(k.clusterM) * k.clusterN;
  if (tiles == 0)
    tiles = s.batch * lhs.tiles * rhs.tiles;
  else
    lhs.lines =
        lhs.size * double(s.batch * rhs.tiles) / double(tiles * k.clusterM);
  lhs.lines = least(lhs.lines, double(k.tileM));
  int64_t steps =
      s.k > 0 && s.outerK > 0 ? s.outerK * ceilDiv(s.k, k.tileK) : 1;
  int64_t waves = tiles / k.residentClusters;
  int64_t rest = tiles % k.residentClusters;
  int64_t parts = countParts(rest, k.residentClusters, steps, k.split);

  double elements = double(k.tileM) * k.tileN;
  double storing =
      (kStore + kStaging / k.stagingBuffers + kTranspose * k.swap) *
      (1 + kStoreStraddle * getStraddling(s.resultPitch));
  double epilogue = elements * (storing * k.outputBytes + kLoad * k.inputBytes +
                                kMath * k.instructions);
  auto withEpilogue = [&](double sums) {
    return k.teams > 1 ? slowest(sums, sums / k.teams + epilogue)
                       : sums + epilogue;
  };
  auto lastBlocks = double(rest * parts * cluster);
  double sharing =
      kShare + kSharePart * k.split +
      4 * elements * k.products *
          (kShareByte + kShareCrowd * lastBlocks / k.multiprocessors);
  double last =
      double(ceilDiv(steps, parts)) * getStep(k, lhs, rhs, lastBlocks);
  last = parts > 1 ? last + sharing + epilogue / double(parts)
                   : withEpilogue(last);
  double wave =
      withEpilogue(double(steps) *
                   getStep(k, lhs, rhs, double(k.residentClusters * cluster)));
  double compute =
      double(waves) * wave + (rest ? last : 0) + (k.teams > 1 ? epilogue : 0);

  double results = double(s.batch) * lhs.size * rhs.size;
  double run = k.tileK * k.operandBytes;
  double factors = double(s.batch) * double(s.outerK) * double(s.k) *
                   k.operandBytes *
                   (lhs.getColdLines(rhs.tiles, run) +
                    k.products * rhs.getColdLines(lhs.tiles, run));
  double reading = (factors + results * k.inputBytes) / kReadBytes;
  double writing = results * k.outputBytes / kWriteBytes *
                   (1 + kNarrowWrite / (k.swap ? 16 : k.tileN));
  double memory = reading + writing + (parts > 1 ? sharing : kTail * epilogue);
  return kLaunch + (cluster > 1 ? kClusterLaunch : 0) +
         slowest(compute, memory) + kExposedRead * reading;
}

} // namespace heddle

#endif // HEDDLE_RUNTIME_ESTIMATE_H
