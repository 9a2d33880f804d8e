//===- OccupancyReport.h - Occupancy for people and programs ----*- C++ -*-===//

#ifndef HEDDLE_RESOURCES_OCCUPANCYREPORT_H
#define HEDDLE_RESOURCES_OCCUPANCYREPORT_H

#include "heddle/Resources/Occupancy.h"
#include "llvm/Support/JSON.h"

namespace heddle {

struct OccupancyQuery {
  const Chip *chip = nullptr;
  BlockUsage usage;
  /// The blocks of a launch, or 0, and the multiprocessors that they run on.
  int64_t grid = 0;
  int64_t multiprocessors = 0;
};

/// Prints a few lines, each after `indent`.
void printOccupancy(llvm::raw_ostream &out, const OccupancyQuery &query,
                    llvm::StringRef indent = "");

llvm::json::Object toJSON(const OccupancyQuery &query);

/// An SVG of the occupancy against each resource, with the query marked.
std::string plotOccupancy(const OccupancyQuery &query);

} // namespace heddle

#endif // HEDDLE_RESOURCES_OCCUPANCYREPORT_H
