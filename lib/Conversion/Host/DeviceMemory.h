//===- DeviceMemory.h - Host code over device memory ------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HOST_DEVICEMEMORY_H
#define HEDDLE_LIB_CONVERSION_HOST_DEVICEMEMORY_H

#include "RuntimeCalls.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace heddle {

/// The dynamic numbers of a memref, in elements, as i64 values.
struct DynamicLayout {
  mlir::ValueRange sizes = {};
  /// Not used for the identity layout.
  mlir::ValueRange strides = {};
  mlir::Value offset = {};
};

/// The memref of the strided `type` whose buffer starts at `base`.
mlir::Value buildMemRef(mlir::ImplicitLocOpBuilder &b, mlir::MemRefType type,
                        mlir::Value base, const DynamicLayout &layout = {});

/// Builds what replaces `allocation`: `getBase` turns its bytes into a pointer.
/// Returns null if its layout is not contiguous.
mlir::Value
buildAllocation(mlir::ImplicitLocOpBuilder &b, mlir::Operation *allocation,
                llvm::function_ref<mlir::Value(mlir::Value bytes)> getBase);

/// The bytes of a contiguous array.
mlir::Value getBytes(mlir::ImplicitLocOpBuilder &b, const HostArray &array);

/// Builds the runtime call that replaces `op`, if it is an allocation, a
/// contiguous copy or an assertion.
bool replaceWithCall(RuntimeCalls &runtime, mlir::Operation *op);

/// Replaces `op` with the constant's copy on the device.
mlir::LogicalResult lowerConstant(RuntimeCalls &runtime,
                                  mlir::memref::GetGlobalOp op);

/// Keeps a division by zero from trapping.
void guardDivisions(mlir::func::FuncOp function);

/// Rewrites allocations, constants, copies and assertions as runtime calls, and
/// reports any other op that would have the host touch an array.
mlir::LogicalResult lowerDeviceMemory(RuntimeCalls &runtime,
                                      mlir::func::FuncOp function);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_DEVICEMEMORY_H
