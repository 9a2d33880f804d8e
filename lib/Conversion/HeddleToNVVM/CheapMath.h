//===- CheapMath.h - Activations for narrow results -------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HEDDLETONVVM_CHEAPMATH_H
#define HEDDLE_LIB_CONVERSION_HEDDLETONVVM_CHEAPMATH_H

#include "heddle/Dialect/Utils/IntBuilder.h"
#include "llvm/ADT/DenseSet.h"

namespace heddle {

/// Finds the f32 ops of an epilogue in which an error of 1e-6 cannot show,
/// because all that follows is continuous and ends in a rounding to 16 bits.
class CheapMath {
public:
  explicit CheapMath(mlir::Block &body);

  /// A shorter form of `op` on these operands, or null if it has to stay exact.
  mlir::Value build(IntBuilder &b, mlir::Operation &op,
                    mlir::ValueRange operands) const;

private:
  llvm::DenseSet<mlir::Operation *> tolerant;
};

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HEDDLETONVVM_CHEAPMATH_H
