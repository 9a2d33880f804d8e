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

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_ENTRYPOINTS_H
