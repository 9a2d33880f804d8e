//===- Registration.cpp - Pipelines by name, and their options ------------===//

#include "heddle/Pipelines/Pipelines.h"

#include "OnKernels.h"
#include "SetAside.h"
#include "heddle/Check/CheckMLIR.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/TransformOps/TransformOps.h"
#include "mlir/Pass/PassOptions.h"

#include <mutex>

using namespace heddle;
using namespace mlir;

void heddle::registerDialect(DialectRegistry &registry) {
  registry.insert<HeddleDialect>();
  registerTransformOps(registry);
}

constexpr StringLiteral kCheckMemory =
    "Refuse host code that touches device memory, and the reverse";

namespace {
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> chip{
      *this, "chip",
      llvm::cl::desc("The target (default: the module's, or sm_90a)")};
  Option<std::string> schedule{
      *this, "schedule",
      llvm::cl::desc("Schedule fields to pin for every GEMM")};
  Option<bool> explain{*this, "explain",
                       llvm::cl::desc("Report each choice as a remark")};
  Option<SmemSpill> smemSpill{
      *this, "smem-spill", llvm::cl::desc("When to emit the spill pragma"),
      llvm::cl::init(SmemSpill::Auto), getSmemSpillValues()};
  Option<bool> allowTf32{*this, "allow-tf32",
                         llvm::cl::desc("Let f32 factors be rounded to tf32")};
  Option<bool> fp8FastAccumulate{
      *this, "fp8-fast-accumulate",
      llvm::cl::desc("Leave sums of fp8 products in the tensor cores")};
  Option<bool> requireGemm{
      *this, "require-gemm",
      llvm::cl::desc("Make it an error if a contraction is not taken")};
  Option<unsigned> maxKernels{
      *this, "max-kernels",
      llvm::cl::desc("The most kernels for a GEMM of dynamic sizes"),
      llvm::cl::init(LoweringOptions().maxKernels)};
  Option<bool> groupGemms{*this, "group-gemms",
                          llvm::cl::desc("Run independent GEMMs as one kernel"),
                          llvm::cl::init(true)};
  Option<unsigned> maxParamBytes{
      *this, "max-param-bytes",
      llvm::cl::desc("The most bytes of parameters that the driver takes"),
      llvm::cl::init(kLargeParameterBytes)};
  Option<std::string> tuning{*this, "tuning",
                             llvm::cl::desc("A file from heddle-tune")};
  Option<unsigned> waitLimitMs{
      *this, "wait-limit-ms",
      llvm::cl::desc("Trap when a barrier wait lasts this long (0: never)")};
  Option<bool> lowerOtherKernels{
      *this, "lower-other-kernels",
      llvm::cl::desc("Also lower the input's own gpu.modules for NVIDIA GPUs"),
      llvm::cl::init(true)};
  Option<bool> checkMemory{*this, "check-memory", llvm::cl::desc(kCheckMemory),
                           llvm::cl::init(true)};
  Option<bool> lineInfo{*this, "lineinfo",
                        llvm::cl::desc("Give the kernels source lines")};
};

struct ProgramOptions : PipelineOptions {
  Option<bool> exportFunctions{
      *this, "export-functions",
      llvm::cl::desc("Turn public functions into a library's C entry points")};
};

struct HostOptions : PassPipelineOptions<HostOptions> {
  Option<bool> checkMemory{*this, "check-memory", llvm::cl::desc(kCheckMemory),
                           llvm::cl::init(true)};
};
} // namespace

/// A chip that `text` does not name is `defaultChip`.
static FailureOr<LoweringOptions> parseOptions(PipelineOptions &parsed,
                                               StringRef text,
                                               StringRef defaultChip,
                                               raw_ostream &errors) {
  if (failed(parsed.parseFromString(text, errors)))
    return failure();
  LoweringOptions options;
  options.chip =
      parsed.chip.empty() ? defaultChip.str() : parsed.chip.getValue();
  options.schedule = parsed.schedule;
  options.explain = parsed.explain;
  options.waitLimitMs = parsed.waitLimitMs;
  options.smemSpill = parsed.smemSpill;
  options.allowTf32 = parsed.allowTf32;
  options.fp8FastAccumulate = parsed.fp8FastAccumulate;
  options.requireGemm = parsed.requireGemm;
  options.maxKernels = parsed.maxKernels;
  options.tuning = parsed.tuning;
  options.groupGemms = parsed.groupGemms;
  options.maxParamBytes = parsed.maxParamBytes;
  options.lowerOtherKernels = parsed.lowerOtherKernels;
  options.checkMemory = parsed.checkMemory;
  options.lineInfo = parsed.lineInfo;
  return options;
}

FailureOr<LoweringOptions> heddle::parseLoweringOptions(StringRef text,
                                                        raw_ostream &errors) {
  PipelineOptions parsed;
  return parseOptions(parsed, text, LoweringOptions().chip, errors);
}

using Fail = function_ref<LogicalResult(const Twine &)>;

static LogicalResult checkAnchor(OpPassManager &passes, StringRef name,
                                 Fail fail) {
  std::optional<StringRef> anchor = passes.getOpName();
  if (anchor && anchor != ModuleOp::getOperationName())
    return fail(name + " runs on builtin.module, not on " + *anchor);
  return success();
}

static LogicalResult buildLowerToNVVM(OpPassManager &passes, StringRef text,
                                      Fail fail) {
  if (failed(checkAnchor(passes, "heddle-lower-to-nvvm", fail)))
    return failure();
  PipelineOptions parsed;
  FailureOr<LoweringOptions> options =
      parseOptions(parsed, text, "", llvm::errs());
  if (succeeded(options))
    buildLowerToNVVMPipeline(passes, *options);
  return options;
}

static LogicalResult buildLowerProgram(OpPassManager &passes, StringRef text,
                                       Fail fail) {
  if (failed(checkAnchor(passes, "heddle-lower-program", fail)))
    return failure();
  ProgramOptions parsed;
  FailureOr<LoweringOptions> options =
      parseOptions(parsed, text, "", llvm::errs());
  if (failed(options))
    return failure();
  options->exportFunctions = parsed.exportFunctions;
  addSparingPasses(passes, !options->lowerOtherKernels,
                   [&](OpPassManager &nested) {
                     buildLowerProgramPipeline(nested, *options);
                   });
  return success();
}

void heddle::registerPasses() {
  // mlir-opt calls this twice when it loads both the dialect and the passes.
  static std::once_flag once;
  std::call_once(once, [] {
    registerTransformPasses();
    registerConversionPasses();
    registerCheckPasses();
    registerKernelPasses();
    registerOnKernelsPass();
    registerSetAsidePass();
    registerPassPipeline(
        "heddle-lower-to-nvvm",
        "Turn GEMMs into warp-specialized NVVM kernels and their launches",
        buildLowerToNVVM, [](auto handler) { handler(PipelineOptions()); });
    registerPassPipeline(
        "heddle-lower-program",
        "Turn all linalg ops into kernels, and the host code into LLVM",
        buildLowerProgram, [](auto handler) { handler(ProgramOptions()); });
    PassPipelineRegistration<HostOptions>(
        "heddle-host-to-llvm",
        "Lower the host code around the kernels to calls of libHeddleRuntime",
        [](OpPassManager &passes, const HostOptions &options) {
          addSparingPasses(passes, /*all=*/false, [&](OpPassManager &nested) {
            buildCheckedProgramToLLVMPipeline(nested, options.checkMemory);
          });
        });
  });
}
