//===- EmitPtx.h - From a lowered gpu.module to PTX -------------*- C++ -*-===//

#ifndef HEDDLE_KERNELPASSES_EMITPTX_H
#define HEDDLE_KERNELPASSES_EMITPTX_H

#include "heddle/Resources/Chip.h"
#include "mlir/IR/Operation.h"

namespace heddle {

/// The driver finds the pragma in PTX by the text that the pass wrote.
constexpr llvm::StringLiteral kSpillPragma =
    ".pragma \"enable_smem_spilling\";";

/// Upstream's way to PTX, except that a missing libdevice is an error. That is
/// looked for beside `ptxas` first, if one is named.
mlir::FailureOr<std::string> emitPtx(mlir::Operation *module, const Chip &chip,
                                     llvm::StringRef ptxas);

/// The same for PTX that is joined to other PTX. All that is private to it gets
/// `suffix` in its name.
mlir::FailureOr<std::string> emitPtxPart(mlir::Operation *module,
                                         const Chip &chip,
                                         llvm::StringRef ptxas,
                                         llvm::StringRef suffix);

} // namespace heddle

#endif // HEDDLE_KERNELPASSES_EMITPTX_H
