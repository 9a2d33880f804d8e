//===- EmitPtx.cpp - From a lowered gpu.module to PTX ---------------------===//

#include "heddle/KernelPasses/EmitPtx.h"

#include "heddle/Toolchain/Tools.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "llvm/IR/Module.h"

using namespace heddle;
using namespace mlir;

namespace {

class PtxEmitter : public LLVM::ModuleToObject {
public:
  PtxEmitter(Operation &module, StringRef chip, StringRef features,
             StringRef ptxas, StringRef suffix)
      : ModuleToObject(module, "nvptx64-nvidia-cuda", chip, features),
        ptxas(ptxas), suffix(suffix) {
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
    // Its slow paths ask to stay calls, which would serialize wgmma.
    for (llvm::Function &function : *libraries.back())
      if (function.hasFnAttribute(llvm::Attribute::NoInline)) {
        function.removeFnAttr(llvm::Attribute::NoInline);
        function.addFnAttr(llvm::Attribute::AlwaysInline);
      }
    return libraries;
  }

  FailureOr<SmallVector<char, 0>> moduleToObject(llvm::Module &code) override {
    FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
    if (failed(machine))
      return failure();
    for (llvm::GlobalValue &symbol : code.global_values())
      if (symbol.hasLocalLinkage() && !suffix.empty())
        symbol.setName(symbol.getName().str() + suffix);
    FailureOr<SmallString<0>> ptx = translateModuleToISA(
        code, **machine, [&] { return emitError(module.getLoc()); });
    if (failed(ptx))
      return failure();
    return SmallVector<char, 0>(ptx->begin(), ptx->end());
  }

private:
  StringRef ptxas;
  StringRef suffix;
};

} // namespace

FailureOr<std::string> heddle::emitPtx(Operation *module, const Chip &chip,
                                       StringRef ptxas) {
  return emitPtxPart(module, chip, ptxas, /*suffix=*/"");
}

FailureOr<std::string> heddle::emitPtxPart(Operation *module, const Chip &chip,
                                           StringRef ptxas, StringRef suffix) {
  std::string features = "+ptx" + std::to_string(chip.ptxVersion);
  std::optional<SmallVector<char, 0>> ptx =
      PtxEmitter(*module, chip.name, features, ptxas, suffix).run();
  if (!ptx)
    return failure();
  return std::string(ptx->begin(), ptx->end());
}
