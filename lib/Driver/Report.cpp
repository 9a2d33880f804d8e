//===- Report.cpp - What the compiler chose, as JSON ----------------------===//

#include "Report.h"

#include "heddle/Check/CheckMLIR.h"
#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/Dialect/Utils/Options.h"
#include "llvm/Support/FormatVariadic.h"

using namespace heddle;
using namespace mlir;
namespace json = llvm::json;

constexpr int kReportVersion = 1;

std::vector<Choice> heddle::collectChoices(ModuleOp module, const Chip &chip,
                                           const LoweringOptions &options) {
  // The pipeline reports whatever is wrong here.
  ScopedDiagnosticHandler quiet(module.getContext(), [](Diagnostic &) {});
  ScheduleAttr defaults = parseScheduleOption(module, options.schedule);
  std::vector<Choice> choices;
  module.walk([&](GemmOp gemm) {
    GemmProblem problem = gemm.getProblem();
    if (!defaults || problem.isEmpty())
      return;
    if (auto selection = llvm::expectedToOptional(
            selectSchedule(gemm, chip, defaults.getPins(),
                           options.smemSpill == SmemSpill::On)))
      choices.push_back({gemm.getLoc(), std::move(*selection)});
  });
  return choices;
}

static std::string spell(MLIRContext *context, const Schedule &schedule) {
  return llvm::formatv("{0}", ScheduleAttr::get(context, schedule));
}

static void addSelection(json::Object &kernel, MLIRContext *context,
                         const Selection &selection) {
  const Candidate &choice = selection.ranked.front();
  kernel["schedule"] = spell(context, choice.schedule);
  kernel["estimated"] = json::Object{
      {"registers", choice.footprint.neededRegisters},
      {"register_split", json::Array(choice.footprint.registers.counts)},
      {"spills", choice.footprint.registers.spills},
      {"shared_bytes", choice.footprint.sharedMemory.totalBytes},
      {"blocks_per_sm", choice.schedule.minBlocks},
      {"waves", choice.waves.count},
      {"cycles", std::round(choice.cycles)}};
  json::Array runnersUp;
  for (const Candidate &other : selection.getRunnersUp())
    runnersUp.push_back(
        json::Object{{"schedule", spell(context, other.schedule)},
                     {"cycles", std::round(other.cycles)}});
  kernel["runners_up"] = std::move(runnersUp);
  json::Array dropped;
  for (const Dropped &example : selection.dropped)
    dropped.push_back(
        json::Object{{"schedule", spell(context, example.schedule)},
                     {"reason", example.reason},
                     {"count", example.count}});
  kernel["dropped"] = std::move(dropped);
}

std::string heddle::writeReport(gpu::GPUModuleOp kernels, const Chip &chip,
                                ArrayRef<Choice> choices,
                                const DeviceCode &code) {
  json::Array all;
  for (FunctionOpInterface function :
       kernels ? findKernels(kernels) : SmallVector<FunctionOpInterface>()) {
    json::Object kernel{{"name", json::fixUTF8(function.getName())}};
    // Kernels are in the order of their GEMMs, and keep their locations.
    if (!choices.empty() && choices.front().location == function.getLoc())
      addSelection(kernel, function.getContext(),
                   choices.consume_front().selection);
    if (auto found = code.kernels.find(function.getName());
        found != code.kernels.end()) {
      const KernelFigures &figures = found->second;
      kernel["actual"] =
          json::Object{{"registers", figures.usage.registers},
                       {"spill_store_bytes", figures.usage.spillStoreBytes},
                       {"spill_load_bytes", figures.usage.spillLoadBytes},
                       {"shared_bytes", figures.sharedBytes},
                       {"smem_spill_bytes", figures.movedBytes},
                       {"blocks_per_sm", figures.blocks},
                       {"waves", figures.waves}};
    }
    all.push_back(std::move(kernel));
  }
  return llvm::formatv("{0:2}\n",
                       json::Value(json::Object{{"version", kReportVersion},
                                                {"chip", chip.name},
                                                {"kernels", std::move(all)}}));
}
