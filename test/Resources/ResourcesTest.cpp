//===- ResourcesTest.cpp - The arithmetic of resources --------------------===//

#include "heddle/Resources/Registers.h"
#include "heddle/Resources/SharedMemory.h"
#include "heddle/Runtime/Region.h"
#include "test/Expect.h"

#include <set>

using namespace heddle;

/// The expected counts are those that ptxas 13.0 reports.
static void testEntryRegisters(const Chip &chip) {
  EXPECT_EQ(getEntryRegisters(chip, {384, 1, {}}), 168);
  EXPECT_EQ(getEntryRegisters(chip, {384, 2, {}}), 80);
  EXPECT_EQ(getEntryRegisters(chip, {640, 1, {}}), 96);
  EXPECT_EQ(getEntryRegisters(chip, {288, 1, {}}), 168);
  EXPECT_EQ(getEntryRegisters(chip, {384, 1, 122}), 122);
  EXPECT_EQ(getEntryRegisters(chip, {256, 1, {}}), 255);
  EXPECT_EQ(getEntryRegisters(chip, {256, 1, {}}, 232), 232);
}

static void testSharedMemoryLimit(Chip chip) {
  RingDemand ring{10, getTileBytes(64, 64, 2) + getTileBytes(64, 104, 2)};
  SharedMemoryPlan plan = llvm::cantFail(planSharedMemory(chip, ring, 8, 1));
  EXPECT_EQ(plan.totalBytes, 232448);
  EXPECT_EQ(plan.totalBytes, chip.sharedBytesPerBlock());

  --chip.sharedBytesPerMultiprocessor;
  EXPECT_EQ(
      toString(planSharedMemory(chip, ring, 8, 1).takeError()),
      "the kernel needs 232448 bytes of shared memory (215040 for stages, "
      "16384 for staging results, 1024 for barriers), and a block can "
      "have 232447; use fewer stages or a smaller tile");
}

static std::set<int64_t> listBytes(const MemoryRegion &region) {
  std::set<int64_t> bytes;
  for (int64_t line = 0; line < region.lines; ++line)
    for (int64_t byte = 0; byte < region.lineBytes; ++byte)
      bytes.insert(region.start + line * region.pitch + byte);
  return bytes;
}

/// Against the bytes themselves: never a miss, and exact for one pitch.
static void testOverlap() {
  std::vector<MemoryRegion> regions;
  for (int64_t start = 0; start < 12; ++start)
    for (int64_t lines : {1, 2, 3})
      for (int64_t pitch : {5, 6})
        for (int64_t lineBytes = 1; lineBytes <= pitch; ++lineBytes)
          regions.push_back({start, lines, pitch, lineBytes});
  for (const MemoryRegion &a : regions)
    for (const MemoryRegion &b : regions) {
      std::set<int64_t> bytes = listBytes(a);
      bool shared = llvm::any_of(
          listBytes(b), [&](int64_t byte) { return bytes.count(byte); });
      if (shared || a.pitch == b.pitch)
        EXPECT_EQ(mayOverlap(a, b), shared);
    }
}

int main() {
  const Chip &chip = llvm::cantFail(lookupChip("sm_90a"));
  testEntryRegisters(chip);
  testSharedMemoryLimit(chip);
  testOverlap();
  return 0;
}
