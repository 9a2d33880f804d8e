//===- HeddleLLVMPlugin.cpp - The checker for opt and clang ---------------===//

#include "heddle/Check/Check.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace heddle;
using namespace llvm;

static void diagnose(LLVMContext &context, const SourceLocation &location,
                     DiagnosticSeverity severity, const std::string &message) {
  std::string text = message;
  if (location.line)
    text = (location.file + ":" + Twine(location.line) + ":" +
            Twine(location.column) + ": " + message)
               .str();
  // clang can point at inline assembly even without debug information.
  const auto *call = dyn_cast_if_present<CallInst>(
      static_cast<const Value *>(location.origin));
  if (call && call->hasMetadata("srcloc"))
    context.diagnose(DiagnosticInfoInlineAsm(*call, text, severity));
  else
    context.diagnose(DiagnosticInfoGeneric(text, severity));
}

namespace {
struct VerifyRegisters : PassInfoMixin<VerifyRegisters> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    for (const KernelReport &report : checkLLVMModule(module, {}))
      for (const Finding &finding : report.findings) {
        // One message, since opt exits at the first error.
        std::string message =
            finding.message + "\n  in the kernel '" + report.name + "'";
        for (const Note &note : finding.notes) {
          message += "\n  note: ";
          if (note.location.line)
            message += "line " + std::to_string(note.location.line) + ": ";
          message += note.message;
        }
        diagnose(module.getContext(), finding.location,
                 report.verdict == Verdict::Error ? DS_Error : DS_Warning,
                 message);
      }
    return PreservedAnalyses::all();
  }

  static bool isRequired() { return true; }
};
} // namespace

static void registerCallbacks(PassBuilder &builder) {
  builder.registerPipelineParsingCallback(
      [](StringRef name, ModulePassManager &passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (name == "heddle-verify-registers")
          passes.addPass(VerifyRegisters());
        return name == "heddle-verify-registers";
      });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(VerifyRegisters());
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Heddle", HEDDLE_VERSION, registerCallbacks};
}
