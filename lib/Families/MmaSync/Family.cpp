//===- Family.cpp - The rules of mma.sync ---------------------------------===//

#include "lib/Families/Families.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;

/// 32 bytes of K for a warp's whole part, and the address of each load.
static int64_t countFragmentRegisters(Grid part) {
  return (part.m + part.n) * 5 / 16;
}

namespace {

class MmaSync final : public WarpFamily {
  Family getId() const override { return Family::MmaSync; }
  FamilyTraits getTraits() const override {
    return makeTraits("mma_sync", {16, 16});
  }
  llvm::StringRef getInstructionName() const override { return "mma.sync"; }
  Features getFeatures() const override {
    Features features{};
    features.lhsInRegisters = true;
    return features;
  }
  const FragmentLayout &getAccumulatorLayout() const override {
    return kTensorCoreLayout;
  }

  /// Where `mma_tma` keeps fp8 narrow, a pin may choose this family instead.
  bool isOn(const Chip &chip, Factors factors) const override {
    return factors == Factors::Fp8 ? chip.hasBulkCopies : chip.hasMmaSync;
  }
  bool canMultiply(Factors factors) const override {
    return factors == Factors::Half || factors == Factors::Int8 ||
           factors == Factors::Fp8;
  }

  int64_t countOperandRegisters(Grid part) const override {
    return countFragmentRegisters(part);
  }

  Choices listChoices(const GemmProblem &problem) const override {
    int64_t line = kMaxSwizzleBytes / problem.getOperandBytes();
    Choices choices = getUsualChoices();
    choices.heights = {16, 32, 64};
    choices.depths = {line / 2, line};
    choices.minBlocks = {1, 2, 3};
    choices.maxStages = 4;
    return choices;
  }

  Speed getSpeed(const Chip &chip, const GemmProblem &, double,
                 double) const override {
    return {chip.throughput.syncFmaPerCycle, /*rhsReads=*/1,
            /*exposedLoads=*/0.2, /*stalls=*/1};
  }
};

/// With a TMA producer, a consumer is a warpgroup, whose warps lie as those of
/// wgmma do. So it has the same splits, groups, prologues and attention.
class MmaTma final : public WarpFamily {
  Family getId() const override { return Family::MmaTma; }
  FamilyTraits getTraits() const override {
    return {"mma_tma",          kWarpsPerWarpgroup,
            /*rowStep=*/64,     /*columnStep=*/16,
            /*maxColumns=*/256, /*hasProducer=*/true};
  }
  llvm::StringRef getInstructionName() const override { return "mma.sync"; }
  Features getFeatures() const override {
    Features features{};
    features.split = features.earlyStart = features.cacheHints = true;
    features.groups = features.stagedStores = features.lhsInRegisters = true;
    return features;
  }
  const FragmentLayout &getAccumulatorLayout() const override {
    return kTensorCoreLayout;
  }

  bool isOn(const Chip &chip, Factors) const override {
    return chip.hasBulkCopies;
  }
  bool canMultiply(Factors factors) const override {
    return getWgmmaFamily().canMultiply(factors);
  }

  int64_t countOperandRegisters(Grid part) const override {
    return countFragmentRegisters({part.m / kWarpsPerWarpgroup, part.n});
  }

  Choices listChoices(const GemmProblem &problem) const override;

  Speed getSpeed(const Chip &chip, const GemmProblem &problem, double warps,
                 double) const override {
    // A warp waits for its operands, and only another can hide that.
    return {chip.throughput.syncFmaPerCycle * 2 /
                double(problem.getOperandBytes()),
            /*rhsReads=*/1, /*exposedLoads=*/0.1, /*stalls=*/1 + 1 / warps};
  }
};

} // namespace

Choices MmaTma::listChoices(const GemmProblem &problem) const {
  Choices choices = getWgmmaFamily().listChoices(problem);
  choices.heights = {64, 128, 256};
  // A warp holds the operands of all its columns.
  llvm::erase_if(choices.widths, [](int64_t width) {
    return width < 16 || width > 128 || !llvm::isPowerOf2_64(width);
  });
  // With 99 KB, whole lines would leave a large tile only two stages.
  int64_t line = kMaxSwizzleBytes / problem.getOperandBytes();
  if (choices.depths.front() == line)
    choices.depths.push_back(line / 2);
  choices.minBlocks = {1};
  choices.maxStages = 8;
  choices.minSharedWidth = 32;
  if (!problem.isQuantized() && problem.groups.empty())
    choices.ofPinnedShapes =
        problem.factors == Factors::Tf32 ? Family::Fma : Family::MmaSync;
  return choices;
}

const WarpFamily &heddle::getMmaSyncFamily() {
  static const MmaSync family;
  return family;
}

const WarpFamily &heddle::getMmaTmaFamily() {
  static const MmaTma family;
  return family;
}
