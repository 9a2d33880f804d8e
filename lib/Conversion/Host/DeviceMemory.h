//===- DeviceMemory.h - Host code over device memory ------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HOST_DEVICEMEMORY_H
#define HEDDLE_LIB_CONVERSION_HOST_DEVICEMEMORY_H

#include "RuntimeCalls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace heddle {

/// The memref of the addressable `type` whose buffer starts at `base`.
mlir::Value buildMemRef(mlir::ImplicitLocOpBuilder &b, mlir::MemRefType type,
                        mlir::Value base);

/// Turns the results of `function` into arguments that it writes.
void appendResultArguments(mlir::func::FuncOp function);

/// Rewrites allocations, copies and assertions as runtime calls, and reports
/// any other op that would have the host touch an array.
mlir::LogicalResult lowerDeviceMemory(RuntimeCalls &runtime,
                                      mlir::func::FuncOp function);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_DEVICEMEMORY_H
