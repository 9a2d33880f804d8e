//===- Compile.cpp - From a module to deployable code ---------------------===//

#include "heddle/Driver/Compile.h"

#include "DeviceCode.h"
#include "HostCode.h"
#include "Interface.h"
#include "Report.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/Utils/Options.h"
#include "heddle/Toolchain/Tools.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

using namespace heddle;
using namespace mlir;

void heddle::registerCompilerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllToLLVMIRTranslations(registry);
  registerDialect(registry);
}

static LogicalResult runPipeline(ModuleOp module,
                                 function_ref<void(OpPassManager &)> build) {
  PassManager passes(module->getName());
  build(passes);
  // Fails only where the pass manager's flags are not registered.
  std::ignore = applyPassManagerCLOptions(passes);
  return passes.run(module);
}

/// Keeps bufferization from using the caller's input tensors as scratch space.
static void protectInputs(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
      if (isa<TensorType>(type) && !function.isExternal())
        function.setArgAttr(
            index, bufferization::BufferizationDialect::kWritableAttrName,
            BoolAttr::get(module.getContext(), false));
}

/// Refuses the ops of front ends, which nothing here can lower.
static LogicalResult checkDialects(ModuleOp module) {
  static constexpr StringLiteral known[] = {
      "affine", "arith", "bufferization", "builtin", "cf",    "func",   "gpu",
      "heddle", "index", "linalg",        "llvm",    "math",  "memref", "nvgpu",
      "nvvm",   "scf",   "tensor",        "ub",      "vector"};
  return failure(
      module
          .walk<WalkOrder::PreOrder>([](Operation *op) -> WalkResult {
            StringRef dialect = op->getName().getDialectNamespace();
            if (llvm::is_contained(known, dialect))
              return WalkResult::advance();
            return emitError(op->getLoc())
                   << "'" << op->getName() << "' is from the " << dialect
                   << " dialect, which has to be lowered to linalg first";
          })
          .wasInterrupted());
}

static LogicalResult bufferize(ModuleOp module, const LoweringOptions &options,
                               bool isLibrary) {
  module.getContext()
      ->loadDialect<bufferization::BufferizationDialect, gpu::GPUDialect,
                    LLVM::LLVMDialect, memref::MemRefDialect>();
  protectInputs(module);
  // Without entry points, a function that nothing calls is still wanted.
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  for (auto function : module.getOps<func::FuncOp>())
    if (!isLibrary && !function.isExternal() && users.useEmpty(function))
      function.setPublic();
  return runPipeline(module, [&](OpPassManager &passes) {
    buildBufferizePipeline(passes, options);
    buildArrangePipeline(passes, options);
  });
}

static FailureOr<std::vector<Signature>> prepareLibrary(ModuleOp module) {
  FailureOr<std::vector<Signature>> signatures = exportFunctions(module);
  if (succeeded(signatures) && signatures->empty())
    return emitError(module.getLoc(), "there is no public function to export");
  return signatures;
}

static FailureOr<Artifacts> finishLibrary(ModuleOp module, const Chip &chip,
                                          ArrayRef<Signature> signatures,
                                          const DeviceCode &device,
                                          OutputKind kind) {
  if (failed(runPipeline(module, buildHostToLLVMPipeline)))
    return failure();
  embedDeviceCode(module, chip, device);
  // Several objects may go into one program, so only a library has a manifest.
  bool shared = kind == OutputKind::Shared;
  FailureOr<std::string> object = emitHostObject(
      module, signatures, shared ? writeManifest(chip, signatures) : "");
  if (failed(object))
    return failure();
  Artifacts artifacts{std::move(*object), writeHeader(chip, signatures), ""};
  if (!shared)
    return artifacts;
  llvm::Expected<std::string> library = linkSharedLibrary(artifacts.code);
  if (!library)
    return emitError(UnknownLoc::get(module.getContext()),
                     toString(library.takeError()));
  artifacts.code = std::move(*library);
  return artifacts;
}

FailureOr<Artifacts> heddle::compile(ModuleOp module,
                                     const CompileOptions &options) {
  const Chip *chip = getChipOrReport(module, options.lowering.chip);
  if (!chip)
    return failure();
  bool isLibrary =
      options.kind == OutputKind::Object || options.kind == OutputKind::Shared;
  if (failed(checkDialects(module)) ||
      failed(bufferize(module, options.lowering, isLibrary)))
    return failure();
  FailureOr<std::vector<Signature>> signatures =
      isLibrary ? prepareLibrary(module) : std::vector<Signature>();
  if (failed(signatures))
    return failure();
  std::vector<Choice> choices;
  if (options.report)
    choices = collectChoices(module, *chip, options.lowering);
  if (failed(runPipeline(module, [&](OpPassManager &passes) {
        LoweringOptions lowering = options.lowering;
        lowering.keepsHostCode = isLibrary;
        buildGemmToNVVMPipeline(passes, lowering);
      })))
    return failure();

  FailureOr<gpu::GPUModuleOp> kernels = mergeKernelModules(module);
  if (failed(kernels))
    return failure();
  if (!*kernels && !isLibrary)
    return emitError(
        module.getLoc(),
        "there is no kernel to emit: no function has work for the GPU");
  FailureOr<DeviceCode> device = DeviceCode();
  if (*kernels)
    device = emitDeviceCode(*kernels, *chip, options);
  if (failed(device))
    return failure();
  std::string report =
      options.report ? writeReport(*kernels, *chip, choices, *device) : "";
  FailureOr<Artifacts> artifacts = Artifacts{
      options.kind == OutputKind::Ptx ? device->ptx : device->cubin, "", ""};
  if (isLibrary)
    artifacts =
        finishLibrary(module, *chip, *signatures, *device, options.kind);
  if (succeeded(artifacts))
    artifacts->report = std::move(report);
  return artifacts;
}
