//===- DeviceCode.cpp - PTX and cubins ------------------------------------===//

#include "DeviceCode.h"

#include "heddle/Check/Check.h"
#include "heddle/Resources/Registers.h"
#include "heddle/Toolchain/Tools.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "llvm/IR/Module.h"

using namespace heddle;
using namespace mlir;

FailureOr<gpu::GPUModuleOp> heddle::mergeKernelModules(ModuleOp host) {
  SmallVector<gpu::GPUModuleOp> modules(host.getOps<gpu::GPUModuleOp>());
  if (modules.empty())
    return gpu::GPUModuleOp();
  gpu::GPUModuleOp merged = modules.front();
  SymbolTable mergedSymbols(merged);
  for (gpu::GPUModuleOp module : ArrayRef(modules).drop_front()) {
    SymbolTable symbols(module);
    for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
      auto symbol = dyn_cast<SymbolOpInterface>(op);
      Operation *twin =
          symbol ? mergedSymbols.lookup(symbol.getName()) : nullptr;
      if (!twin)
        continue;
      auto function = dyn_cast<FunctionOpInterface>(op);
      if (function && function.isExternal()) {
        symbols.erase(&op);
        continue;
      }
      // Renaming within the module misses the launches outside it.
      StringAttr old = symbol.getNameAttr();
      FailureOr<StringAttr> name =
          symbols.renameToUnique(&op, {&mergedSymbols});
      if (failed(name))
        return op.emitError("cannot be given a name of its own");
      host.walk([&](gpu::LaunchFuncOp launch) {
        if (launch.getKernel() ==
            SymbolRefAttr::get(module.getSymNameAttr(),
                               FlatSymbolRefAttr::get(old)))
          launch.setKernelAttr(SymbolRefAttr::get(
              module.getSymNameAttr(), FlatSymbolRefAttr::get(*name)));
      });
    }
    for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
      op.moveBefore(merged.getBody(), merged.getBody()->end());
      if (isa<SymbolOpInterface>(op))
        mergedSymbols.insert(&op);
    }
    if (failed(SymbolTable::replaceAllSymbolUses(
            module, merged.getSymNameAttr(), host)))
      return module.emitError("cannot be merged with the other kernels");
    module.erase();
  }
  return merged;
}

namespace {

/// Upstream's way to PTX, but a missing libdevice is an error.
class PtxEmitter : public LLVM::ModuleToObject {
public:
  PtxEmitter(Operation &module, StringRef chip, StringRef features,
             StringRef ptxas)
      : ModuleToObject(module, "nvptx64-nvidia-cuda", chip, features),
        ptxas(ptxas) {
    NVVM::SerializeGPUModuleBase::init();
  }

protected:
  std::optional<SmallVector<std::unique_ptr<llvm::Module>>>
  loadBitcodeFiles(llvm::Module &code) override {
    SmallVector<std::unique_ptr<llvm::Module>> libraries;
    if (llvm::none_of(code, [](const llvm::Function &function) {
          return function.isDeclaration() &&
                 function.getName().starts_with("__nv_");
        }))
      return libraries;
    llvm::Expected<std::string> path = findLibdevice(ptxas);
    if (!path) {
      emitError(module.getLoc(), toString(path.takeError()));
      return std::nullopt;
    }
    libraries.push_back(loadBitcodeFile(code.getContext(), *path));
    if (!libraries.back())
      return std::nullopt;
    return libraries;
  }

  FailureOr<SmallVector<char, 0>> moduleToObject(llvm::Module &code) override {
    FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
    if (failed(machine))
      return failure();
    FailureOr<SmallString<0>> ptx = translateModuleToISA(
        code, **machine, [&] { return emitError(module.getLoc()); });
    if (failed(ptx))
      return failure();
    return SmallVector<char, 0>(ptx->begin(), ptx->end());
  }

private:
  StringRef ptxas;
};

} // namespace

