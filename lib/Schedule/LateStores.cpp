//===- LateStores.cpp - Schedules that store under the next tile ----------===//

#include "LateStores.h"

#include "heddle/Resources/Error.h"
#include "heddle/Schedule/InstructionFamily.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;

/// A consumer that stores late is a warpgroup.
constexpr int64_t kConsumerThreads = 128;
/// What the sums, their copy and the epilogue may take of a thread's registers.
constexpr int64_t kLateRegisters = 200;

int64_t heddle::countLateRuns(const Schedule &schedule) {
  return schedule.lateStores
             ? llvm::divideCeilSigned(schedule.tile.n, kLateColumns)
             : 0;
}

/// The registers for one tile in 16 bits.
static int64_t countKeptRegisters(const Schedule &schedule) {
  return schedule.tile.m * schedule.tile.n / schedule.consumers.size() /
         kConsumerThreads / 2;
}

/// Only a store follows its arrays from one matrix into the next.
static bool canKeepResults(const GemmProblem &problem) {
  return problem.epilogue.givesHalf && !problem.rowRun && !problem.columnRun;
}

bool heddle::keepsSums(const GemmProblem &problem, const Schedule &schedule) {
  int64_t registers = 3 * problem.products * countKeptRegisters(schedule) +
                      problem.epilogue.registers;
  return problem.epilogue.roundsSums &&
         (registers <= kLateRegisters || !canKeepResults(problem));
}

llvm::Error heddle::checkLateStores(const GemmProblem &problem,
                                    const Schedule &schedule) {
  if (!getFamily(schedule.family).getFeatures().lateStores)
    return makeError("{0} has no late stores", getTraits(schedule.family).name);
  if (schedule.teams > 1 || schedule.consumers.n > 1)
    return makeError("late stores need one team, with one consumer along N");
  if (problem.promotes || problem.isQuantized() || problem.reduces ||
      !problem.groups.empty())
    return makeError("late stores are not for groups, quantized factors, "
                     "promoted fp8 sums, or an epilogue that reduces");
  if (!problem.epilogue.roundsSums && !canKeepResults(problem))
    return makeError(
        "late stores need an epilogue that first rounds its sums "
        "to 16 bits, or has one result of 16 bits that does not wrap");
  // A run that wraps starts on a multiple of its width.
  if (problem.columnRun && schedule.tile.n % kLateColumns != 0)
    return makeError("late stores of columns that wrap need a tile N that is a "
                     "multiple of {0}, found {1}",
                     kLateColumns, schedule.tile.n);
  return llvm::Error::success();
}

int64_t heddle::countLateRegisters(const GemmProblem &problem,
                                   const Schedule &schedule) {
  if (!schedule.lateStores)
    return 0;
  if (keepsSums(problem, schedule))
    return problem.products * countKeptRegisters(schedule);
  // The results take the place of the sums as the epilogue goes along. But with
  // no store to hold them back, all its loads start at once, and only wide ones
  // of one array leave it at that.
  const EpilogueCost &epilogue = problem.epilogue;
  bool loadsWide = !problem.dynamic && !schedule.swap &&
                   problem.resultPitch % kPieceBytes == 0 &&
                   epilogue.inputBytes <= 2;
  if (!loadsWide)
    return countKeptRegisters(schedule) + epilogue.registers;
  return std::max<int64_t>(countKeptRegisters(schedule) - epilogue.registers,
                           0);
}
