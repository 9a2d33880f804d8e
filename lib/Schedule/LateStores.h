//===- LateStores.h - Schedules that store under the next tile --*- C++ -*-===//

#ifndef HEDDLE_LIB_SCHEDULE_LATESTORES_H
#define HEDDLE_LIB_SCHEDULE_LATESTORES_H

#include "heddle/Schedule/Schedule.h"

namespace heddle {

/// Checks that `schedule` could have late stores, if it has the registers.
llvm::Error checkLateStores(const GemmProblem &problem,
                            const Schedule &schedule);

/// What they add to the registers of a consumer's thread.
int64_t countLateRegisters(const GemmProblem &problem,
                           const Schedule &schedule);

} // namespace heddle

#endif // HEDDLE_LIB_SCHEDULE_LATESTORES_H
