//===- Pipelines.cpp - Pass pipelines and registration --------------------===//

#include "heddle/Pipelines/Pipelines.h"

#include "heddle/Check/CheckMLIR.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/IR/Dialect.h"
#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/KernelPasses/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassOptions.h"
#include "mlir/Transforms/Passes.h"

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include <mutex>

using namespace heddle;
using namespace mlir;

static void addStructuredLowerings(OpPassManager &passes) {
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createSCFToControlFlowPass());
}

static void addMatch(OpPassManager &passes, const LoweringOptions &options) {
  passes.addPass(
      createMatchGemmPass({options.chip, options.allowTf32,
                           options.fp8FastAccumulate, options.requireGemm}));
}

void heddle::buildLowerToNVVMPipeline(OpPassManager &passes,
                                      const LoweringOptions &options) {
  addMatch(passes, options);
  buildArrangePipeline(passes, options);
  buildGemmToNVVMPipeline(passes, options);
}

void heddle::buildArrangePipeline(OpPassManager &passes,
                                  const LoweringOptions &options) {
  if (!options.tuning.empty())
    passes.addPass(createApplyTuningPass({options.chip, options.tuning}));
  if (options.groupGemms && options.smemSpill != SmemSpill::On)
    passes.addPass(createGroupGemmsPass(
        {options.chip, options.schedule, options.maxParamBytes}));
  passes.addPass(
      createDispatchPass({options.chip, options.schedule, options.maxKernels,
                          options.smemSpill == SmemSpill::On}));
}

void heddle::buildGemmToNVVMPipeline(OpPassManager &passes,
                                     const LoweringOptions &options) {
  bool spillReady = options.smemSpill == SmemSpill::On;
  passes.addPass(createSelectSchedulePass(
      {options.chip, options.schedule, options.explain, spillReady}));
  passes.addPass(createSpecializePass({options.chip}));
  passes.addPass(
      createPlanResourcesPass({options.chip, options.explain, spillReady}));
  passes.addPass(createLowerChannelsPass({options.chip}));
  passes.addPass(
      createConvertToNVVMPass({options.chip, options.waitLimitMs,
                               options.keepsHostCode, options.copyTables}));

  OpPassManager &kernels = passes.nest<gpu::GPUModuleOp>();
  kernels.addPass(createExpandScalarsPass());
  addStructuredLowerings(kernels);
  kernels.addPass(createConvertGpuOpsToNVVMOps());
  kernels.addPass(createConvertNVVMToLLVMPass());
  kernels.addPass(createReconcileUnrealizedCastsPass());
  kernels.addPass(createPrepareLLVMPass());

  passes.addPass(
      createMarkGridConstantsPass({/*chip=*/"", options.maxParamBytes}));
  passes.addPass(createVerifyRegistersPass());
  passes.addPass(createEnableSmemSpillingPass(
      {options.smemSpill, /*chip=*/"", options.ptxas, options.explain}));
}

void heddle::buildBufferizePipeline(OpPassManager &passes,
                                    const LoweringOptions &options) {
  passes.addPass(createInlinerPass());
  passes.addPass(createSymbolDCEPass());
  passes.addPass(createDecomposeTensorsPass());
  passes.addPass(createCheckOverlapPass());
  addMatch(passes, options);
  passes.addPass(createConvertElementwiseToLinalgPass());
  passes.addPass(createFuseLeftoversPass());
  bufferization::OneShotBufferizePassOptions bufferize;
  bufferize.bufferizeFunctionBoundaries = true;
  bufferize.functionBoundaryTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  bufferize.allowReturnAllocsFromLoops = true;
  // Exporting names whatever is left, in better words.
  bufferize.allowUnknownOps = true;
  passes.addPass(bufferization::createOneShotBufferizePass(bufferize));
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createParallelizePass());
  passes.addPass(createGpuKernelOutliningPass());
}

void heddle::buildHostToLLVMPipeline(OpPassManager &passes) {
  passes.addPass(createExpandScalarsPass());
  addStructuredLowerings(passes);
  passes.addPass(createLowerHostPass());
  passes.addPass(createConvertMathToLibmPass());
  passes.addPass(createGpuToLLVMConversionPass());
  passes.addPass(createBindStreamPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
}

void heddle::registerDialect(DialectRegistry &registry) {
  registry.insert<HeddleDialect>();
}

namespace {
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> chip{*this, "chip", llvm::cl::desc("The target"),
                           llvm::cl::init(LoweringOptions().chip)};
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

static LogicalResult
buildFromText(OpPassManager &passes, StringRef text,
              function_ref<LogicalResult(const Twine &)> fail) {
  std::optional<StringRef> anchor = passes.getOpName();
  if (anchor && anchor != ModuleOp::getOperationName())
    return fail("heddle-lower-to-nvvm runs on builtin.module, not on " +
                *anchor);
  PipelineOptions parsed;
  if (failed(parsed.parseFromString(text)))
    return failure();
  LoweringOptions options;
  options.chip = parsed.chip;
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
  buildLowerToNVVMPipeline(passes, options);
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
    registerPassPipeline(
        "heddle-lower-to-nvvm",
        "Turn GEMMs into warp-specialized NVVM kernels and their launches",
        buildFromText, [](auto handler) { handler(PipelineOptions()); });
  });
}
