//===- Products.h - The instruction families --------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HEDDLETONVVM_PRODUCTS_H
#define HEDDLE_LIB_CONVERSION_HEDDLETONVVM_PRODUCTS_H

#include "Fragments.h"

namespace heddle {

/// One `heddle.mma`, as this thread's warp sees it.
struct Product {
  AccumulatorType type;
  SharedTile lhs;
  SharedTile rhs;
  /// Where the warp's, or its warpgroup's, part of the result starts.
  Position origin;
  mlir::Value lane;
};

/// Starts the product, on top of the fragments `addend` unless that is null.
mlir::Value buildWgmma(IntBuilder &b, const Product &product,
                       mlir::Value addend);

/// Keeps the readers of fragments below this point, and their writers above it.
mlir::Value pinRegisters(IntBuilder &b, mlir::Value fragments);

/// The registers of each slab.
using Sums = llvm::SmallVector<llvm::SmallVector<mlir::Value>>;
Sums unpackSums(IntBuilder &b, AccumulatorType type, mlir::Value fragments);
mlir::Value packSums(IntBuilder &b, AccumulatorType type,
                     llvm::ArrayRef<llvm::SmallVector<mlir::Value>> sums);
/// Adds two floats or two integers.
mlir::Value addSums(IntBuilder &b, mlir::Value x, mlir::Value y);

/// Add the product to `sums`.
void buildMmaSync(IntBuilder &b, const Product &product, Sums &sums);
void buildFma(IntBuilder &b, const Product &product, Sums &sums);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HEDDLETONVVM_PRODUCTS_H
