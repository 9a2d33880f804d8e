//===- Select.h - Choosing a schedule ---------------------------*- C++ -*-===//

#ifndef HEDDLE_SCHEDULE_SELECT_H
#define HEDDLE_SCHEDULE_SELECT_H

#include "heddle/Schedule/Schedule.h"

namespace heddle {

/// The fastest legal schedule that agrees with `pins`. If there is none, the
/// error names the limit that the nearest candidate breaks.
llvm::Expected<Schedule> selectSchedule(const Chip &chip,
                                        const GemmProblem &problem,
                                        const SchedulePins &pins);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_SELECT_H
