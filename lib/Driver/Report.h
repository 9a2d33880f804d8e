//===- Report.h - What the compiler chose, as JSON --------------*- C++ -*-===//

#ifndef HEDDLE_LIB_DRIVER_REPORT_H
#define HEDDLE_LIB_DRIVER_REPORT_H

#include "DeviceCode.h"
#include "heddle/Schedule/Select.h"

namespace heddle {

/// The choice for one GEMM.
struct Choice {
  Selection selection;
  /// For heddle-tune, if it can time the GEMM: its key, and a function of it
  /// alone.
  std::string key;
  std::string source;
};

/// Repeats the selection for every `heddle.gemm` that will become a kernel.
/// The GEMM gets the place of its choice as its `heddle.id`.
std::vector<Choice> collectChoices(mlir::ModuleOp module, const Chip &chip,
                                   const LoweringOptions &options);

/// The report that docs/compiling.md describes.
std::string writeReport(mlir::gpu::GPUModuleOp kernels, const Chip &chip,
                        llvm::ArrayRef<Choice> choices, const DeviceCode &code);

} // namespace heddle

#endif // HEDDLE_LIB_DRIVER_REPORT_H
