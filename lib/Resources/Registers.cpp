//===- Registers.cpp - The register pool of a block -----------------------===//

#include "heddle/Resources/Registers.h"

#include "heddle/Resources/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;
using llvm::ArrayRef;

int64_t heddle::getEntryRegisters(const Chip &chip, const LaunchBounds &bounds,
                                  std::optional<int64_t> largestIncrease) {
  int64_t entry = chip.maxRegistersPerThread;
  if (bounds.threads) {
    // Each of the four schedulers has its own quarter of the register file.
    int64_t warps = llvm::divideCeilSigned(*bounds.threads, chip.warpSize) *
                    bounds.minBlocks.value_or(1);
    int64_t threads =
        llvm::alignTo(warps, chip.warpsPerWarpgroup) * chip.warpSize;
    int64_t share = chip.registersPerMultiprocessor / threads;
    entry = std::min(entry, share - share % chip.registerGranule);
  }
  entry = std::min(entry, bounds.maxRegisters.value_or(entry));
  return std::min(entry, largestIncrease.value_or(entry));
}

int64_t heddle::getAllocatedRegisters(const Chip &chip, int64_t registers) {
  return llvm::divideCeilSigned(registers, chip.registerGranule) *
         chip.registerGranule;
}

bool heddle::isValidRegisterCount(const Chip &chip, int64_t registers) {
  return registers >= kMinReallocatedRegisters &&
         registers <= kMaxReallocatedRegisters &&
         registers % chip.registerGranule == 0;
}

int64_t heddle::getEntryRegistersForMma(int64_t accumulators) {
  return accumulators + 26;
}

RegisterDemand heddle::getCopyDemand(int64_t warpgroups, int64_t rank) {
  RegisterDemand demand;
  demand.warpgroups = warpgroups;
  // Each further dimension has a coordinate, and a division to find it.
  constexpr int64_t perDimension = 8;
  demand.needed += perDimension * std::min<int64_t>(rank - 2, 6);
  demand.useful = std::max<int64_t>(demand.needed, 40);
  return demand;
}

RegisterDemand heddle::getMmaDemand(int64_t warpgroups, int64_t accumulators,
                                    int64_t widestMma, int64_t epilogue) {
  // Loop state, addresses and one piece of the epilogue.
  constexpr int64_t overhead = 32;

  RegisterDemand demand;
  demand.warpgroups = warpgroups;
  demand.minimum = getEntryRegistersForMma(accumulators);
  demand.needed = accumulators + overhead + epilogue;
  demand.atEntry = widestMma ? getEntryRegistersForMma(widestMma) : 0;
  return demand;
}

RegisterDemand heddle::getWarpMmaDemand(int64_t warpgroups,
                                        int64_t accumulators, int64_t operands,
                                        int64_t epilogue) {
  // Addresses in both memories, and loop state. The epilogue has the operands'
  // registers to itself.
  constexpr int64_t overhead = 28;

  RegisterDemand demand;
  demand.warpgroups = warpgroups;
  demand.needed =
      accumulators + overhead + std::max(operands, epilogue * 3 / 2);
  return demand;
}

RegisterDemand heddle::getCodeDemand(int64_t warpgroups, int64_t live,
                                     int64_t widestMma) {
  // Temporaries, and what the assembler keeps for itself.
  constexpr int64_t overhead = 16;
  RegisterDemand demand = getCopyDemand(warpgroups);
  demand.atEntry = widestMma ? getEntryRegistersForMma(widestMma) : 0;
  demand.needed = demand.minimum =
      std::max({demand.minimum, demand.atEntry, live + overhead});
  if (demand.needed > demand.useful || widestMma)
    demand.useful = kMaxReallocatedRegisters;
  return demand;
}

/// Spells out a split as "40 + 232 + 232".
static std::string formatSum(ArrayRef<RegisterDemand> demands,
                             ArrayRef<int64_t> counts) {
  llvm::SmallVector<std::string> terms;
  for (auto [demand, count] : llvm::zip_equal(demands, counts))
    terms.append(demand.warpgroups, std::to_string(count));
  return llvm::join(terms, " + ");
}

/// The least count that `demand` can live with.
static llvm::Expected<int64_t> getLeastCount(const Chip &chip,
                                             const RegisterDemand &demand) {
  int64_t least = getAllocatedRegisters(chip, demand.minimum);
  if (least > kMaxReallocatedRegisters)
    return makeError("a thread needs at least {0} registers, and can have {1}",
                     least, kMaxReallocatedRegisters);
  if (!demand.pinned)
    return least;
  if (!isValidRegisterCount(chip, *demand.pinned))
    return makeError("a register count must be a multiple of {0} from {1} to "
                     "{2}, found {3}",
                     chip.registerGranule, kMinReallocatedRegisters,
                     kMaxReallocatedRegisters, *demand.pinned);
  if (*demand.pinned < least)
    return makeError("{0} registers cannot hold the accumulators; give that "
                     "role at least {1}",
                     *demand.pinned, least);
  return *demand.pinned;
}

