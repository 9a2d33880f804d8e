//===- Arrangement.h - Axes as the dimensions of a GEMM ---------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_LINALGTOHEDDLE_ARRANGEMENT_H
#define HEDDLE_LIB_CONVERSION_LINALGTOHEDDLE_ARRANGEMENT_H

#include "Fusion.h"

namespace heddle {

/// Axes that are contiguous in every array, and so count as one.
struct Dimension {
  Extent size = 1;
  /// The innermost of them, or kOrigin if there is none.
  Axis axis = kOrigin;
};
using Dimensions = llvm::SmallVector<Dimension>;

struct Arrangement {
  /// `arrays` are the addresses of all that is read or written, and the last is
  /// the result that is to be stored fastest.
  Arrangement(const Fusion &fusion, llvm::ArrayRef<Index> arrays);

  Dimensions ofResult() const;
  Dimensions ofFactor(bool isLhs) const;

  /// The side of each product that is the lhs.
  size_t lhsSide = 0;
  Dimensions batch;
  Dimensions outerK;
  Dimension m;
  Dimension n;
  Dimension k;
};

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_LINALGTOHEDDLE_ARRANGEMENT_H
