//===- Occupancy.h - How many blocks a multiprocessor holds -----*- C++ -*-===//

#ifndef HEDDLE_RESOURCES_OCCUPANCY_H
#define HEDDLE_RESOURCES_OCCUPANCY_H

#include "heddle/Resources/Chip.h"

#include <optional>

namespace heddle {

/// What one block takes. Shared memory assumes the opt-in and the largest
/// carve-out.
struct BlockUsage {
  int64_t threads = 0;
  int64_t registers = 0;
  int64_t sharedBytes = 0;
};

enum class Resource : uint8_t { Threads, Registers, SharedMemory, Blocks };

llvm::StringRef toString(Resource resource);

struct Occupancy {
  int64_t blocks = 0;
  int64_t activeWarps = 0;
  int64_t maxWarps = 0;
  Resource limit = Resource::Blocks;
};

Occupancy getOccupancy(const Chip &chip, const BlockUsage &usage);

/// The nearest amount of a resource at which another number of blocks fits.
struct Cliff {
  Resource resource;
  int64_t amount;
  int64_t blocks;
};

/// The amount of `resource` in `usage`, and the most that a block can have.
int64_t &getAmount(BlockUsage &usage, Resource resource);
int64_t getMaxAmount(const Chip &chip, Resource resource);

/// The cliff above the usage if `direction` is 1, and below it if that is -1.
std::optional<Cliff> findCliff(const Chip &chip, BlockUsage usage,
                               Resource resource, int64_t direction);

struct Waves {
  int64_t count = 0;
  int64_t blocksPerWave = 0;
  /// The blocks of the last wave.
  int64_t tail = 0;
};

/// The waves of `grid` blocks. There are none if no block fits.
Waves getWaves(int64_t grid, int64_t blocksPerWave);

} // namespace heddle

#endif // HEDDLE_RESOURCES_OCCUPANCY_H