/// Raises the unpinned counts in turn, a granule at a time, until each is at
/// its `goal` or the pool is empty.
static void
raiseCounts(const Chip &chip, ArrayRef<RegisterDemand> demands,
            llvm::function_ref<int64_t(const RegisterDemand &)> goal,
            RegisterPlan &plan) {
  for (bool raised = true; raised;) {
    raised = false;
    for (auto [demand, count] : llvm::zip_equal(demands, plan.counts)) {
      int64_t cost = demand.warpgroups * chip.registerGranule;
      if (demand.pinned || plan.used + cost > plan.pool ||
          count >= std::min(goal(demand), kMaxReallocatedRegisters))
        continue;
      count += chip.registerGranule;
      plan.used += cost;
      raised = true;
    }
  }
}

static llvm::Error checkThreads(const Chip &chip, int64_t warpgroups,
                                int64_t minBlocks) {
  int64_t threads = warpgroups * chip.warpgroupSize();
  if (threads > chip.maxThreadsPerBlock)
    return makeError("{0} warpgroups are {1} threads, and a block can have {2}",
                     warpgroups, threads, chip.maxThreadsPerBlock);
  if (minBlocks > chip.maxThreadsPerMultiprocessor / threads)
    return makeError("{0} blocks of {1} threads exceed the {2} threads of a "
                     "multiprocessor",
                     minBlocks, threads, chip.maxThreadsPerMultiprocessor);

  return llvm::Error::success();
}

llvm::Expected<RegisterPlan>
heddle::planRegisters(const Chip &chip, ArrayRef<RegisterDemand> demands,
                      int64_t minBlocks, std::optional<int64_t> maxRegisters) {
  RegisterPlan plan;
  int64_t warpgroups = 0;
  int64_t atEntry = 0;
  for (const RegisterDemand &demand : demands) {
    llvm::Expected<int64_t> least = getLeastCount(chip, demand);
    if (!least)
      return least.takeError();
    plan.counts.push_back(*least);
    plan.used += *least * demand.warpgroups;
    warpgroups += demand.warpgroups;
    atEntry = std::max(atEntry, demand.atEntry);
  }

  if (llvm::Error error = checkThreads(chip, warpgroups, minBlocks))
    return error;
  int64_t threads = warpgroups * chip.warpgroupSize();
  LaunchBounds bounds{threads, minBlocks, maxRegisters};
  plan.entry = getAllocatedRegisters(chip, getEntryRegisters(chip, bounds));
  plan.pool = plan.entry * warpgroups;
  if (plan.used > plan.pool)
    return makeError("the warpgroups ask for {0} = {1} registers per thread, "
                     "and under launch bounds ({2}, {3}) the block owns {4} x "
                     "{5} = {6}",
                     formatSum(demands, plan.counts), plan.used, threads,
                     minBlocks, warpgroups, plan.entry, plan.pool);

  raiseCounts(chip, demands, [](auto &demand) { return demand.needed; }, plan);
  raiseCounts(chip, demands, [](auto &demand) { return demand.useful; }, plan);
  for (auto [demand, count] : llvm::zip_equal(demands, plan.counts))
    plan.spills |= count < demand.needed;

  // The assembler launches with no more than the largest count.
  plan.entry = std::min(plan.entry, *llvm::max_element(plan.counts));
  plan.pool = plan.entry * warpgroups;
  if (atEntry > plan.entry)
    return makeError(
        "the widest MMA needs {0} registers at kernel entry, and "
        "this split under launch bounds ({1}, {2}) starts with {3}",
        atEntry, threads, minBlocks, plan.entry);
  return plan;
}

llvm::Expected<RegisterPlan>
heddle::planFixedRegisters(const Chip &chip, ArrayRef<RegisterDemand> demands,
                           int64_t minBlocks) {
  int64_t warpgroups = 0;
  for (const RegisterDemand &demand : demands)
    warpgroups += demand.warpgroups;
  if (llvm::Error error = checkThreads(chip, warpgroups, minBlocks))
    return error;
  int64_t threads = warpgroups * chip.warpgroupSize();
  RegisterPlan plan;
  plan.entry = getEntryRegisters(chip, {threads, minBlocks, std::nullopt});
  plan.pool = plan.used = plan.entry * warpgroups;
  for (const RegisterDemand &demand : demands) {
    if (demand.minimum > plan.entry)
      return makeError(
          "without setmaxnreg, launch bounds ({0}, {1}) leave a thread {2} "
          "registers, and it needs at least {3}",
          threads, minBlocks, plan.entry, demand.minimum);
    plan.counts.push_back(plan.entry);
    plan.spills |= plan.entry < demand.needed;
  }
  return plan;
}
