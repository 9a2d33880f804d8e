//===- Schedule.h - How a GEMM is mapped to a chip --------------*- C++ -*-===//

#ifndef HEDDLE_SCHEDULE_SCHEDULE_H
#define HEDDLE_SCHEDULE_SCHEDULE_H

#include "heddle/Model/Estimate.h"
#include "heddle/Resources/Chip.h"
#include "heddle/Resources/Registers.h"
#include "heddle/Resources/SharedMemory.h"
#include "heddle/Schedule/Family.h"
#include "heddle/Schedule/FragmentLayout.h"
#include "llvm/ADT/Hashing.h"

#include <array>
#include <numeric>
#include <optional>
#include <vector>

namespace heddle {

/// What dynamic sizes are taken to be when a schedule is chosen.
constexpr int64_t kUsualSize = 4096;
constexpr int64_t kUsualBatch = 4;

/// The largest M, N or K. Tiles overshoot it, and still have 32-bit
/// coordinates.
constexpr int64_t kMaxGemmSize = (int64_t(1) << 31) - (1 << 16);

/// Each lane of a warp signals one of the clusters that split a tile.
constexpr int64_t kMaxSplit = 32;

/// What an epilogue takes for each element.
struct EpilogueCost {
  /// Of the arrays that are no broadcasts.
  int64_t inputBytes = 0;
  int64_t outputBytes = 0;
  int64_t instructions = 0;
  /// What it needs beyond a plain store.
  int64_t registers = 0;
  /// Whether it starts by rounding every sum to 16 bits.
  bool roundsSums = false;
  /// Whether it has one result, a float of 16 bits.
  bool givesHalf = false;
};

/// The elements along K that share a scale are a multiple of this.
constexpr int64_t kLeastGroup = 16;

/// Into how many runs with scales of their own a tile's `size` falls, if a
/// `block` of elements shares one. A block of 0 is the whole dimension.
inline int64_t countRuns(int64_t size, int64_t block) {
  return size / std::gcd(size, block);
}

/// The elements of a factor that share a scale. 0 stands for all.
struct ScaleBlocks {
  /// The rows of a lhs, or the columns of a rhs.
  int64_t lines;
  int64_t depth;
};

/// A factor that consumers compute from bytes, in their registers.
struct Prologue {
  bool isLhs = true;
  /// What an element takes in memory.
  int64_t bits = 8;
  /// The arrays of scales and zero points. Those that change along K all stay
  /// the same for `group` elements, which is 0 if there are none.
  int64_t arrays = 0;
  int64_t group = 0;
  /// Likewise the lines that share a scale, in the arrays where several do.
  int64_t lines = 0;
};

/// Scales for blocks of the factors, by which consumers multiply the sums of
/// each step along K.
struct BlockScales {
  /// The rows of the lhs, and the columns of the rhs, that share a scale.
  Grid lines = {0, 0};
  /// The elements along K that do.
  int64_t depth = 0;
};

/// What scheduling needs to know about a GEMM.
struct GemmProblem : GemmSizes {
  GemmProblem() : GemmSizes{1, 0, 0, 0, 1, 0, 0, 0} {}

  /// That of the factors.
  int64_t rank = 2;
  /// Whether some of these sizes are guesses.
  bool dynamic = false;
  Factors factors = Factors::Half;
  /// Whether the sums of each step along K are moved out of the tensor cores.
  bool promotes = false;
  /// How many right-hand sides share the left-hand side.
  int64_t products = 1;
  bool lhsIsKContiguous = true;
  bool rhsIsKContiguous = false;
  /// Whether the kernel has to be one in which the spill pragma is legal.
  bool needsSpillPragma = false;
  /// Whether the strides of a factor come in parameters.
  bool dynamicStrides = false;
  EpilogueCost epilogue;

  /// If the batch is of groups of different sizes: those. Its own are their
  /// average.
  std::vector<GemmSizes> groups;
  /// Whether the groups are rows of one matrix, and whether all have one K.
  bool isStacked = false;
  bool hasOneDepth = true;

  /// If M or N runs through several matrices of the result: the size of one.
  int64_t rowRun = 0;
  int64_t columnRun = 0;
  /// Whether several members of the batch read the same factor.
  bool lhsRepeats = false;
  bool rhsRepeats = false;

  /// Whether 16-bit factors are bf16.
  bool isBFloat = false;
  /// Whether the types show a stride of 1 along the dimension that is taken to
  /// be contiguous.
  bool lhsIsDense = true;
  bool rhsIsDense = true;
  /// Whether the epilogue reduces the rows of the result.
  bool reduces = false;
  std::optional<Prologue> prologue;
  std::optional<BlockScales> scales;
  /// Whether stacked groups are columns, as they are after a swap.
  bool stacksColumns = false;

  /// Whether that factor is one matrix of stacked groups.
  bool stacks(bool isLhs) const { return isStacked && isLhs != stacksColumns; }
  bool isQuantized() const { return prologue || scales; }
  int64_t getOperandBytes() const { return getBytes(factors); }
  bool isEmpty() const { return batch == 0 || m == 0 || n == 0; }
  /// The problem whose result is the transposition of this one's.
  GemmProblem transposed() const;
};

struct TileShape {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
};

/// The arrays that the L2 cache drops first.
struct Streams {
  bool lhs = false;
  bool rhs = false;
  bool results = false;

