//===- Formulas.h - Indices in a loop, as affine expressions ----*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_UNTILE_FORMULAS_H
#define HEDDLE_LIB_CONVERSION_UNTILE_FORMULAS_H
#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace heddle {

/// The indices in a loop's body as affine expressions. Its counters are the
/// dimensions, and all that is not affine in them is a symbol.
class Formulas {
public:
  /// What is built goes to `b`, which has to end up before the loop.
  Formulas(mlir::LoopLikeOpInterface loop, mlir::ImplicitLocOpBuilder &b);

  struct Counter {
    mlir::Value value;
    mlir::AffineExpr first;
    mlir::AffineExpr span;
    mlir::AffineExpr step;
    mlir::AffineExpr trips;
  };
  /// Those with a single trip are left out, and count as constants.
  llvm::ArrayRef<Counter> getCounters() const { return counters; }

  enum class Kind : uint8_t { Value, Size, Min, Max };
  struct Symbol {
    Kind kind;
    /// Of a size: the array. Else a value that it is, if there is one.
    mlir::Value value;
    int64_t dim = 0;
    /// Of a minimum or a maximum.
    llvm::SmallVector<mlir::AffineExpr> choices = {};
    bool varies = false;
  };
  /// What `expr` stands for, if it is one symbol.
  std::optional<Symbol> getSymbol(mlir::AffineExpr expr) const;

  mlir::AffineExpr get(mlir::OpFoldResult index);
  mlir::AffineExpr getSize(mlir::Value array, int64_t dim);
  mlir::AffineExpr choose(Kind kind, llvm::SmallVector<mlir::AffineExpr> among);
  mlir::AffineExpr simplify(mlir::AffineExpr expr) const;
  bool areEqual(mlir::AffineExpr x, mlir::AffineExpr y) const;

  /// Whether it is the same in every trip.
  bool isInvariant(mlir::AffineExpr expr) const;
  bool isInvariant(mlir::Value value);
  bool isInside(mlir::Value value) const;

  /// Computes something invariant before the loop.
  mlir::OpFoldResult build(mlir::AffineExpr expr);
  mlir::Value hoist(mlir::Value value);

private:
  mlir::AffineExpr compute(mlir::Value value);
  mlir::AffineExpr add(const Symbol &symbol);
  mlir::OpFoldResult build(const Symbol &symbol);

  mlir::LoopLikeOpInterface loop;
  mlir::ImplicitLocOpBuilder &b;
  llvm::SmallVector<Counter> counters;
  llvm::SmallVector<Symbol, 0> symbols;
  llvm::DenseMap<mlir::Value, mlir::AffineExpr> formulas;
  llvm::DenseMap<mlir::Value, bool> invariants;
  llvm::DenseMap<mlir::AffineExpr, mlir::OpFoldResult> built;
  mlir::IRMapping hoisted;
};

/// The dimensions that a `tensor.extract_slice`, a `memref.subview` or a slice
/// insertion leaves out of its smaller array.
llvm::SmallBitVector getDroppedDims(mlir::Operation *slice);

/// `array` before any casts.
mlir::Value skipCasts(mlir::Value array);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_UNTILE_FORMULAS_H
