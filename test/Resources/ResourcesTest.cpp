//===- ResourcesTest.cpp - The arithmetic of resources --------------------===//

#include "heddle/Resources/Registers.h"
#include "heddle/Resources/SharedMemory.h"
#include "heddle/Runtime/Array.h"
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

/// An array of two dimensions, as the numbers of an ArrayNumbers.
using Numbers = std::array<int64_t, 7>;

static std::set<int64_t> listBytes(const Numbers &numbers) {
  ArrayNumbers array(numbers.data());
  std::set<int64_t> bytes;
  for (int64_t row = 0; row < array.size(0); ++row)
    for (int64_t column = 0; column < array.size(1); ++column)
      for (int64_t byte = 0; byte < array.elementBytes(); ++byte)
        bytes.insert(array.first() + row * array.stride(0) +
                     column * array.stride(1) + byte);
  return bytes;
}

/// Against the bytes themselves, also for interleaved and reversed arrays.
static void testOverlap() {
  std::vector<Numbers> arrays;
  for (int64_t first : {0, 1, 2, 5, 9})
    for (int64_t rows : {0, 1, 3})
      for (int64_t pitch : {-6, 0, 5, 6})
        for (int64_t columns : {1, 2, 3})
          for (int64_t bytes : {1, 2})
            for (int64_t step : {1, 2})
              arrays.push_back(
                  {first, bytes, 2, rows, pitch, columns, step * bytes});
  for (const Numbers &a : arrays) {
    std::set<int64_t> bytes = listBytes(a);
    for (const Numbers &b : arrays) {
      bool shared = llvm::any_of(
          listBytes(b), [&](int64_t byte) { return bytes.count(byte); });
      EXPECT_EQ(mayOverlap(ArrayNumbers(a.data()), ArrayNumbers(b.data())),
                shared);
    }
  }
}

int main() {
  const Chip &chip = llvm::cantFail(lookupChip("sm_90a"));
  testEntryRegisters(chip);
  testSharedMemoryLimit(chip);
  testOverlap();
  return 0;
}
