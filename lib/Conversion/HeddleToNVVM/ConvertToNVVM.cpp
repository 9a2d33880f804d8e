//===- ConvertToNVVM.cpp - Launches as NVVM kernels -----------------------===//

#include "Outline.h"

#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/Utils/Options.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace heddle {
#define GEN_PASS_DEF_CONVERTTONVVMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

static LogicalResult checkReady(LaunchOp launch, const Chip &chip,
                                ModuleOp module) {
  if (SymbolTable::getNearestSymbolTable(launch->getParentOp()) != module)
    return launch.emitOpError("cannot be in a nested module");
  if (usesHopperUnits(launch) && !chip.hasWarpgroupMma)
    return launch.emitOpError()
           << "needs wgmma or the copy engine; compile for sm_90a, not "
           << chip.name;
  WalkResult missing = launch.walk([&](MmaOp mma) -> WalkResult {
    if (mma.getType().getFamily() == MmaFamily::MmaSync && !chip.hasMmaSync)
      return mma.emitOpError()
             << "needs an mma.sync that " << chip.name << " lacks";
    return WalkResult::advance();
  });
  if (missing.wasInterrupted())
    return failure();
  if (launch.getClusterSize() > chip.maxClusterSize)
    return launch.emitOpError()
           << "has clusters of " << launch.getClusterSize() << " blocks, and "
           << chip.name << " allows " << chip.maxClusterSize;

  bool planned = launch.getSharedBytes().has_value();
  for (RoleOp role : launch.getOps<RoleOp>()) {
    planned &= role.getRegisters().has_value();
    role.walk([&](StoreOp store) {
      planned &= role.getStaging() || !store.isStaged();
    });
  }
  if (!planned)
    return launch.emitOpError("has no plan; run heddle-plan-resources first");
  if (!launch.getOps<ChannelOp>().empty())
    return launch.emitOpError(
        "still has channels; run heddle-lower-channels first");
  return success();
}

namespace {

/// The `gpu.module` that receives the kernels.
class KernelModule {
public:
  KernelModule(ModuleOp host, SymbolTable &hostSymbols);

  LLVM::LLVMFuncOp addFunction(LaunchOp launch);

  LLVM::GlobalOp getSharedMemory(LaunchOp launch);

  gpu::GPUModuleOp module;

private:
  static gpu::GPUModuleOp create(ModuleOp host, SymbolTable &hostSymbols);

  SymbolTable symbols;
  LLVM::GlobalOp dynamicMemory;
};

} // namespace

gpu::GPUModuleOp KernelModule::create(ModuleOp host, SymbolTable &hostSymbols) {
  OpBuilder b(host.getContext());
  auto module = gpu::GPUModuleOp::create(b, host.getLoc(), "heddle_kernels");
  hostSymbols.insert(module, host.getBody()->begin());
  host->setAttr(gpu::GPUDialect::getContainerModuleAttrName(), b.getUnitAttr());
  return module;
}

KernelModule::KernelModule(ModuleOp host, SymbolTable &hostSymbols)
    : module(create(host, hostSymbols)), symbols(module) {}

LLVM::GlobalOp KernelModule::getSharedMemory(LaunchOp launch) {
  bool isStatic = launch.getStaticShared();
  if (!isStatic && dynamicMemory)
    return dynamicMemory;
  // An external array of no size is how NVPTX spells dynamic shared memory.
  OpBuilder b(launch.getContext());
  auto memory = LLVM::GlobalOp::create(
      b, launch.getLoc(),
      LLVM::LLVMArrayType::get(
          b.getI8Type(),
          isStatic ? std::max<uint64_t>(1, *launch.getSharedBytes()) : 0),
      /*isConstant=*/false,
      isStatic ? LLVM::Linkage::Internal : LLVM::Linkage::External,
      isStatic ? "heddle_static" : "heddle_shared", /*value=*/Attribute(),
      kTileAlignment, static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared));
  symbols.insert(memory, module.getBody()->begin());
  return isStatic ? memory : dynamicMemory = memory;
}

LLVM::LLVMFuncOp KernelModule::addFunction(LaunchOp launch) {
  OpBuilder b(launch.getContext());
  auto function = LLVM::LLVMFuncOp::create(
      b, launch.getLoc(), toIdentifier(launch.getKernelName()),
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()), {}));
  symbols.insert(function);
  return function;
}

static void attachTarget(ModuleOp host, const Chip &chip) {
  auto target = NVVM::NVVMTargetAttr::get(
      host.getContext(), /*optLevel=*/3, "nvptx64-nvidia-cuda", chip.name,
      "+ptx" + std::to_string(chip.ptxVersion));
  for (auto module : host.getOps<gpu::GPUModuleOp>())
    if (!module.getTargets())
      module.setTargetsAttr(ArrayAttr::get(host.getContext(), target));
}

namespace {
struct ConvertToNVVM : heddle::impl::ConvertToNVVMPassBase<ConvertToNVVM> {
  using Base::Base;

  LogicalResult convert(ArrayRef<LaunchOp> launches, const Chip &target) {
    RuntimeCalls runtime(getOperation());
    KernelModule kernels(getOperation(), runtime.getSymbols());
    for (LaunchOp launch : launches) {
      if (failed(checkReady(launch, target, getOperation())))
        return failure();
      int64_t threads = launch.getWarpgroups() * target.warpgroupSize();
      Kernel kernel(target, launch, kernels.addFunction(launch), waitLimitMs);
      if (failed(outlineKernel(kernel, kernels.getSharedMemory(launch))))
        return failure();
      auto symbol = SymbolRefAttr::get(kernels.module.getSymNameAttr(),
                                       FlatSymbolRefAttr::get(kernel.function));
      buildHostLaunch(runtime, launch, symbol, threads, kernel.getParameters());
      launch.erase();
    }
    return success();
  }

  void runOnOperation() override {
    const Chip *target = getChipOrReport(getOperation(), chip);
    SmallVector<LaunchOp> launches;
    getOperation().walk([&](LaunchOp launch) { launches.push_back(launch); });
    if (!target || (!launches.empty() && failed(convert(launches, *target))))
      return signalPassFailure();
    attachTarget(getOperation(), *target);
  }
};
} // namespace
