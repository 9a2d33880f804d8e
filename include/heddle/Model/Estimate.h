//===- Estimate.h - The run time of a pipelined kernel ----------*- C++ -*-===//
//
// The compiler ranks schedules with this model. The runtime uses it to choose
// among the kernels of a GEMM whose sizes are dynamic.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_MODEL_ESTIMATE_H
#define HEDDLE_MODEL_ESTIMATE_H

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
/// Objects pass these to later runtimes, so new fields take the high bytes of
/// old ones.
struct ScheduleModel {
  int32_t tileM, tileN, tileK;
  int32_t clusterM, clusterN;
  int32_t consumersM, consumersN;
  int32_t stages, teams;
  int16_t split;
  /// Whether a factor is the windows of a convolution, which overlap.
  int8_t lhsOverlaps, rhsOverlaps;
  int16_t swap;
  /// The steps under which a tile is stored late, if it is, and whether its
  /// whole epilogue runs there.
  int8_t lateRuns, keepsSums;
  /// The width of the tiles' panels.
  int32_t lhsSwizzle, rhsSwizzle;
  /// Whether lines past the edge are loaded as zeros.
  int32_t fillsLhs, fillsRhs;
  int32_t stagingBuffers;
  int32_t residentClusters, multiprocessors;
  int32_t operandBytes, products;
  /// 1 if the sums of each step are added to their totals, and 2 if scaled too.
  int8_t promotes;
  /// Whether each step loads a scale for each column.
  int8_t scalesColumns;
  /// If the lhs is dequantized in registers: what an element takes in memory.
  int8_t codeBits;
  int8_t pairsSteps;
  /// For each element of the result.
  int32_t inputBytes, outputBytes, instructions;
};

namespace estimate {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define HEDDLE_CONSTANT(name, value) constexpr double name = value;
#include "heddle/Model/Constants.def"

/// The same as variables, for fitting them.
struct Constants {
#define HEDDLE_CONSTANT(name, value) double name = value;
#include "heddle/Model/Constants.def"
};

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
  Side(int64_t size, int64_t tile, int64_t blocks, int64_t pitch,
       const Constants &c = {}, int64_t swizzle = 0)
      : size(double(size)), tiles(ceilDiv(size, tile * blocks)),
        lines(double(size) / double(tiles * blocks)),
        alignment(128 * (1 - getStraddling(pitch))),
        straddling(getStraddling(pitch | swizzle)),
        requests(1 + c.kStraddle * straddling +
                 ((pitch | swizzle) % 32 ? c.kSplitSector : 0)) {}

  /// Its lines, weighted by what it costs to fetch them from memory for so many
  /// clusters, `run` bytes at a time. Misses on one line hold each other up.
  double getColdLines(int64_t readers, double run,
                      const Constants &c = {}) const {
    auto others = double(least<int64_t>(readers, 8) - 1);
    return size *
           (1 + (c.kShortRun + c.kColdStraddle * straddling) * 128 / run) *
           (1 + c.kSharedMiss * others * others / (others + 2));
  }

  double size;
  int64_t tiles;
  /// The lines of a block's tile that are inside the array, on average.
  double lines;
  /// That of its lines, in bytes.
  double alignment;
  double straddling;
  double requests;
};

/// The bytes of the lhs in memory, over those that are multiplied.
inline double getLhsShare(const ScheduleModel &k) {
  return k.codeBits ? k.codeBits / (8.0 * k.operandBytes) : 1;
}

/// A consumer decodes a step's lhs and has it multiplied, while the others do
/// either. So many `neighbours` share a multiprocessor.
inline double getDecodingStep(const ScheduleModel &k, double math,
                              double neighbours, const Constants &c) {
  double elements = double(k.tileM) * k.tileK * k.operandBytes / 2;
  double decoding = elements * c.kDecode;
  // A consumer's products follow each other, however narrow they are.
  double product = most(math, elements * c.kLeastProduct) / k.consumersM;
  // One warp issues in at most every second cycle.
  double own = 2 * decoding / k.consumersM;
  double exposed = (product + c.kDecodeWait) * (k.pairsSteps ? 0.6 : 1);
  return slowest(neighbours * math, neighbours * decoding, own + exposed);
}

