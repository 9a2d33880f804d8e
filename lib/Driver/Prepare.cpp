//===- Prepare.cpp - What comes before any pipeline -----------------------===//

#include "Prepare.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace heddle;
using namespace mlir;

LogicalResult heddle::runPipeline(ModuleOp module,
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

LogicalResult heddle::prepareInput(ModuleOp module, bool keepsUnused) {
  if (failed(checkDialects(module)))
    return failure();
  module.getContext()
      ->loadDialect<bufferization::BufferizationDialect, gpu::GPUDialect,
                    LLVM::LLVMDialect, memref::MemRefDialect>();
  protectInputs(module);
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  for (auto function : module.getOps<func::FuncOp>())
    if (keepsUnused && !function.isExternal() && users.useEmpty(function))
      function.setPublic();
  return success();
}