  auto tie() const { return std::tie(lhs, rhs, results); }
  bool operator==(const Streams &other) const { return tie() == other.tie(); }
};

inline llvm::hash_code
hash_value(const Streams &streams) { // NOLINT(readability-identifier-naming)
  return llvm::hash_value(streams.tie());
}

struct Schedule {
#define HEDDLE_FIELD(Type, member, key, accessor, initial, ...)                \
  Type member = initial;
#define HEDDLE_PIN(...)
#include "heddle/Schedule/Fields.def"

  // Unset unless the user pins them: the planner divides the pool last.
#define HEDDLE_FIELD(...)
#define HEDDLE_PIN(Type, member, ...) std::optional<Type> member;
#include "heddle/Schedule/Fields.def"
};

/// The parts of a schedule that the user has chosen.
struct SchedulePins {
#define HEDDLE_FIELD(Type, member, ...) std::optional<Type> member;
#define HEDDLE_PIN(...)
#include "heddle/Schedule/Fields.def"

#define HEDDLE_FIELD(...)
#define HEDDLE_PIN(Type, member, ...) std::optional<Type> member;
#include "heddle/Schedule/Fields.def"

  /// These pins, and those of `other` for what these leave open.
  SchedulePins orElse(const SchedulePins &other) const;
};

/// What a legal schedule takes from the chip.
struct Footprint {
  RegisterPlan registers;
  SharedMemoryPlan sharedMemory;
  int64_t threads = 0;
  /// The estimate for a consumer's thread.
  int64_t neededRegisters = 0;
};

/// The fastest family that multiplies such factors on `chip`, if any does.
std::optional<Family> getBestFamily(const Chip &chip, Factors factors);

/// Whether the kernels of `family` can have a prologue, and block scales.
bool takesPrologue(Family family);

/// What a producer has to keep track of.
struct ProducerState {
  /// Of its arrays.
  int64_t rank = 2;
  /// Whether it clips its loads, or has counts that only a call knows.
  bool checksBounds = false;
  /// Whether its work is the parts of a split, or the members of a group.
  bool locatesWork = false;
};

RegisterDemand getProducerDemand(int64_t warpgroups, ProducerState state);

/// The demand of a role whose consumers multiply parts of `part` rows and
/// columns, and whose threads hold `accumulators` sums.
RegisterDemand getConsumerDemand(const Chip &chip, Family family,
                                 int64_t warpgroups, Grid part,
                                 int64_t accumulators, int64_t epilogue);

/// The problem as the kernel of `schedule` sees it, which is what the functions
/// below take.
inline GemmProblem orient(const GemmProblem &problem,
                          const Schedule &schedule) {
  return schedule.swap ? problem.transposed() : problem;
}

/// Checks that the instructions exist for this shape of tile.
llvm::Error checkShape(const GemmProblem &problem, const Schedule &schedule);

/// The footprint of `schedule`, or the limit that makes it illegal.
llvm::Expected<Footprint> getFootprint(const Chip &chip,
                                       const GemmProblem &problem,
                                       const Schedule &schedule);

/// The widest swizzle that the tiles of a factor can have.
int64_t getSwizzle(const GemmProblem &problem, const Schedule &schedule,
                   bool kContiguous, bool isLhs);

/// Whether the loads of a factor skip its lines past the edge, which is worth
/// its registers if there may be many.
bool clips(const GemmProblem &problem, const Schedule &schedule, bool isLhs);

/// Whether consumers take the steps of a quantized GEMM in pairs, and decode or
/// scale one while the other is multiplied. That takes the registers for both.
bool pairsSteps(const GemmProblem &problem, const Schedule &schedule);

/// The columns that a consumer stores at a time, if it does so late.
constexpr int64_t kLateColumns = 64;

/// The steps along K under which the late stores of a tile run. No tile takes
/// fewer.
int64_t countLateRuns(const Schedule &schedule);

/// Whether late stores keep the rounded sums, and run the rest of the epilogue
/// late too. Otherwise they keep its result.
bool keepsSums(const GemmProblem &problem, const Schedule &schedule);

/// Whether the two blocks of a cluster share each product.
bool isPaired(const Schedule &schedule);

/// The columns of the rhs that a block loads. A pair divides them.
int64_t countLoadedColumns(const Schedule &schedule);

/// The columns of a tile whose sums the consumers hold at a time.
int64_t countHeldColumns(const GemmProblem &problem, const Schedule &schedule);

/// The ring in tensor memory, for a family that has its sums there.
RingDemand getSumsDemand(const GemmProblem &problem, const Schedule &schedule);

/// What a row of the lhs's tile takes in shared memory.
int64_t getLhsStepBytes(const GemmProblem &problem, const Schedule &schedule);

RingDemand getRingDemand(const GemmProblem &problem, const Schedule &schedule);

/// Into how many runs of columns the clusters that split a tile divide the work
/// of adding and storing it.
int64_t countPieces(const Schedule &schedule);

/// How many clusters it takes to cover one matrix of the result.
Grid getClusterTiles(const GemmSizes &problem, const Schedule &schedule);

/// The same for the whole batch.
int64_t countClusterTiles(const GemmProblem &problem, const Schedule &schedule);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_SCHEDULE_H
