//===- Verify.cpp - The verdict on a kernel -------------------------------===//
//
// First the rules that need only the kernel's bounds and a list of its
// instructions, then the search over its executions for each launch shape.
//
//===----------------------------------------------------------------------===//

#include "Explain.h"
#include "Prepare.h"
#include "heddle/Resources/Parameters.h"
#include "heddle/Resources/Registers.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace heddle;
using namespace llvm;

static std::string spell(const BlockShape &shape) {
  if (shape[1] == 1 && shape[2] == 1)
    return std::to_string(shape[0]);
  return formatv("{0} x {1} x {2}", shape[0], shape[1], shape[2]);
}

namespace {

class Verifier {
public:
  Verifier(const Model &model, const KernelModel &kernel,
           const CheckOptions &options, StringRef chipName);

  KernelReport run();

private:
  void add(Verdict verdict, Finding finding);
  void checkLaunches();
  void checkCounts();
  bool checkTarget();
  void findEntryCount();
  void checkEntryCount();
  void checkWgmma();
  void checkSpillPragma();
  void checkParameters();
  void checkExecutions(const Launch &launch);

  const Model &model;
  const KernelModel &kernel;
  const CheckOptions &options;
  std::optional<Chip> chip;
  KernelReport report;

  SmallVector<const Instruction *> changes;
  const Instruction *widestMma = nullptr;
  const Instruction *hiddenCode = nullptr;
  const Instruction *spillPragma = nullptr;
  std::vector<Launch> launches;
  std::optional<int64_t> boundThreads;
  /// The most registers at entry, and whether ptxas knows that for certain.
  int64_t entry = 0;
  bool entryIsFixed = false;
  Note entryNote;
};

} // namespace

static std::optional<int64_t> getCount(const Instruction &marker) {
  const auto *count = dyn_cast<ConstantInt>(marker.getOperand(0));
  return count ? std::optional<int64_t>(int32_t(count->getZExtValue()))
               : std::nullopt;
}

Verifier::Verifier(const Model &model, const KernelModel &kernel,
                   const CheckOptions &options, StringRef chipName)
    : model(model), kernel(kernel), options(options),
      launches(kernel.launches) {
  report.name = kernel.name;
  report.location = kernel.location;
  report.chip = chipName;
  // Every `a` and `f` variant has setmaxnreg, and its base chip's registers.
  StringRef base = chipName.rtrim("af");
  if (Expected<const Chip &> known = lookupChip(base)) {
    chip = *known;
    chip->hasRegisterReallocation = base != chipName;
  } else {
    consumeError(known.takeError());
  }

  for (const Instruction &instruction : instructions(kernel.function)) {
    Marker marker = getMarker(&instruction);
    if (marker == Marker::Increase || marker == Marker::Decrease)
      changes.push_back(&instruction);
    if (marker == Marker::SpillPragma)
      spillPragma = &instruction;
    if (marker == Marker::HiddenCode)
      hiddenCode = &instruction;
    if (marker == Marker::Wgmma &&
        (!widestMma || getCount(instruction) > getCount(*widestMma)))
      widestMma = &instruction;
  }
  if (options.threads)
    launches.push_back({*options.threads, kernel.location});
  if (auto shape =
          kernel.requiredThreads ? kernel.requiredThreads : kernel.maxThreads)
    boundThreads = countThreads(*shape);
  report.threads =
      launches.empty() ? boundThreads : countThreads(launches.back().shape);
}

void Verifier::add(Verdict verdict, Finding finding) {
  if (verdict > report.verdict)
    report.findings.clear();
  report.verdict = std::max(report.verdict, verdict);
  if (verdict == report.verdict &&
      none_of(report.findings, [&](const Finding &known) {
        return known.message == finding.message &&
               known.location.line == finding.location.line;
      }))
    report.findings.push_back(std::move(finding));
}

