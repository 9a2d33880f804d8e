//===- ConvertToNVVM.cpp - Launches as NVVM kernels -----------------------===//

#include "Outline.h"
#include "Pack.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/Utils/Options.h"
#include "heddle/Dialect/Utils/Walk.h"
#include "heddle/Runtime/Runtime.h"
#include "lib/Conversion/HostOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

namespace heddle {
#define GEN_PASS_DEF_CONVERTTONVVMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

static LogicalResult checkReady(LaunchOp launch, const Chip &chip) {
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
  return checkSharedBytes(launch, chip);
}

namespace {

/// The `gpu.module` that receives the kernels.
class KernelModule {
public:
  KernelModule(ModuleOp host, SymbolTable &hostSymbols);

  LLVM::LLVMFuncOp addFunction(Location location, StringRef name);
  SymbolRefAttr getSymbol(LLVM::LLVMFuncOp function) {
    return SymbolRefAttr::get(module.getSymNameAttr(),
                              FlatSymbolRefAttr::get(function));
  }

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
  module->setAttr(HeddleDialect::kOwnAttrName, b.getUnitAttr());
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

LLVM::LLVMFuncOp KernelModule::addFunction(Location location, StringRef name) {
  OpBuilder b(location.getContext());
  auto function = LLVM::LLVMFuncOp::create(
      b, location, toIdentifier(name),
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()), {}));
  symbols.insert(function);
  return function;
}

static int64_t getLaunchFlags(LaunchOp launch) {
  return (launch.getPersistent() ? kLaunchPersistent : 0) |
         (launch.getEarlyStart() ? kLaunchEarly : 0) |
         (containsOp<ShareOp>(launch) ? kLaunchTogether : 0);
}

static void attachTarget(ModuleOp host, const Chip &chip, bool toOthers) {
  auto target = NVVM::NVVMTargetAttr::get(
      host.getContext(), /*optLevel=*/3, "nvptx64-nvidia-cuda", chip.name,
      "+ptx" + std::to_string(chip.ptxVersion));
  for (auto module : host.getOps<gpu::GPUModuleOp>())
    if (!module.getTargets() && !isForAnotherTarget(module) &&
        (toOthers || module->hasAttr(HeddleDialect::kOwnAttrName)))
      module.setTargetsAttr(ArrayAttr::get(host.getContext(), target));
}

namespace {
struct ConvertToNVVM : heddle::impl::ConvertToNVVMPassBase<ConvertToNVVM> {
  using Base::Base;

  LogicalResult convert(LaunchOp launch, const Chip &target,
                        RuntimeCalls &runtime, KernelModule &kernels) {
    if (failed(checkReady(launch, target)))
      return failure();
    LaunchShape shape{
        launch.getClusters(), launch.getClusterSize(),
        launch.getWarpgroups() * target.warpgroupSize(),
        launch.getStaticShared() ? 0 : launch.getSharedBytesAttr().getInt(),
        getLaunchFlags(launch)};
    Kernel kernel(target, launch,
                  kernels.addFunction(launch.getLoc(), launch.getKernelName()),
                  waitLimitMs);
    kernel.parameters.tables.inMemory = copyTables;
    if (Attribute id = launch->getAttr(HeddleDialect::kIdAttrName))
      kernel.function->setAttr(HeddleDialect::kIdAttrName, id);
    if (failed(outlineKernel(kernel, kernels.getSharedMemory(launch))))
      return failure();
    ImplicitLocOpBuilder host(launch.getLoc(), launch);
    buildHostLaunch(runtime, host, kernels.getSymbol(kernel.function), shape,
                    kernel.parameters.getAll(), kernel.parameters.tables);
    return success();
  }

  static void convert(PackOp pack, RuntimeCalls &runtime,
                      KernelModule &kernels) {
    if (llvm::is_contained(pack.getOutput().getType().getShape(), 0))
      return;
    LLVM::LLVMFuncOp function =
        kernels.addFunction(pack.getLoc(), getKernelStem(pack) + "_pack");
    Parameters parameters(function);
    IntBuilder host(pack.getLoc(), pack);
    LaunchShape shape = buildPackKernel(pack, function, parameters, host);
    buildHostLaunch(runtime, host, kernels.getSymbol(function), shape,
                    parameters.getAll());
  }

  LogicalResult convert(ArrayRef<Operation *> ops, const Chip &target) {
    RuntimeCalls runtime(getOperation());
    KernelModule kernels(getOperation(), runtime.getSymbols());
    for (Operation *op : ops) {
      if (SymbolTable::getNearestSymbolTable(op->getParentOp()) !=
          getOperation())
        return op->emitOpError("cannot be in a nested module");
      SetVector<Value> used(op->operand_begin(), op->operand_end());
      getUsedValuesDefinedAbove(op->getRegions(), used);
      for (Value value : used)
        if (checkHostMemory && isa<MemRefType>(value.getType()))
          warnOfHostMemory(op->getLoc(), value);
      if (auto pack = dyn_cast<PackOp>(op))
        convert(pack, runtime, kernels);
      else if (failed(convert(cast<LaunchOp>(op), target, runtime, kernels)))
        return failure();
      op->erase();
    }
    return success();
  }

  void runOnOperation() override {
    const Chip *target = settleChip(getOperation(), chip);
    SmallVector<Operation *> launches;
    getOperation().walk([&](Operation *op) {
      if (isa<LaunchOp, PackOp>(op))
        launches.push_back(op);
    });
    if (!target || (!launches.empty() && failed(convert(launches, *target))))
      return signalPassFailure();
    attachTarget(getOperation(), *target, lowerOtherKernels);
    // From here on, the modules' targets name the chip.
    forgetChip(getOperation());
  }
};
} // namespace
