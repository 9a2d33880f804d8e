//===- Registers.h - The register pool of a block ---------------*- C++ -*-===//
//
// A block owns the registers it was launched with and no more. Warpgroups can
// trade them, and one that asks for more than the others gave up waits forever.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RESOURCES_REGISTERS_H
#define HEDDLE_RESOURCES_REGISTERS_H

#include "heddle/Resources/Chip.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace heddle {

/// The range of a warpgroup's register count.
constexpr int64_t kMinReallocatedRegisters = 24;
constexpr int64_t kMaxReallocatedRegisters = 256;

/// What a kernel declares about its launches.
struct LaunchBounds {
  std::optional<int64_t> threads;
  std::optional<int64_t> minBlocks;
  std::optional<int64_t> maxRegisters;
};

/// The registers per thread at kernel entry, as the assembler reports them.
int64_t getEntryRegisters(const Chip &chip, const LaunchBounds &bounds,
                          std::optional<int64_t> largestIncrease = {});

/// What the hardware sets aside for a thread that uses `registers`.
int64_t getAllocatedRegisters(const Chip &chip, int64_t registers);

/// Whether a warpgroup can set its count to `registers`.
bool isValidRegisterCount(const Chip &chip, int64_t registers);

/// The smallest entry count with which the assembler accepts a warpgroup MMA
/// that holds `accumulators` registers.
int64_t getEntryRegistersForMma(int64_t accumulators);

/// What each thread of some warpgroups with one job needs.
struct RegisterDemand {
  int64_t warpgroups = 1;
  /// Below this the code cannot be compiled.
  int64_t minimum = kMinReallocatedRegisters;
  /// Below this the code is expected to spill.
  int64_t needed = kMinReallocatedRegisters;
  /// More than this is of no use.
  int64_t useful = kMaxReallocatedRegisters;
  /// What one instruction needs. That has to fit the entry count.
  int64_t atEntry = 0;
  /// The user's choice, which the planner checks and keeps.
  std::optional<int64_t> pinned;
};

/// The demand of a role that only issues bulk copies, from arrays of `rank`.
RegisterDemand getCopyDemand(int64_t warpgroups, int64_t rank = 2);

/// The demand of a role that holds `accumulators` registers per thread, at
/// most `widestMma` of them in one instruction, and whose `epilogue` needs so
/// many more than a plain store.
RegisterDemand getMmaDemand(int64_t warpgroups, int64_t accumulators,
                            int64_t widestMma, int64_t epilogue);

/// The same for a role that loads its own tiles, and keeps `operands` registers
/// of them. It can always be compiled, if only by spilling.
RegisterDemand getWarpMmaDemand(int64_t warpgroups, int64_t accumulators,
                                int64_t operands, int64_t epilogue);

/// The demand of arbitrary code that keeps `live` registers at once.
RegisterDemand getCodeDemand(int64_t warpgroups, int64_t live,
                             int64_t widestMma);

struct RegisterPlan {
  /// Registers per thread at kernel entry, rounded up as they are allocated.
  int64_t entry = 0;
  /// The entry count times the warpgroups, and the part that is handed out.
  int64_t pool = 0;
  int64_t used = 0;
  /// One count for each demand.
  llvm::SmallVector<int64_t> counts;
  /// Whether some role gets less than it needs.
  bool spills = false;
};

/// Divides the block's pool among `demands`, or says why no division works.
llvm::Expected<RegisterPlan>
planRegisters(const Chip &chip, llvm::ArrayRef<RegisterDemand> demands,
              int64_t minBlocks, std::optional<int64_t> maxRegisters = {});

/// The same for a kernel without setmaxnreg, where all keep the entry count.
llvm::Expected<RegisterPlan>
planFixedRegisters(const Chip &chip, llvm::ArrayRef<RegisterDemand> demands,
                   int64_t minBlocks);

} // namespace heddle

#endif // HEDDLE_RESOURCES_REGISTERS_H