/// What it takes the copy engine to ask for a block's share of a factor's tile.
/// A line that lies in two cache lines takes two requests.
inline double getRequestCycles(const ScheduleModel &k, const Side &side,
                               bool isLhs, const Constants &c) {
  double width = isLhs ? k.lhsSwizzle : k.rhsSwizzle;
  double inside = side.lines * k.operandBytes;
  double lines = inside * k.tileK / width;
  if (isLhs ? k.fillsLhs : k.fillsRhs) {
    lines = double(k.tileK * ceilDiv(int64_t(inside), int64_t(width)));
    width = least(width, inside);
  }
  double straddling = most(width - side.alignment, 0.0) / 128;
  double share =
      isLhs ? getLhsShare(k) / k.clusterN : double(k.products) / k.clusterM;
  double window =
      (isLhs ? k.lhsOverlaps : k.rhsOverlaps) ? c.kWindowRequest : 0;
  return lines * share *
         (c.kRequest + window + c.kStraddlingRequest * straddling);
}

/// A step along K while `blocks` are at work. It is as slow as its slowest
/// resource, and a large GEMM's is the card's power.
inline double getStep(const ScheduleModel &k, const Side &lhs, const Side &rhs,
                      double blocks, const Constants &c = {}) {
  double depth = k.tileK * k.operandBytes;
  double columns = k.tileN * k.products;
  double rhsLines = rhs.lines * k.products;
  double math = k.tileM * columns * depth / 4096;
  double loaded = (k.tileM * getLhsShare(k) + columns) * depth;
  double fetched = (lhs.lines * getLhsShare(k) * lhs.requests / k.clusterN +
                    rhsLines * rhs.requests / k.clusterM) *
                   depth;
  double filled =
      (k.fillsLhs * (k.tileM - lhs.lines) + k.fillsRhs * (columns - rhsLines)) *
      depth / 128;
  double shared = k.tileM * (k.consumersN * k.products + columns / 64) * depth;
  int consumers = k.consumersM * k.consumersN;

  // Adding up fp8 sums hides behind the other consumers' products.
  double promotion = (k.promotes > 0) * k.tileM * columns / consumers *
                     c.kPromotion / consumers;
  if (k.promotes > 1 && !k.pairsSteps)
    promotion += c.kScaledStep;
  double tensor = math + c.kStep + (consumers == 1 ? c.kAlone : 0) + promotion;
  auto neighbours = double(ceilDiv(int64_t(blocks), k.multiprocessors));
  tensor = k.codeBits ? getDecodingStep(k, math, neighbours, c)
                      : neighbours * tensor;
  tensor += k.scalesColumns * consumers * columns * c.kColumnScale;
  double power =
      (c.kMathEnergy * math * lhs.lines * rhsLines / k.tileM / columns +
       c.kSharedEnergy * shared / 128 + c.kCacheEnergy * fetched / 64) *
      blocks / k.multiprocessors;
  double readers = least(
      blocks / k.clusterM / k.clusterN,
      most(double(rhs.tiles) * lhs.requests, double(lhs.tiles) * rhs.requests));
  double hot = c.kHotLine * depth / 128 * readers /
               most(1.0, least(lhs.size, rhs.size) / c.kHotLines);
  double cache = blocks * (fetched / c.kCacheBytes + filled * c.kFill) + hot;
  double issue = c.kIssue + c.kInstruction * depth / 32 * k.tileM / 64 /
                                k.consumersM * k.products;
  double windows = (k.lhsOverlaps * k.tileM + k.rhsOverlaps * columns) * depth;
  double refill = c.kRefill + c.kWindowRefill * windows + c.kQueueing * cache +
                  loaded / c.kRefillBytes +
                  (k.clusterM * k.clusterN > 1 ? c.kClusterRefill : 0);
  double multicast = ((k.clusterN > 1) * k.tileM * getLhsShare(k) +
                      (k.clusterM > 1) * columns) *
                     depth;
  double port =
      neighbours * most((loaded + c.kMulticast * multicast) / c.kPortBytes,
                        getRequestCycles(k, lhs, /*isLhs=*/true, c) +
                            getRequestCycles(k, rhs, /*isLhs=*/false, c));
  return slowest(tensor, power, port, cache, issue,
                 refill / (k.stages > 1 ? k.stages - 1 : 0.5));
}

