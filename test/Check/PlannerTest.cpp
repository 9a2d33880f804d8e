//===- PlannerTest.cpp - The planner against the checker ------------------===//
//
// Every split that the planner makes is sound. Once its pool is used up, eight
// more registers for any one warpgroup make it hang.
//
//===----------------------------------------------------------------------===//

#include "heddle/Check/Check.h"
#include "heddle/Resources/Registers.h"
#include "test/Expect.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

using namespace heddle;

static KernelReport check(llvm::ArrayRef<int64_t> counts, int64_t entry,
                          int64_t minBlocks) {
  // maxnreg keeps the pool the same when the largest count grows.
  std::string ptx = llvm::formatv(
      ".version 8.7 .target sm_90a .entry k() .reqntid {0} .minnctapersm {1} "
      ".maxnreg {2} {{ .reg .b32 r; .reg .pred p; mov.u32 r, %tid.x; "
      "div.u32 r, r, 128;\n",
      counts.size() * 128, minBlocks, entry);
  for (auto [warpgroup, count] : llvm::enumerate(counts))
    ptx += llvm::formatv(
        "setp.eq.u32 p, r, {0}; @p setmaxnreg.{1}.sync.aligned.u32 {2};\n",
        warpgroup, count < entry ? "dec" : "inc", count);
  return llvm::cantFail(checkPtx(ptx + "}", "split.ptx", {})).front();
}

int main() {
  const Chip &chip = llvm::cantFail(lookupChip("sm_90a"));
  // NOLINTNEXTLINE(bugprone-random-generator-seed): failures must repeat.
  std::mt19937 random(3);
  auto between = [&](int64_t low, int64_t high) {
    return low + int64_t(random() % (high - low + 1));
  };
  int planned = 0;
  int overdrawn = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    llvm::SmallVector<RegisterDemand> demands{getCopyDemand(between(1, 2))};
    for (int64_t roles = between(1, 2); roles > 0; --roles) {
      int64_t sums = 4 * between(1, 52);
      demands.push_back(getMmaDemand(between(1, 3), sums,
                                     std::min<int64_t>(sums, 128),
                                     16 * between(0, 1)));
    }
    if (between(0, 3) == 0)
      demands[between(0, 1)].pinned = 8 * between(3, 32);
    int64_t minBlocks = between(0, 2) ? 1 : between(2, 3);
    std::optional<RegisterPlan> plan =
        llvm::expectedToOptional(planRegisters(chip, demands, minBlocks));
    if (!plan)
      continue;

    llvm::SmallVector<int64_t> counts;
    for (auto [demand, count] : llvm::zip_equal(demands, plan->counts))
      counts.append(demand.warpgroups, count);
    KernelReport report = check(counts, plan->entry, minBlocks);
    EXPECT_EQ(toString(report.verdict), "ok");
    EXPECT_EQ(report.budget->getPool(), plan->pool);
    ++planned;

    // Hand out the spare registers and eight more, wherever there is room.
    int64_t extra = plan->pool - plan->used + 8;
    for (int tries = 0; extra > 0 && tries < 1000; ++tries)
      if (int64_t &count = counts[between(0, int64_t(counts.size()) - 1)];
          count < kMaxReallocatedRegisters) {
        count += 8;
        extra -= 8;
      }
    if (extra > 0)
      continue;
    report = check(counts, plan->entry, minBlocks);
    EXPECT_EQ(toString(report.verdict), "error");
    EXPECT_EQ(report.budget->getSpare(), -8);
    ++overdrawn;
  }
  llvm::outs() << planned << " splits pass, " << overdrawn
               << " overdrawn ones fail\n";
  return 0;
}