void Verifier::checkLaunches() {
  auto isPossible = [](int64_t threads) {
    return threads >= 1 && threads <= kMaxThreads;
  };
  if (boundThreads && !isPossible(*boundThreads) && !changes.empty())
    add(Verdict::Error,
        {"launch",
         kernel.location,
         formatv("the launch bounds name {0} threads, and a block has 1 to {1}",
                 *boundThreads, kMaxThreads),
         {}});
  for (const Launch &launch : launches) {
    int64_t threads = countThreads(launch.shape);
    std::string bound;
    if (kernel.requiredThreads && launch.shape != *kernel.requiredThreads)
      bound = "exactly " + spell(*kernel.requiredThreads);
    else if (boundThreads && threads > *boundThreads)
      bound = formatv("at most {0}", *boundThreads);
    else if (!isPossible(threads))
      bound = formatv("1 to {0}", kMaxThreads);
    if (!bound.empty())
      add(Verdict::Error,
          {"launch",
           launch.location,
           formatv("'{0}' is launched with {1} threads, which contradicts its "
                   "bounds",
                   kernel.name, spell(launch.shape)),
           {{kernel.location, "it takes " + bound + " threads"}}});
  }
}

void Verifier::checkCounts() {
  for (const Instruction *change : changes) {
    std::optional<int64_t> count = getCount(*change);
    if (!count || isValidRegisterCount(*chip, *count))
      continue;
    int64_t nearest =
        std::clamp(*count - *count % chip->registerGranule,
                   kMinReallocatedRegisters, kMaxReallocatedRegisters);
    add(Verdict::Error,
        {"bad-count",
         model.locate(*change),
         formatv("{0} is out of range: a count is a multiple of {1} from {2} "
                 "to {3}",
                 spellInstruction(*change), chip->registerGranule,
                 kMinReallocatedRegisters, kMaxReallocatedRegisters),
         {{model.locate(*change), formatv("use {0}", nearest)}}});
  }
}

/// Whether the chip is one whose rules are known.
bool Verifier::checkTarget() {
  bool generic = !StringRef(report.chip).ends_with("a") &&
                 !StringRef(report.chip).ends_with("f");
  if (changes.empty())
    return chip.has_value();
  SourceLocation location = model.locate(*changes.front());
  if (chip ? !chip->hasRegisterReallocation : generic)
    add(Verdict::Error,
        {"target",
         location,
         formatv("{0} has no setmaxnreg", report.chip),
         {{kernel.location, "compile for sm_90a, sm_100a or sm_120a"}}});
  else if (!chip)
    add(Verdict::Unknown,
        {"target",
         location,
         formatv(
             "cannot tell the register budget of {0}; name a chip that has the "
             "same with --chip",
             report.chip),
         {}});
  return chip && chip->hasRegisterReallocation;
}

/// Does as ptxas 13.0 was seen to.
void Verifier::findEntryCount() {
  LaunchBounds bounds;
  bool threadsCount =
      boundThreads && *boundThreads >= 1 && *boundThreads <= kMaxThreads;
  // A minimum that the multiprocessor cannot hold is ignored.
  bool blocksCount =
      threadsCount && kernel.minBlocks && *kernel.minBlocks >= 1 &&
      *kernel.minBlocks <= chip->maxThreadsPerMultiprocessor / *boundThreads;
  std::string source;
  if (blocksCount) {
    bounds = {boundThreads, kernel.minBlocks, std::nullopt};
    source =
        formatv("launch bounds ({0}, {1})", *boundThreads, *kernel.minBlocks);
  }
  if (kernel.maxRegisters && *kernel.maxRegisters >= 1) {
    bounds.maxRegisters = kernel.maxRegisters;
    source += formatv("{0}maxnreg {1}", blocksCount ? " and " : "",
                      *kernel.maxRegisters);
  } else if (!boundThreads && options.maxRegisters) {
    bounds.maxRegisters = options.maxRegisters;
    source = formatv("--maxrregcount={0}", *options.maxRegisters);
  }
  entryIsFixed = !source.empty();
  if (!entryIsFixed && threadsCount) {
    bounds.threads = boundThreads;
    source = formatv("the bound of {0} threads", *boundThreads);
  }

  std::optional<int64_t> largest;
  for (const Instruction *change : changes)
    if (getMarker(change) == Marker::Increase)
      largest = std::max(largest, getCount(*change));
  entry =
      getEntryRegisters(*chip, bounds, entryIsFixed ? largest : std::nullopt);
  if (entry < getEntryRegisters(*chip, bounds))
    source = "the largest increase, which ptxas never exceeds";
  entryNote = {kernel.location,
               formatv("{0} at entry follows from {1}", entry, source)};
}

