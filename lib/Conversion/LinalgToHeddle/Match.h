//===- Match.h - Recognizing a GEMM -----------------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_LINALGTOHEDDLE_MATCH_H
#define HEDDLE_LIB_CONVERSION_LINALGTOHEDDLE_MATCH_H

#include "heddle/Resources/Chip.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace heddle {

/// A tensor or memref, read as it is or with its two dimensions swapped.
struct MatrixView {
  mlir::Value value;
  bool transposed = false;
};

/// A matmul and the ops around it that can become one `heddle.gemm`.
struct GemmMatch {
  mlir::linalg::MatmulOp matmul;
  /// The factors, ordered so that the result is row-major.
  MatrixView lhs;
  MatrixView rhs;
  /// Whether that order sees the result and the initial value transposed.
  bool resultTransposed = false;

  /// What the sums start from: an array, a scalar, or null for zero.
  mlir::Value initial;
  /// The fill that supplies a scalar or zero start.
  mlir::linalg::FillOp fill;

  /// The op that narrows the sums, and the tensor or memref that it writes.
  mlir::Operation *truncation = nullptr;
  mlir::Value narrowResult;
  /// The f32 result, or null if only the truncation reads it.
  mlir::Value wideResult;
};

/// The GEMM around `matmul`, or the reason why there is none.
llvm::Expected<GemmMatch> matchGemm(mlir::linalg::MatmulOp matmul,
                                    const Chip &chip);

/// The memref that holds `value` already, if there is one.
mlir::Value findBuffer(mlir::Value value);

/// The type of the memref that holds, or will hold, `value`.
mlir::MemRefType getBufferType(mlir::Value value);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_LINALGTOHEDDLE_MATCH_H
