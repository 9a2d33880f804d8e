//===- heddle-fit.cpp - Fits the cost model to timings --------------------===//

#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/Dialect/Utils/Options.h"
#include "heddle/Schedule/CostModel.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cmath>

using namespace heddle;
using namespace llvm;
using estimate::Constants;

static cl::OptionCategory category("heddle-fit options");
static cl::opt<std::string> input(cl::Positional, cl::desc("<timings>"),
                                  cl::Required, cl::cat(category));
static cl::opt<double>
    inertia("inertia",
            cl::desc("The weight of the present constants (default: 0.005)"),
            cl::init(0.005), cl::cat(category));
static cl::opt<unsigned>
    rounds("rounds",
           cl::desc("How often each constant is varied (default: 80)"),
           cl::init(80), cl::cat(category));
static const ExitOnError check("heddle-fit: error: ");

constexpr std::pair<const char *, double Constants::*> kConstants[] = {
#define HEDDLE_CONSTANT(name, value) {#name, &Constants::name},
#include "heddle/Model/Constants.def"
};

namespace {

struct StoredGemm {
  std::string source;
  std::map<std::string, double> microseconds;
};

// LLVM finds these two only in the namespace of their types.
// NOLINTNEXTLINE(llvm-prefer-static-over-anonymous-namespace)
bool fromJSON(const json::Value &value, StoredGemm &gemm, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("source", gemm.source) &&
         fields.map("microseconds", gemm.microseconds);
}

struct StoredTimings {
  int version = 0;
  std::string chip;
  std::vector<StoredGemm> gemms;
};

// NOLINTNEXTLINE(llvm-prefer-static-over-anonymous-namespace)
bool fromJSON(const json::Value &value, StoredTimings &file, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("version", file.version) &&
         fields.map("chip", file.chip) && fields.map("gemms", file.gemms);
}

/// One GEMM, and the time of each of its schedules.
struct TimedGemm {
  GemmSizes sizes;
  std::vector<std::pair<ScheduleModel, double>> runs;
};

/// Means over the GEMMs. Errors are those of the logarithms, and squared.
struct Quality {
  /// The cycles in a microsecond that fit best.
  double clock = 0;
  /// What all schedules of a GEMM have in common, and the rest. Only the rest
  /// can mislead a choice.
  double common = 0;
  double own = 0;
  /// How much slower than the best the model's choice is, and the same if close
  /// rivals are chosen at times, which changes smoothly with the constants.
  double regret = 0;
  double smoothRegret = 0;
};

} // namespace

static Expected<TimedGemm> readGemm(mlir::MLIRContext &context,
                                    const Chip &chip,
                                    const StoredGemm &stored) {
  auto module =
      mlir::parseSourceString<mlir::ModuleOp>(stored.source, &context);
  GemmLike gemm;
  if (module)
    module->walk([&](GemmLike found) { gemm = found; });
  if (!gemm || stored.microseconds.empty())
    return createStringError("expected a 'heddle.gemm' and its times");
  GemmProblem problem = gemm.getProblem();
  TimedGemm timed{problem, {}};
  for (const auto &[text, microseconds] : stored.microseconds) {
    ScheduleAttr pins = parseScheduleOption(gemm.getLoc(), text);
    if (!pins || microseconds <= 0)
      return createStringError("expected a schedule and a positive time");
    Expected<Selection> selection =
        selectSchedule(gemm, chip, pins.getPins(), /*spillReady=*/false);
    if (!selection)
      return selection.takeError();
    const Schedule &schedule = selection->ranked.front().schedule;
    if (!getFamily(schedule.family).getFeatures().dispatch)
      return createStringError("the constants do not describe " + text);
    timed.runs.emplace_back(getModel(chip, problem, schedule), microseconds);
  }
  return timed;
}

static Expected<std::vector<TimedGemm>> readTimings(StringRef text) {
  Expected<StoredTimings> file = json::parse<StoredTimings>(text);
  if (!file)
    return file.takeError();
  if (file->version != 1 || file->gemms.empty())
    return createStringError("expected version 1, and one or more GEMMs");
  Expected<const Chip &> chip = lookupChip(file->chip);
  if (!chip)
    return chip.takeError();
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<HeddleDialect, mlir::arith::ArithDialect,
                      mlir::func::FuncDialect, mlir::math::MathDialect>();
  std::vector<TimedGemm> gemms;
  for (const StoredGemm &stored : file->gemms)
    if (Error error =
            readGemm(context, *chip, stored).moveInto(gemms.emplace_back()))
      return error;
  return gemms;
}

