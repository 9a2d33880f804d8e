//===- Registration.cpp - Pipelines by name, and their options ------------===//

#include "heddle/Pipelines/Pipelines.h"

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
};
} // namespace

/// A chip that `text` does not name is `defaultChip`.
static FailureOr<LoweringOptions>
parseOptions(StringRef text, StringRef defaultChip, raw_ostream &errors) {
  PipelineOptions parsed;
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
  return options;
}

FailureOr<LoweringOptions> heddle::parseLoweringOptions(StringRef text,
                                                        raw_ostream &errors) {
  return parseOptions(text, LoweringOptions().chip, errors);
}

static LogicalResult
buildFromText(OpPassManager &passes, StringRef text,
              function_ref<LogicalResult(const Twine &)> fail) {
  std::optional<StringRef> anchor = passes.getOpName();
  if (anchor && anchor != ModuleOp::getOperationName())
    return fail("heddle-lower-to-nvvm runs on builtin.module, not on " +
                *anchor);
  FailureOr<LoweringOptions> options = parseOptions(text, "", llvm::errs());
  if (succeeded(options))
    buildLowerToNVVMPipeline(passes, *options);
  return options;
}

void heddle::registerPasses() {
  // mlir-opt calls this twice when it loads both the dialect and the passes.
  static std::once_flag once;
  std::call_once(once, [] {
    registerTransformPasses();
    registerConversionPasses();
    registerCheckPasses();
    registerKernelPasses();
    registerPassPipeline(
        "heddle-lower-to-nvvm",
        "Turn GEMMs into warp-specialized NVVM kernels and their launches",
        buildFromText, [](auto handler) { handler(PipelineOptions()); });
    PassPipelineRegistration<>(
        "heddle-host-to-llvm",
        "Lower the host code around the kernels to calls of libHeddleRuntime",
        buildProgramToLLVMPipeline);
  });
}