/// How long the cache takes to give one reader of a factor the zeros past its
/// edges.
inline double getZeroCycles(const ScheduleModel &k, const Side &side,
                            bool isLhs, int64_t depth, const Constants &c) {
  int64_t panel = isLhs ? k.lhsSwizzle : k.rhsSwizzle;
  int64_t past = ceilDiv(depth, k.tileK) * k.tileK - depth;
  auto getLine = [&](int64_t elements) {
    int64_t bytes = elements * k.operandBytes;
    int64_t panels = bytes / panel;
    return c.kEmptyRequest * double(panels) +
           (bytes % panel ? c.kCutRequest : 0);
  };
  if (!(isLhs ? k.fillsLhs : k.fillsRhs))
    return side.size * getLine(past);
  int64_t span =
      side.tiles * (isLhs ? k.tileM * k.clusterM : k.tileN * k.clusterN);
  return double(depth) * getLine(span - int64_t(side.size)) +
         c.kPastDepth * double(past * ceilDiv(span * k.operandBytes, panel));
}

/// What device memory has to deliver, in effect, for each element of a run
/// along K.
inline double getFactorBytes(const ScheduleModel &k, const Side &lhs,
                             const Side &rhs, int64_t runs,
                             const Constants &c) {
  double lhsRun =
      (k.fillsLhs ? k.tileM : k.tileK) * k.operandBytes * getLhsShare(k);
  double rhsRun = (k.fillsRhs ? k.tileN : k.tileK) * k.operandBytes;
  double lhsLines = getLhsShare(k) * lhs.getColdLines(rhs.tiles, lhsRun, c);
  double rhsLines = k.products * rhs.getColdLines(lhs.tiles, rhsRun, c);
  // Neighbours with narrow panels miss on the same lines.
  if (rhs.size > k.tileN)
    rhsLines *= 1 + c.kNarrowRead * (128.0 / k.rhsSwizzle - 1);
  auto countCold = [&](bool overlaps) {
    return overlaps ? 1 + c.kOverlap * double(runs - 1) : double(runs);
  };
  return k.operandBytes * (lhsLines * countCold(k.lhsOverlaps) +
                           rhsLines * countCold(k.rhsOverlaps));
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
                             int64_t tiles = 0,
                             const estimate::Constants &c = {}) {
  using namespace estimate;
  if (s.batch <= 0 || s.m <= 0 || s.n <= 0)
    return 0;
  Side lhs(k.swap ? s.n : s.m, k.tileM, k.clusterM,
           k.swap ? s.rhsPitch : s.lhsPitch, c, k.lhsSwizzle);
  Side rhs(k.swap ? s.m : s.n, k.tileN, k.clusterN,
           k.swap ? s.lhsPitch : s.rhsPitch, c, k.rhsSwizzle);
  int64_t cluster = int64_t(k.clusterM) * k.clusterN;
  if (tiles == 0)
    tiles = s.batch * lhs.tiles * rhs.tiles;
  else if (k.swap)
    rhs.lines =
        rhs.size * double(s.batch * lhs.tiles) / double(tiles * k.clusterN);
  else
    lhs.lines =
        lhs.size * double(s.batch * rhs.tiles) / double(tiles * k.clusterM);
  lhs.lines = least(lhs.lines, double(k.tileM));
  rhs.lines = least(rhs.lines, double(k.tileN));
  int64_t steps =
      s.k > 0 && s.outerK > 0 ? s.outerK * ceilDiv(s.k, k.tileK) : 1;
  int64_t waves = tiles / k.residentClusters;
  int64_t rest = tiles % k.residentClusters;
  int64_t parts = countParts(rest, k.residentClusters, steps, k.split);

  double elements = double(k.tileM) * k.tileN;
  double storing =
      (c.kStore + c.kStaging / k.stagingBuffers + c.kTranspose * k.swap) *
      (1 + c.kStoreStraddle * getStraddling(s.resultPitch) +
       (s.resultPitch % 32 ? c.kStoreSplitSector : 0));
  double epilogue =
      c.kTile + elements * (storing * k.outputBytes + c.kLoad * k.inputBytes +
                            c.kMath * k.instructions);
  auto withEpilogue = [&](double sums) {
    return k.teams > 1 ? slowest(sums, sums / k.teams + epilogue)
                       : sums + epilogue;
  };
  auto lastBlocks = double(rest * parts * cluster);
  double sharing =
      c.kShare + c.kSharePart * k.split +
      (cluster > 2 ? c.kShareLargeCluster : 0) +
      4 * elements * k.products *
          (c.kShareByte + c.kShareCrowd * lastBlocks / k.multiprocessors);
  auto getSums = [&](int64_t count, double blocks) {
    return double(most<int64_t>(count, k.lateRuns)) *
           getStep(k, lhs, rhs, blocks, c);
  };
  double last = getSums(ceilDiv(steps, parts), lastBlocks);
  last = parts > 1 ? last + sharing + epilogue / double(parts)
                   : withEpilogue(last);
  double wave =
      withEpilogue(getSums(steps, double(k.residentClusters * cluster)));
  double compute =
      double(waves) * wave + (rest ? last : 0) + (k.teams > 1 ? epilogue : 0);
  if (k.lateRuns) {
    // All but the last tile hide what they can under the first steps of the
    // next.
    double late = k.keepsSums ? epilogue : elements * storing * k.outputBytes;
    double cover = getSums(k.lateRuns, double(k.residentClusters * cluster));
    double hidden = c.kLateShare * (late + cover - slowest(late, cover));
    compute += c.kLateStart - double(waves - !rest) * hidden;
  }

  double results = double(s.batch) * lhs.size * rhs.size;
  double factors =
      double(s.batch) * double(s.k) * getFactorBytes(k, lhs, rhs, s.outerK, c);
  double reading = (factors + results * k.inputBytes) / c.kReadBytes;
  double writing = results * k.outputBytes / c.kWriteBytes *
                   (1 + c.kNarrowWrite / (k.swap ? 16 : k.tileN));
  double memory =
      reading + writing + (parts > 1 ? sharing : c.kTail * epilogue);
  double zeros =
      (double(rhs.tiles) * getZeroCycles(k, lhs, /*isLhs=*/true, s.k, c) +
       double(lhs.tiles * k.products) *
           getZeroCycles(k, rhs, /*isLhs=*/false, s.k, c)) *
      double(s.outerK) * (1 + c.kZerosOfBatch * double(s.batch - 1));
  bool fitsBeside = k.residentClusters * cluster > k.multiprocessors;
  double launch = c.kLaunch + (cluster > 1 ? c.kClusterLaunch : 0) -
                  (fitsBeside && k.codeBits ? c.kBesideLaunch : 0);
  return launch + slowest(compute, memory, zeros) + c.kExposedRead * reading +
         c.kExposedZeros * zeros + least(zeros, c.kFirstZeros) / 2;
}

} // namespace heddle

#endif // HEDDLE_MODEL_ESTIMATE_H