/// Fast schedules count most. `clock` gets the logarithm, and `common` nothing.
static Quality judge(const TimedGemm &gemm, const Constants &constants) {
  SmallVector<double, 32> estimates;
  std::pair<double, double> choice{INFINITY, 0};
  double best = INFINITY;
  for (const auto &[model, microseconds] : gemm.runs) {
    estimates.push_back(
        estimateCycles(model, gemm.sizes, /*tiles=*/0, constants));
    choice = std::min(choice, {estimates.back(), microseconds});
    best = std::min(best, microseconds);
  }
  constexpr double sharpness = 64;
  Quality quality;
  double weights = 0;
  double chances = 0;
  for (auto [cycles, run] : zip_equal(estimates, gemm.runs)) {
    double slowness = run.second / best;
    double weight = 1 / (slowness * slowness);
    double error = std::log(cycles / run.second);
    double chance = std::pow(choice.first / cycles, sharpness);
    weights += weight;
    chances += chance;
    quality.clock += weight * error;
    quality.own += weight * error * error;
    quality.smoothRegret += chance * (slowness - 1);
  }
  quality.clock /= weights;
  quality.own =
      std::max(quality.own / weights - quality.clock * quality.clock, 0.0);
  quality.regret = choice.second / best - 1;
  quality.smoothRegret /= chances;
  return quality;
}

static Quality judge(ArrayRef<TimedGemm> gemms, const Constants &constants) {
  Quality mean;
  double share = 1 / double(gemms.size());
  for (const TimedGemm &gemm : gemms) {
    Quality quality = judge(gemm, constants);
    mean.clock += share * quality.clock;
    mean.common += share * quality.clock * quality.clock;
    mean.own += share * quality.own;
    mean.regret += share * quality.regret;
    mean.smoothRegret += share * quality.smoothRegret;
  }
  mean.common = std::max(mean.common - mean.clock * mean.clock, 0.0);
  mean.clock = std::exp(mean.clock);
  return mean;
}

/// Scales one constant at a time, in ever smaller steps. What the timings say
/// little about stays near its present value.
static Constants fit(ArrayRef<TimedGemm> gemms) {
  constexpr double commonWeight = 0.2;
  constexpr double regretWeight = 0.1;
  auto getLoss = [&](const Constants &constants) {
    Quality quality = judge(gemms, constants);
    double loss =
        double(gemms.size()) * (quality.own + commonWeight * quality.common +
                                regretWeight * quality.smoothRegret);
    for (auto [name, member] : kConstants)
      loss += inertia *
              std::pow(std::log(constants.*member / Constants().*member), 2);
    return loss;
  };
  constexpr double firstStep = 0.4;
  constexpr double shrinking = 0.02;
  Constants best;
  double least = getLoss(best);
  for (unsigned round = 0; round < rounds; ++round) {
    double step = 1 + firstStep * std::pow(shrinking, double(round) / rounds);
    for (auto [name, member] : kConstants)
      for (double factor : {step, 1 / step}) {
        Constants trial = best;
        trial.*member *= factor;
        if (double loss = getLoss(trial); loss < least) {
          least = loss;
          best = trial;
        }
      }
  }
  return best;
}

static void print(StringRef label, const Quality &quality) {
  outs() << formatv("// {0}: {1:P1} off at {2:F0} MHz; the choice is {3:P1} "
                    "slower than the best\n",
                    label, std::sqrt(quality.common + quality.own),
                    quality.clock, quality.regret);
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Fits heddle/Model/Constants.def to a file of bench.timings\n");
  auto file = MemoryBuffer::getFileOrSTDIN(input);
  if (!file)
    check(createFileError(input, file.getError()));
  std::vector<TimedGemm> gemms = check(readTimings((*file)->getBuffer()));

  Constants fitted = fit(gemms);
  print("Present", judge(gemms, Constants()));
  print("Fitted", judge(gemms, fitted));
  size_t half = gemms.size() / 2;
  if (half > 0) {
    ArrayRef<TimedGemm> unseen = ArrayRef(gemms).drop_front(half);
    print("Present, on the second half", judge(unseen, Constants()));
    print("Fitted to the first half, on the second",
          judge(unseen, fit(ArrayRef(gemms).take_front(half))));
  }
  for (auto [name, member] : kConstants)
    outs() << format("HEDDLE_CONSTANT(%s, %.4g)\n", name, fitted.*member);
  return 0;
}