void Verifier::checkEntryCount() {
  if (entryIsFixed && !kernel.debug)
    return;
  std::string advice =
      "compile without -G; for source lines, use -lineinfo or the emission "
      "kind DebugDirectivesOnly, and not LineTablesOnly";
  if (!entryIsFixed) {
    std::string threads =
        boundThreads ? std::to_string(*boundThreads)
        : launches.empty()
            ? "THREADS"
            : std::to_string(countThreads(launches.front().shape));
    advice =
        formatv("give launch bounds ({0}, 1), with that minimum of blocks, or "
                "a maxnreg",
                threads);
  }
  add(Verdict::Error,
      {"dropped",
       model.locate(*changes.front()),
       formatv(
           "ptxas drops {0}, because {1}", spellInstruction(*changes.front()),
           entryIsFixed ? "the kernel is compiled for debugging"
                        : "nothing fixes the kernel's register count at entry"),
       {{kernel.location, advice}}});
}

void Verifier::checkWgmma() {
  int64_t accumulators = *getCount(*widestMma);
  int64_t needed = getEntryRegistersForMma(accumulators);
  if (needed <= entry)
    return;
  int64_t warpgroups =
      chip->registersPerMultiprocessor /
      (getAllocatedRegisters(*chip, needed) * chip->warpgroupSize());
  int64_t most = (entry - getEntryRegistersForMma(0)) / 4 * 4;
  add(Verdict::Error,
      {"wgmma-too-wide",
       model.locate(*widestMma),
       formatv("this wgmma needs {0} registers at entry ({1} accumulators), "
               "and the "
               "kernel starts with {2}; setmaxnreg does not help",
               needed, accumulators, entry),
       {entryNote,
        {model.locate(*widestMma),
         formatv(
             "use at most {0} accumulators (N = {1} in f32), or start with {2} "
             "registers, which launch bounds up to ({3}, 1) allow",
             std::max<int64_t>(most, 0), std::max<int64_t>(2 * most, 0), needed,
             warpgroups * chip->warpgroupSize())}}});
}

void Verifier::checkSpillPragma() {
  constexpr int64_t firstPtxVersion = 87;
  report.hasSpillPragma = spillPragma;
  std::string &rule = report.spillObstacle;
  if (!changes.empty())
    rule =
        "it cannot be used beside setmaxnreg, although ptxas does not object";
  else if (reachesMarker(*kernel.function, Marker::DynamicShared))
    rule = "it cannot be used with dynamic shared memory";
  else if (kernel.debug)
    rule = "it cannot be used in a kernel that is compiled for debugging";
  else if (hiddenCode || isRecursive(*kernel.function))
    rule = "it cannot be used with recursion, indirect calls or separate "
           "compilation";
  else if (kernel.ptxVersion.value_or(firstPtxVersion) < firstPtxVersion)
    rule = formatv("it needs PTX version 8.7, and this is {0}.{1}",
                   *kernel.ptxVersion / 10, *kernel.ptxVersion % 10);
  if (spillPragma && !rule.empty())
    add(Verdict::Error, {"spill-pragma",
                         model.locate(*spillPragma),
                         "'enable_smem_spilling' is illegal here: " + rule,
                         {}});
}

