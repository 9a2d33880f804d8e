//===- Menu.h - The schedules that are worth a look -------------*- C++ -*-===//

#ifndef HEDDLE_LIB_SCHEDULE_MENU_H
#define HEDDLE_LIB_SCHEDULE_MENU_H

#include "heddle/Schedule/Schedule.h"

#include <vector>

namespace heddle {

/// Schedules that agree with `pins`, of which not all are legal. The usual
/// consumers come first.
std::vector<Schedule> listSchedules(const Chip &chip,
                                    const GemmProblem &problem,
                                    const SchedulePins &pins);

} // namespace heddle

#endif // HEDDLE_LIB_SCHEDULE_MENU_H
