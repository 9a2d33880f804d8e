//===- EntryPoints.h - The functions that C calls ---------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HOST_ENTRYPOINTS_H
#define HEDDLE_LIB_CONVERSION_HOST_ENTRYPOINTS_H

#include "RuntimeCalls.h"
#include "heddle/Conversion/Export.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace heddle {

/// Checks the caller's arrays, calls `callee`, and returns the status.
mlir::func::FuncOp buildEntryPoint(RuntimeCalls &runtime,
                                   mlir::func::FuncOp callee,
                                   const Signature &signature);

/// Runs the host code of `callee` alone, to learn the sizes of its results.
mlir::func::FuncOp buildSizesEntryPoint(RuntimeCalls &runtime,
                                        mlir::func::FuncOp callee,
                                        const Signature &signature);

/// Adds a function that loads the kernels and the constants of `module`, whose
/// device memory is lowered.
mlir::func::FuncOp buildLoader(RuntimeCalls &runtime, mlir::ModuleOp module);

/// The entry point that calls that function.
mlir::func::FuncOp buildLoadEntryPoint(RuntimeCalls &runtime,
                                       const Signature &signature,
                                       mlir::func::FuncOp loader);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_ENTRYPOINTS_H