void Verifier::checkExecutions(const Launch &launch) {
  Budget budget{
      countThreads(launch.shape), getAllocatedRegisters(*chip, entry), {}};
  int64_t most = getEntryRegisters(*chip, {budget.threads, 1, std::nullopt});
  if (entry > most)
    return add(
        Verdict::Error,
        {"launch",
         launch.location,
         formatv("'{0}' cannot be launched with {1} threads: they can start "
                 "with {2} registers each, and it takes {3}",
                 kernel.name, budget.threads, most, entry),
         {entryNote, {kernel.location, formatv("limit it to {0}", most)}}});

  ThreadValues values(*kernel.function, launch.shape);
  std::optional<std::vector<Group>> groups =
      buildPrograms(*kernel.function, values);
  Outcome outcome{
      Verdict::Unknown, Incident{Incident::Kind::TooLarge}, nullptr, {}};
  if (groups)
    outcome = explore(*kernel.function, values, *groups, budget.entry);
  budget.counts = outcome.counts;
  if (groups && (!report.budget || outcome.verdict > report.verdict))
    report.budget = budget;
  if (!outcome.incident)
    return;
  bool certain = outcome.verdict == Verdict::Error;
  Finding finding =
      explainIncident(model, kernel, *outcome.incident,
                      groups ? ArrayRef(*groups) : ArrayRef<Group>(), budget,
                      entryNote, certain);
  if (!certain && outcome.incident->step && outcome.choice)
    finding.notes.push_back({model.locate(*outcome.choice),
                             "cannot tell which way this branch goes"});
  add(outcome.verdict, std::move(finding));
}

void Verifier::checkParameters() {
  int64_t capability = INT32_MAX;
  to_integer(StringRef(report.chip).drop_until(isDigit).take_while(isDigit),
             capability);
  int64_t version = kernel.ptxVersion.value_or(INT32_MAX);
  int64_t limit = getMaxParameterBytes(capability, version);
  std::string source = report.chip;
  if (limit < getMaxParameterBytes(capability, INT32_MAX))
    source = formatv("PTX {0}.{1}", version / 10, version % 10);
  if (options.maxParameterBytes.value_or(limit) < limit) {
    limit = *options.maxParameterBytes;
    source = "the driver";
  }
  if (kernel.parameterBytes > limit)
    add(Verdict::Error,
        {"parameter-size",
         kernel.location,
         formatv("'{0}' has {1} bytes of parameters, and {2} allows {3}; pass "
                 "the large ones in memory",
                 kernel.name, kernel.parameterBytes, source, limit),
         {}});
}

KernelReport Verifier::run() {
  checkParameters();
  if (options.onlyParameters)
    return report;
  checkLaunches();
  checkSpillPragma();
  if (!checkTarget())
    return report;
  checkCounts();
  findEntryCount();
  if (widestMma)
    checkWgmma();
  if (changes.empty()) {
    // Hidden code can set a count only where ptxas would keep that.
    if (hiddenCode && entryIsFixed && chip->hasRegisterReallocation)
      add(Verdict::Unknown,
          explainIncident(model, kernel,
                          {Incident::Kind::Opaque, nullptr, 0, hiddenCode}, {},
                          {}, entryNote, false));
    return report;
  }
  checkEntryCount();
  if (any_of(report.findings, [](const Finding &finding) {
        return finding.kind != "wgmma-too-wide" &&
               finding.kind != "spill-pragma" &&
               finding.kind != "parameter-size";
      }))
    return report;

  if (launches.empty() && boundThreads)
    launches.push_back({kernel.requiredThreads.value_or(
                            kernel.maxThreads.value_or(BlockShape())),
                        kernel.location});
  if (launches.empty())
    add(Verdict::Unknown,
        {"no-threads",
         kernel.location,
         formatv("cannot tell how many threads '{0}' is launched with; give it "
                 "launch bounds, or pass --threads",
                 kernel.name),
         {}});
  std::set<BlockShape> seen;
  for (const Launch &launch : launches)
    if (seen.insert(launch.shape).second)
      checkExecutions(launch);
  return report;
}

std::vector<KernelReport> heddle::checkModel(Model &model,
                                             const CheckOptions &options) {
  std::vector<KernelReport> reports;
  for (const KernelModel &kernel : model.kernels) {
    if (!options.onlyParameters &&
        reachesMarker(*kernel.function,
                      {Marker::Increase, Marker::Decrease, Marker::Wgmma,
                       Marker::HiddenCode, Marker::SpillPragma}))
      prepareKernel(model, *kernel.function);
    for (const std::string &chip : getChipNames(kernel, options))
      reports.push_back(Verifier(model, kernel, options, chip).run());
  }
  return reports;
}
