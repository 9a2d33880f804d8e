//===- MatchGemms.h - Contractions as heddle.gemm ---------------*- C++ -*-===//

#ifndef HEDDLE_CONVERSION_MATCHGEMMS_H
#define HEDDLE_CONVERSION_MATCHGEMMS_H

#include "heddle/Dialect/IR/Ops.h"
#include "mlir/IR/PatternMatch.h"

namespace heddle {

/// Says why a contraction is not taken. It is `fatal` if it is wrong in itself.
using Decline = llvm::function_ref<void(mlir::Operation *,
                                        const llvm::Twine &reason, bool fatal)>;

/// Does the work of `heddle-match-gemm` for `contractions`, and returns the
/// GEMMs that stand for them. `arithmetic` is what they may use.
llvm::SmallVector<GemmOp>
matchGemms(mlir::RewriterBase &rewriter,
           llvm::ArrayRef<mlir::Operation *> contractions, const Chip &chip,
           Arithmetic arithmetic, Decline decline);

/// The same, which may also `explain` why each epilogue ends where it does.
llvm::SmallVector<GemmOp>
matchGemms(mlir::RewriterBase &rewriter,
           llvm::ArrayRef<mlir::Operation *> contractions, const Chip &chip,
           Arithmetic arithmetic, Decline decline, bool explain);

Arithmetic getAllowedArithmetic(bool allowTf32, bool fp8FastAccumulate);

} // namespace heddle

#endif // HEDDLE_CONVERSION_MATCHGEMMS_H
