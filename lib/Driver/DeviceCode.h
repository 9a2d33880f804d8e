//===- DeviceCode.h - PTX and cubins ----------------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_DRIVER_DEVICECODE_H
#define HEDDLE_LIB_DRIVER_DEVICECODE_H

#include "heddle/Driver/Compile.h"
#include "heddle/Resources/Chip.h"
#include "heddle/Toolchain/PtxasLog.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace heddle {

/// What a kernel really takes.
struct KernelFigures {
  KernelUsage usage;
  /// Static and dynamic, and the part of it that the spill pragma added.
  int64_t sharedBytes = 0;
  int64_t movedBytes = 0;
  /// On one multiprocessor, and of the launch. Each is 0 if unknown.
  int64_t blocks = 0;
  int64_t waves = 0;
};

struct DeviceCode {
  std::string ptx;
  /// Empty if only PTX was asked for and there is no ptxas.
  std::string cubin;
  /// Filled only if an explanation or a report is asked for.
  llvm::StringMap<KernelFigures> kernels;
};

/// Moves all kernels into one `gpu.module`. That is null if there are none.
mlir::FailureOr<mlir::gpu::GPUModuleOp> mergeKernelModules(mlir::ModuleOp host);

/// Emits and assembles `kernels`, and reports what ptxas really did.
mlir::FailureOr<DeviceCode> emitDeviceCode(mlir::gpu::GPUModuleOp kernels,
                                           const Chip &chip,
                                           const CompileOptions &options);

} // namespace heddle

#endif // HEDDLE_LIB_DRIVER_DEVICECODE_H
