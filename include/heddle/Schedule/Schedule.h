//===- Schedule.h - How a GEMM is mapped to a chip --------------*- C++ -*-===//

#ifndef HEDDLE_SCHEDULE_SCHEDULE_H
#define HEDDLE_SCHEDULE_SCHEDULE_H

#include "heddle/Resources/Chip.h"
#include "heddle/Resources/Registers.h"
#include "heddle/Resources/SharedMemory.h"

#include <array>
#include <optional>

namespace heddle {

/// What scheduling needs to know about a GEMM.
struct GemmProblem {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t operandBytes = 2;
  /// How many right-hand sides share the left-hand side.
  int64_t products = 1;
  /// The element size of each array that the epilogue reads and writes.
  llvm::SmallVector<int64_t> inputBytes;
  llvm::SmallVector<int64_t> outputBytes;
};

/// A count along M and one along N.
struct Grid {
  int64_t m = 1;
  int64_t n = 1;

  int64_t size() const { return m * n; }
};

struct TileShape {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
};

struct Schedule {
  /// The part of the result that a block computes, and its step along K.
  TileShape tile;
  int64_t stages = 0;
  /// How the consumer warpgroups divide the tile.
  Grid consumers;
  /// Neighbouring blocks that share their loads.
  Grid cluster;
  int64_t minBlocks = 1;
  /// The rows of clusters that the tile order covers before it moves down.
  int64_t group = 1;
  /// Unset unless the user pins them: the planner divides the pool last.
  std::optional<int64_t> producerRegisters;
  std::optional<int64_t> consumerRegisters;
};

/// The parts of a schedule that the user has chosen.
struct SchedulePins {
  std::optional<TileShape> tile;
  std::optional<int64_t> stages;
  std::optional<Grid> consumers;
  std::optional<Grid> cluster;
  std::optional<int64_t> minBlocks;
  std::optional<int64_t> group;
  std::optional<int64_t> producerRegisters;
  std::optional<int64_t> consumerRegisters;

  /// These pins, and those of `other` for what these leave open.
  SchedulePins orElse(const SchedulePins &other) const;
};

/// The shape of one warpgroup MMA: 64 rows, 8 to 256 columns, 32 bytes of K.
constexpr int64_t kWgmmaRows = 64;
constexpr int64_t kWgmmaColumnStep = 8;
constexpr int64_t kWgmmaMaxColumns = 256;
constexpr int64_t kWgmmaDepthBytes = 32;

/// What a legal schedule takes from the chip.
struct Footprint {
  RegisterPlan registers;
  SharedMemoryPlan sharedMemory;
};

/// Checks that the instructions exist for this shape of tile.
llvm::Error checkShape(const GemmProblem &problem, const Schedule &schedule);

/// The footprint of `schedule`, or the limit that makes it illegal.
llvm::Expected<Footprint> getFootprint(const Chip &chip,
                                       const GemmProblem &problem,
                                       const Schedule &schedule);

/// How many clusters it takes to cover the result.
Grid getClusterTiles(const GemmProblem &problem, const Schedule &schedule);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_SCHEDULE_H
