//===- DeviceCode.h - PTX and cubins ----------------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_DRIVER_DEVICECODE_H
#define HEDDLE_LIB_DRIVER_DEVICECODE_H

#include "heddle/Driver/Compile.h"
#include "heddle/Resources/Chip.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace heddle {

struct DeviceCode {
  std::string ptx;
  /// Empty if only PTX was asked for and there is no ptxas.
  std::string cubin;
};

/// Moves all kernels into one `gpu.module`. That is null if there are none.
mlir::FailureOr<mlir::gpu::GPUModuleOp> mergeKernelModules(mlir::ModuleOp host);

/// Emits and assembles `kernels`, and reports what ptxas really did.
mlir::FailureOr<DeviceCode> emitDeviceCode(mlir::gpu::GPUModuleOp kernels,
                                           const Chip &chip,
                                           const CompileOptions &options);

} // namespace heddle

#endif // HEDDLE_LIB_DRIVER_DEVICECODE_H
