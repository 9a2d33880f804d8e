//===- CheckMLIR.h - Checking kernels in MLIR -------------------*- C++ -*-===//

#ifndef HEDDLE_CHECK_CHECKMLIR_H
#define HEDDLE_CHECK_CHECKMLIR_H

#include "heddle/Check/Check.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"

namespace heddle {

/// The `gpu.func` and `llvm.func` kernels at or under `root`.
llvm::SmallVector<mlir::FunctionOpInterface> findKernels(mlir::Operation *root);

/// Checks `kernels` against their bounds and their launches under `root`.
std::vector<KernelReport>
checkKernels(mlir::Operation *root,
             llvm::ArrayRef<mlir::FunctionOpInterface> kernels,
             const CheckOptions &options);

/// Checks every kernel under `root`, and reports those not yet outlined as
/// unknown.
std::vector<KernelReport> checkAllKernels(mlir::Operation *root,
                                          const CheckOptions &options);

/// Emits the findings of a report of checkKernels as diagnostics.
void emitFindings(mlir::MLIRContext *context, const KernelReport &report);

/// Which warpgroups run what in a kernel.
struct WarpgroupMap {
  std::string chip;
  BlockShape shape;
  int64_t minBlocks = 1;
  bool setsRegisters = false;
  /// For each block, a bit for each warpgroup that has a thread that may run
  /// it.
  llvm::DenseMap<mlir::Block *, unsigned> reaching;
  /// The blocks outside of loops that only whole warpgroups run.
  llvm::DenseSet<mlir::Block *> whole;
};

/// It is an error if the kernel's block shape is not known.
llvm::Expected<WarpgroupMap> mapWarpgroups(mlir::Operation *root,
                                           mlir::FunctionOpInterface kernel,
                                           const CheckOptions &options);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Check/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_CHECK_CHECKMLIR_H
