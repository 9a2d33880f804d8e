//===- Occupancy.cpp - How many blocks a multiprocessor holds -------------===//

#include "heddle/Resources/Occupancy.h"

#include "heddle/Resources/Registers.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;

llvm::StringRef heddle::toString(Resource resource) {
  constexpr llvm::StringLiteral names[] = {"threads", "registers",
                                           "shared memory", "blocks"};
  return names[static_cast<size_t>(resource)];
}

static int64_t limitByRegisters(const Chip &chip, int64_t warps,
                                int64_t registers) {
  if (registers == 0)
    return INT64_MAX;
  if (registers > chip.maxRegistersPerThread)
    return 0;
  // Each scheduler has its own part of the register file.
  int64_t perScheduler =
      chip.registersPerMultiprocessor / chip.warpsPerWarpgroup /
      (getAllocatedRegisters(chip, registers) * chip.warpSize);
  return perScheduler * chip.warpsPerWarpgroup / warps;
}

static int64_t limitBySharedMemory(const Chip &chip, int64_t bytes) {
  if (bytes > chip.sharedBytesPerBlock())
    return 0;
  int64_t taken = llvm::divideCeilSigned(bytes + chip.reservedSharedBytes,
                                         chip.sharedGranule) *
                  chip.sharedGranule;
  return taken ? chip.sharedBytesPerMultiprocessor / taken : INT64_MAX;
}

Occupancy heddle::getOccupancy(const Chip &chip, const BlockUsage &usage) {
  Occupancy occupancy{0, 0, chip.maxThreadsPerMultiprocessor / chip.warpSize,
                      Resource::Threads};
  if (usage.threads < 1 || usage.threads > chip.maxThreadsPerBlock)
    return occupancy;
  int64_t warps = llvm::divideCeilSigned(usage.threads, chip.warpSize);
  std::tie(occupancy.blocks, occupancy.limit) =
      std::min({std::pair{occupancy.maxWarps / warps, Resource::Threads},
                std::pair{limitByRegisters(chip, warps, usage.registers),
                          Resource::Registers},
                std::pair{limitBySharedMemory(chip, usage.sharedBytes),
                          Resource::SharedMemory},
                std::pair{chip.maxBlocksPerMultiprocessor, Resource::Blocks}});
  occupancy.activeWarps = occupancy.blocks * warps;
  return occupancy;
}

int64_t &heddle::getAmount(BlockUsage &usage, Resource resource) {
  if (resource == Resource::Threads)
    return usage.threads;
  return resource == Resource::Registers ? usage.registers : usage.sharedBytes;
}

int64_t heddle::getMaxAmount(const Chip &chip, Resource resource) {
  if (resource == Resource::Threads)
    return chip.maxThreadsPerBlock;
  return resource == Resource::Registers ? chip.maxRegistersPerThread
                                         : chip.sharedBytesPerBlock();
}

std::optional<Cliff> heddle::findCliff(const Chip &chip, BlockUsage usage,
                                       Resource resource, int64_t direction) {
  int64_t blocks = getOccupancy(chip, usage).blocks;
  int64_t &amount = getAmount(usage, resource);
  int64_t least = resource == Resource::SharedMemory ? 0 : 1;
  int64_t beyond = getMaxAmount(chip, resource) + 1;
  for (amount = std::min(amount, beyond) + direction;
       amount >= least && amount <= beyond; amount += direction)
    if (int64_t other = getOccupancy(chip, usage).blocks; other != blocks)
      return Cliff{resource, amount, other};
  return std::nullopt;
}

Waves heddle::getWaves(int64_t grid, int64_t blocksPerWave) {
  if (grid == 0 || blocksPerWave == 0)
    return {0, blocksPerWave, 0};
  int64_t count = llvm::divideCeilSigned(grid, blocksPerWave);
  return {count, blocksPerWave, grid - (count - 1) * blocksPerWave};
}
