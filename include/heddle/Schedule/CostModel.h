//===- CostModel.h - How long a schedule takes ------------------*- C++ -*-===//

#ifndef HEDDLE_SCHEDULE_COSTMODEL_H
#define HEDDLE_SCHEDULE_COSTMODEL_H

#include "heddle/Schedule/Schedule.h"

namespace heddle {

/// How many clusters of `schedule` run at once on the chip's usual card.
int64_t estimateResidentClusters(const Chip &chip, const Schedule &schedule);

/// The estimated run time of a legal schedule, in multiprocessor cycles.
double estimateCycles(const Chip &chip, const GemmProblem &problem,
                      const Schedule &schedule, const Footprint &footprint);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_COSTMODEL_H
