//===- Staging.h - Stores through shared memory -----------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HEDDLETONVVM_STAGING_H
#define HEDDLE_LIB_CONVERSION_HEDDLETONVVM_STAGING_H

#include "Tiles.h"

namespace heddle {

/// One matrix of an array.
struct Window {
  /// `index`, or the start of the last `run` elements if it is past that.
  mlir::Value clamp(IntBuilder &b, int64_t dim, mlir::Value index,
                    int64_t run = 1) const {
    return b.min(index, b.sub(array.getSize(b, dim), run));
  }
  mlir::Value getElement(IntBuilder &b, Position at) const;
  mlir::Value contains(IntBuilder &b, Position at) const {
    mlir::Value inside = array.isInside(b, getIndices(at));
    return endRow ? b.mask(inside, b.less(at.row, endRow)) : inside;
  }
  llvm::SmallVector<mlir::Value> getIndices(Position at) const;

  KernelArray array;
  mlir::ValueRange batch;
  bool evictFirst;
  /// If set, no row from this on is stored.
  mlir::Value endRow;
};

/// Stores a warp's strip at `origin`, which is a multiple of `alignment`
/// columns into its tile. Returns the pairs that are too few for a box, and
/// moves `origin` to them.
llvm::ArrayRef<mlir::Value> storeStaged(IntBuilder &b, Role &role,
                                        const Window &output, int64_t alignment,
                                        llvm::ArrayRef<mlir::Value> pairs,
                                        Position &origin);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HEDDLETONVVM_STAGING_H
