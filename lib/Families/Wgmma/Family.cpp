//===- Family.cpp - The rules of wgmma ------------------------------------===//

#include "lib/Families/Families.h"

#include "heddle/Resources/Error.h"
#include "heddle/Schedule/CostModel.h"

#include <numeric>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;

namespace {

class Wgmma final : public InstructionFamily {
  Family getId() const override { return Family::Wgmma; }
  FamilyTraits getTraits() const override {
    return {"wgmma",          kWarpsPerWarpgroup, kWgmmaRows,
            kWgmmaColumnStep, kWgmmaMaxColumns,   /*hasProducer=*/true};
  }
  llvm::StringRef getInstructionName() const override { return "wgmma"; }
  Features getFeatures() const override {
    Features features{};
    features.clusters = features.teams = features.split = true;
    features.earlyStart = features.cacheHints = features.groups = true;
    features.stagedStores = features.lateStores = true;
    features.dispatch = features.lhsInRegisters = true;
    return features;
  }
  const FragmentLayout &getAccumulatorLayout() const override {
    return kTensorCoreLayout;
  }
  bool isAsynchronous() const override { return true; }

  bool isOn(const Chip &chip, Factors) const override {
    return chip.hasWarpgroupMma;
  }
  bool canMultiply(Factors factors) const override {
    return factors != Factors::F32 && factors != Factors::Fp8Fnuz &&
           factors != Factors::F64;
  }
  bool hasWidth(Factors factors, int64_t columns) const override {
    return factors != Factors::Int8 || columns <= 32 || columns % 16 == 0;
  }
  llvm::Error checkOperands(OperandTile lhs, OperandTile rhs,
                            int64_t columns) const override;
  llvm::Error checkShape(const GemmProblem &, const Schedule &) const override {
    return llvm::Error::success();
  }
  /// An instruction cannot start within a panel.
  int64_t getPanelSpan(const Schedule &schedule, bool isLhs) const override {
    return isLhs ? kWgmmaRows : schedule.tile.n / schedule.consumers.n;
  }
  RegisterDemand getDemand(const Chip &chip, int64_t warpgroups, Grid part,
                           int64_t accumulators,
                           int64_t epilogue) const override {
    int64_t inOneInstruction = kWgmmaRows * part.n / chip.warpgroupSize();
    return getMmaDemand(warpgroups, accumulators, inOneInstruction, epilogue);
  }

  Choices listChoices(const GemmProblem &problem) const override;
  double estimateCycles(const Chip &chip, const GemmProblem &problem,
                        const Schedule &schedule) const override;
};

} // namespace

llvm::Error Wgmma::checkOperands(OperandTile lhs, OperandTile rhs,
                                 int64_t columns) const {
  // One instruction reads its K from a single panel.
  for (const OperandTile &tile : {lhs, rhs})
    if (tile.isKContiguous && tile.swizzle < kWgmmaDepthBytes)
      return makeError(
          "expected a swizzle of at least {0} where K is contiguous",
          kWgmmaDepthBytes);
  int64_t partBytes = columns * rhs.elementBytes;
  if (!rhs.isKContiguous && partBytes % rhs.swizzle != 0)
    return makeError("expected the swizzle of the rhs to divide each "
                     "warpgroup's {0} bytes, found {1}",
                     partBytes, rhs.swizzle);
  return llvm::Error::success();
}

static llvm::SmallVector<int64_t> listWidths(const GemmProblem &problem) {
  // With N contiguous, other widths would only allow a narrow swizzle.
  if (!problem.rhsIsKContiguous)
    return {16, 32, 64, 128, 192, 256};
  llvm::SmallVector<int64_t> widths{8};
  // A store stays within one matrix, and narrow ones are slow.
  constexpr int64_t widestStore = 64;
  int64_t step =
      problem.columnRun ? std::gcd(problem.columnRun, widestStore) : 16;
  for (int64_t width = 16; width <= kWgmmaMaxColumns; width += 16)
    if (width % step == 0 || step % width == 0)
      widths.push_back(width);
  return widths;
}

Choices Wgmma::listChoices(const GemmProblem &problem) const {
  int64_t line = kMaxSwizzleBytes / problem.getOperandBytes();
  Choices choices{};
  choices.consumers = {{2, 1}, {1, 1}, {1, 2}, {3, 1}};
  if (problem.isQuantized())
    choices.consumers = {{2, 1}, {1, 1}, {3, 1}};
  choices.heights = {64, 128, 192};
  choices.widths = listWidths(problem);
  choices.depths = {line, 2 * line, 4 * line};
  // Each run along K is rounded up to whole steps. Runs as short as the
  // channels of a convolution may be, that would be most of the work.
  if (problem.outerK > 1 && problem.k > 0 && problem.k < 4 * line) {
    int64_t least = std::max(line / 4, int64_t(llvm::PowerOf2Ceil(problem.k)));
    llvm::erase_if(choices.depths,
                   [&](int64_t depth) { return depth > least; });
    if (choices.depths.empty())
      choices.depths = {least};
  }
  if (problem.scales) {
    for (int64_t &depth : choices.depths)
      depth = std::gcd(depth, problem.scales->depth);
    choices.depths.erase(llvm::unique(choices.depths), choices.depths.end());
    // Each run of columns has its own loads and products of scales.
    constexpr int64_t mostRuns = 3;
    int64_t lines = problem.scales->lines.n;
    llvm::erase_if(choices.widths, [&](int64_t width) {
      return lines > 1 &&
             countRuns(width, lines) > std::max(mostRuns, width / lines);
    });
  }
  choices.minBlocks = {1};
  // A deeper ring hides no more latency.
  choices.maxStages = 16;
  // Decoding for a few tokens is bound by the threads, which start only when
  // the first loads have landed. Those come later behind a deep ring, and
  // sooner in a block that fits beside the kernel before it.
  constexpr int64_t fewTokens = 32;
  if (problem.prologue && problem.n <= fewTokens) {
    choices.minBlocks = {1, 2};
    choices.maxStages = 4;
  }
  choices.minSharedWidth = 96;
  choices.triesSwap = true;
  return choices;
}

double Wgmma::estimateCycles(const Chip &chip, const GemmProblem &problem,
                             const Schedule &schedule) const {
  ScheduleModel model = getModel(chip, problem, schedule);
  int64_t tiles = problem.groups.empty()
                      ? 0
                      : countClusterTiles(orient(problem, schedule), schedule);
  if (!problem.isStacked)
    return heddle::estimateCycles(model, problem, tiles);
  // The real groups may fill the last wave to any degree.
  constexpr int64_t samples = 4;
  double sum = 0;
  for (int64_t sample = 0; sample < samples; ++sample)
    sum += heddle::estimateCycles(
        model, problem,
        tiles + std::min<int64_t>(model.residentClusters, tiles / 4) * sample /
                    samples);
  return sum / samples;
}

const InstructionFamily &heddle::getWgmmaFamily() {
  static const Wgmma family;
  return family;
}