/// The split was checked for one entry count. With a smaller one it would hang.
static LogicalResult checkEntryRegisters(Location location, const Chip &chip,
                                         const KernelUsage &usage,
                                         const Budget &budget) {
  if (getAllocatedRegisters(chip, usage.registers) == budget.entry)
    return success();
  return emitError(location)
         << "ptxas starts '" << usage.name << "' with " << usage.registers
         << " registers, but its split was planned for " << budget.entry;
}

static LogicalResult reportLog(gpu::GPUModuleOp kernels, const Chip &chip,
                               const llvm::StringMap<Budget> &budgets,
                               const PtxasLog &log, bool explain) {
  SymbolTable symbols(kernels);
  auto locate = [&](StringRef name) {
    Operation *kernel = symbols.lookup(name);
    return kernel ? kernel->getLoc() : kernels.getLoc();
  };
  bool sound = true;
  for (const PtxasMessage &message : log.messages) {
    Location location = locate(message.function);
    if (message.kind == PtxasMessage::Kind::Warning) {
      emitWarning(location, "ptxas: ") << message.text;
      continue;
    }
    sound = false;
    emitError(location, message.kind == PtxasMessage::Kind::DroppedSetmaxnreg
                            ? "ptxas dropped setmaxnreg: "
                            : "ptxas serialized wgmma: ")
        << message.text;
  }

  for (const KernelUsage &usage : log.kernels) {
    if (explain)
      emitRemark(locate(usage.name))
          << "ptxas: " << usage.registers << " registers at entry, "
          << usage.spillStoreBytes << " bytes of spills, " << usage.stackBytes
          << " bytes of stack";
    if (usage.spillStoreBytes > 0 || usage.spillLoadBytes > 0)
      emitWarning(locate(usage.name))
          << "'" << usage.name
          << "' spills registers: " << usage.spillStoreBytes
          << " bytes stored and " << usage.spillLoadBytes
          << " loaded; a smaller tile would avoid that";
    if (auto budget = budgets.find(usage.name);
        budget != budgets.end() && sound)
      sound = succeeded(
          checkEntryRegisters(locate(usage.name), chip, usage, budget->second));
  }
  return success(sound);
}

FailureOr<DeviceCode> heddle::emitDeviceCode(gpu::GPUModuleOp kernels,
                                             const Chip &chip,
                                             const CompileOptions &options) {
  std::string features = "+ptx" + std::to_string(chip.ptxVersion);
  std::optional<SmallVector<char, 0>> ptx =
      PtxEmitter(*kernels, chip.name, features, options.ptxas).run();
  if (!ptx)
    return failure();
  DeviceCode code{std::string(ptx->begin(), ptx->end()), ""};

  // LLVM may have merged or copied branches, so the PTX is checked as well.
  llvm::StringMap<Budget> budgets;
  if (auto reports = llvm::expectedToOptional(checkPtx(code.ptx, "<ptx>", {})))
    for (const KernelReport &report : *reports) {
      if (report.verdict == Verdict::Error)
        return emitError(kernels.getLoc())
               << "in the PTX of '" << report.name
               << "': " << report.findings.front().message;
      if (report.budget)
        budgets[report.name] = *report.budget;
    }

  Location nowhere = UnknownLoc::get(kernels.getContext());
  llvm::Expected<std::string> ptxas = findPtxas(options.ptxas);
  if (!ptxas) {
    std::string reason = toString(ptxas.takeError());
    if (options.kind != OutputKind::Ptx)
      return emitError(nowhere, reason);
    emitRemark(nowhere, "the PTX is not checked: ") << reason;
    return code;
  }
  llvm::Expected<Assembly> assembly = assemble(*ptxas, code.ptx, chip.name);
  if (!assembly)
    return emitError(nowhere, toString(assembly.takeError()));
  if (failed(reportLog(kernels, chip, budgets, assembly->log,
                       options.lowering.explain)))
    return failure();
  code.cubin = std::move(assembly->cubin);
  return code;
}
