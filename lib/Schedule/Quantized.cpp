//===- Quantized.cpp - Schedules with a prologue or block scales ----------===//

#include "Quantized.h"

#include "heddle/Resources/Error.h"
#include "heddle/Schedule/InstructionFamily.h"

#include <climits>

using namespace heddle;

/// A consumer that dequantizes or scales is a warpgroup.
constexpr int64_t kConsumerThreads = 128;
/// What the sums and the operands of two steps may take of a thread's
/// registers. The rest is for the scales, and in a prologue for decoding.
constexpr int64_t kPairedRegisters = 192;
constexpr int64_t kPairedPrologueRegisters = 160;

bool heddle::takesPrologue(Family family) {
  return getTraits(family).hasProducer &&
         getFamily(family).getFeatures().lhsInRegisters;
}

int64_t heddle::getLhsStepBytes(const GemmProblem &problem,
                                const Schedule &schedule) {
  return problem.prologue ? schedule.tile.k * problem.prologue->bits / CHAR_BIT
                          : schedule.tile.k * problem.getOperandBytes();
}

/// What a consumer's thread holds of a step's lhs.
static int64_t countLhsRegisters(const GemmProblem &problem,
                                 const Schedule &schedule) {
  int64_t bytes = schedule.tile.m / schedule.consumers.m * schedule.tile.k *
                  problem.getOperandBytes();
  return bytes / int64_t(sizeof(float)) / kConsumerThreads;
}

bool heddle::pairsSteps(const GemmProblem &problem, const Schedule &schedule) {
  if (!problem.isQuantized() || !getFamily(schedule.family).isAsynchronous() ||
      schedule.stages <= 2 || schedule.split > 1 ||
      problem.k % (2 * schedule.tile.k) != 0)
    return false;
  int64_t sums = problem.products * schedule.tile.m * schedule.tile.n /
                 schedule.consumers.size() / kConsumerThreads;
  int64_t ofStep = problem.promotes ? sums : 0;
  if (problem.prologue)
    ofStep += countLhsRegisters(problem, schedule);
  int64_t most = problem.prologue ? kPairedPrologueRegisters : kPairedRegisters;
  return schedule.consumers.size() <= 2 && sums + 2 * ofStep <= most;
}

static llvm::Error checkPrologue(const GemmProblem &problem,
                                 const Schedule &schedule) {
  if (!takesPrologue(schedule.family))
    return makeError("{0} cannot dequantize a factor",
                     getTraits(schedule.family).name);
  if (!problem.prologue->isLhs)
    return makeError("a dequantized factor has to be the lhs; change 'swap'");
  if (schedule.consumers.n > 1)
    return makeError("a dequantized factor needs one consumer along N");
  if (getLhsStepBytes(problem, schedule) % kPieceBytes != 0)
    return makeError("tile K must be whole pieces of {0} quantized bytes",
                     kPieceBytes);
  return llvm::Error::success();
}

static llvm::Error checkScales(const BlockScales &scales,
                               const Schedule &schedule) {
  if (!takesPrologue(schedule.family))
    return makeError("{0} cannot apply block scales",
                     getTraits(schedule.family).name);
  if (scales.depth % schedule.tile.k != 0)
    return makeError("tile K must divide the {0} elements that share a scale, "
                     "found {1}",
                     scales.depth, schedule.tile.k);
  if (schedule.consumers.n > 1)
    return makeError("block scales need one consumer along N");
  return llvm::Error::success();
}

/// The rows of a tile that a consumer's thread has.
static int64_t countThreadRows(const Schedule &schedule) {
  return 2 * schedule.tile.m / schedule.consumers.m /
         getTraits(schedule.family).rowStep;
}

/// What a consumer's thread holds of the lhs, and of its scales for this step
/// and the next.
static int64_t countPrologueRegisters(const GemmProblem &problem,
                                      const Schedule &schedule) {
  const TileShape &tile = schedule.tile;
  const Prologue &prologue = *problem.prologue;
  int64_t scales =
      std::max(countThreadRows(schedule), countRuns(tile.m, prologue.lines));
  return countLhsRegisters(problem, schedule) +
         2 * scales * prologue.arrays * countRuns(tile.k, prologue.group);
}

/// Its block scales for this step and the next.
static int64_t countScaleRegisters(const GemmProblem &problem,
                                   const Schedule &schedule) {
  Grid lines = problem.scales->lines;
  int64_t rows = lines.m == 1 ? countThreadRows(schedule)
                              : countRuns(schedule.tile.m, lines.m);
  int64_t columns =
      lines.n == 1 ? schedule.tile.n / 4 : countRuns(schedule.tile.n, lines.n);
  // The assembler also keeps the place of each column that has its own.
  int64_t places = lines.n == 1 ? columns : 0;
  return 2 * (rows + problem.products * columns) + places;
}

llvm::Error heddle::checkQuantized(const GemmProblem &problem,
                                   const Schedule &schedule) {
  if (problem.prologue)
    if (llvm::Error error = checkPrologue(problem, schedule))
      return error;
  if (problem.scales)
    return checkScales(*problem.scales, schedule);
  return llvm::Error::success();
}

int64_t heddle::countQuantizedRegisters(const GemmProblem &problem,
                                        const Schedule &schedule) {
  int64_t ofStep = 0;
  if (problem.prologue)
    ofStep += countPrologueRegisters(problem, schedule);
  if (problem.scales)
    ofStep += countScaleRegisters(problem, schedule);
  return pairsSteps(problem, schedule) ? 2 * ofStep : ofStep;
}
