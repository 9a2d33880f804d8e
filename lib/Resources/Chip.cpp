//===- Chip.cpp - Target descriptions -------------------------------------===//

#include "heddle/Resources/Chip.h"

#include "heddle/Resources/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <vector>

using namespace heddle;

static Chip makeChip(llvm::StringRef name, int64_t capability,
                     int64_t ptxVersion, int64_t threads, int64_t blocks,
                     int64_t sharedKiB) {
  Chip chip;
  chip.name = name;
  chip.capability = capability;
  chip.ptxVersion = ptxVersion;
  chip.maxThreadsPerMultiprocessor = threads;
  chip.maxBlocksPerMultiprocessor = blocks;
  chip.sharedBytesPerMultiprocessor = sharedKiB * 1024;
  return chip;
}

/// The `a` variant of `chip`.
static Chip makeArchSpecific(Chip chip, llvm::StringRef name) {
  chip.name = name;
  chip.archSpecific = true;
  chip.hasRegisterReallocation = true;
  return chip;
}

static std::vector<Chip> makeChips() {
  Chip sm75 = makeChip("sm_75", 75, 87, 1024, 16, 64);
  sm75.reservedSharedBytes = 0;
  Chip sm80 = makeChip("sm_80", 80, 87, 2048, 32, 164);
  Chip sm86 = makeChip("sm_86", 86, 87, 1536, 16, 100);
  Chip sm89 = makeChip("sm_89", 89, 87, 1536, 24, 100);

  Chip sm90 = makeChip("sm_90", 90, 87, 2048, 32, 228);
  sm90.maxClusterSize = 8;
  sm90.throughput = {132, 2048, 48, 1700};
  Chip sm90a = makeArchSpecific(sm90, "sm_90a");
  sm90a.hasWarpgroupMma = true;

  Chip sm100 = makeChip("sm_100", 100, 87, 2048, 32, 228);
  sm100.maxClusterSize = 8;
  Chip sm120 = makeChip("sm_120", 120, 87, 1536, 24, 100);
  sm120.maxClusterSize = 8;

  return {sm75,  sm80,
          sm86,  sm89,
          sm90,  sm90a,
          sm100, makeArchSpecific(sm100, "sm_100a"),
          sm120, makeArchSpecific(sm120, "sm_120a")};
}

llvm::ArrayRef<Chip> heddle::getKnownChips() {
  static const std::vector<Chip> chips = makeChips();
  return chips;
}

llvm::Expected<const Chip &> heddle::lookupChip(llvm::StringRef name) {
  for (const Chip &chip : getKnownChips())
    if (chip.name == name)
      return chip;
  auto names = llvm::map_range(getKnownChips(),
                               [](const Chip &chip) { return chip.name; });
  return makeError("unknown chip '{0}'; the known chips are {1}", name,
                   llvm::join(names, ", "));
}
