//===- Prepare.h - What comes before any pipeline ---------------*- C++ -*-===//

#ifndef HEDDLE_LIB_DRIVER_PREPARE_H
#define HEDDLE_LIB_DRIVER_PREPARE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace heddle {

/// Refuses the ops of front ends, and readies the rest for bufferization. With
/// `keepsUnused`, a private function that nothing calls is still wanted.
mlir::LogicalResult prepareInput(mlir::ModuleOp module, bool keepsUnused);

mlir::LogicalResult
runPipeline(mlir::ModuleOp module,
            llvm::function_ref<void(mlir::OpPassManager &)> build);

/// Adds `step` as a pass, which shows under `name` in timings and IR dumps.
void addStep(mlir::OpPassManager &passes, llvm::StringRef name,
             std::function<mlir::LogicalResult(mlir::ModuleOp)> step);

} // namespace heddle

#endif // HEDDLE_LIB_DRIVER_PREPARE_H
