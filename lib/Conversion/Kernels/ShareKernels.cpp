//===- ShareKernels.cpp - One kernel for all that are alike ---------------===//
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/IR/Dialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Threading.h"

namespace heddle {
#define GEN_PASS_DEF_SHAREKERNELSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

/// The text of `kernel` without its names and locations.
static std::string spell(FunctionOpInterface kernel,
                         const SymbolTable &symbols) {
  OwningOpRef<FunctionOpInterface> copy = kernel.clone();
  copy->setName("kernel");
  copy.get()->removeAttr(HeddleDialect::kIdAttrName);
  std::string text;
  llvm::raw_string_ostream out(text);
  // Each kernel has shared memory of its own, of which only the size matters.
  copy->walk([&](LLVM::AddressOfOp address) {
    if (auto memory = symbols.lookup<LLVM::GlobalOp>(address.getGlobalName())) {
      out << memory.getType();
      address.setGlobalName("memory");
    }
  });
  copy->print(out, OpPrintingFlags().printGenericOpForm().useLocalScope());
  return text;
}

namespace {

struct ShareKernels : heddle::impl::ShareKernelsPassBase<ShareKernels> {
  using Launches = DenseMap<Attribute, SmallVector<gpu::LaunchFuncOp>>;

  void share(gpu::GPUModuleOp module, const Launches &launches) {
    auto getSymbol = [&](FunctionOpInterface kernel) {
      return SymbolRefAttr::get(module.getSymNameAttr(),
                                FlatSymbolRefAttr::get(kernel));
    };
    auto kernels = llvm::filter_to_vector(
        module.getOps<FunctionOpInterface>(), [&](FunctionOpInterface kernel) {
          return launches.contains(getSymbol(kernel));
        });
    if (kernels.size() < 2)
      return;
    SymbolTable symbols(module);
    std::vector<std::string> texts(kernels.size());
    parallelFor(&getContext(), 0, kernels.size(), [&](size_t index) {
      texts[index] = spell(kernels[index], symbols);
    });

    // The runtime counts once how many blocks of a kernel fit.
    std::map<std::pair<StringRef, std::optional<int64_t>>, FunctionOpInterface>
        firsts;
    for (auto [kernel, text] : llvm::zip_equal(kernels, texts)) {
      SmallVector<gpu::LaunchFuncOp> own = launches.lookup(getSymbol(kernel));
      Value bytes = own.front().getDynamicSharedMemorySize();
      auto [first, isNew] = firsts.try_emplace(
          {text, bytes ? getConstantIntValue(bytes) : 0}, kernel);
      if (isNew)
        continue;
      for (gpu::LaunchFuncOp launch : own)
        launch.setKernelAttr(getSymbol(first->second));
      if (Attribute id = kernel->getAttr(HeddleDialect::kIdAttrName))
        own.front()->setAttr(HeddleDialect::kIdAttrName, id);
      kernel.erase();
    }
  }

  void runOnOperation() override {
    Launches launches;
    getOperation().walk([&](gpu::LaunchFuncOp launch) {
      if (SymbolTable::getNearestSymbolTable(launch) == getOperation())
        launches[launch.getKernel()].push_back(launch);
    });
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      if (module->hasAttr(HeddleDialect::kOwnAttrName))
        share(module, launches);
  }
};

} // namespace
