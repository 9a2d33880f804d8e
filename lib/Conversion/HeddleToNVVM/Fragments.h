//===- Fragments.h - Accumulators in registers ------------------*- C++ -*-===//
//
// A consumer's part of an accumulator is a stack of slabs with 16 rows for each
// of its warps. All families lay those out as the tensor cores do. Of each 8
// columns, a lane holds four elements in consecutive registers:
//
//   row    = lane / 4 + 8 * (register % 4 / 2)
//   column = 8 * (register / 4) + 2 * (lane % 4) + register % 2
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_HEDDLETONVVM_FRAGMENTS_H
#define HEDDLE_LIB_CONVERSION_HEDDLETONVVM_FRAGMENTS_H

#include "Tiles.h"

namespace heddle {

/// An array with one struct of registers for each slab.
mlir::Type getFragmentsType(AccumulatorType type);

inline int64_t getSlabs(AccumulatorType type) {
  return type.getPartRows() / type.getTraits().rowStep;
}

/// The register that holds the first of a lane's two adjacent elements, in the
/// upper or lower eight rows of the eight columns from `column` on.
inline int64_t getPairRegister(int64_t column, int64_t half) {
  return column / 2 + 2 * half;
}

/// Where the part of this thread's consumer starts in the accumulator.
Position getPartOrigin(IntBuilder &b, Role &role, AccumulatorType type);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HEDDLETONVVM_FRAGMENTS_H
