//===- Fragments.h - Accumulators in registers ------------------*- C++ -*-===//
//
// A warpgroup's part of an accumulator is a stack of slabs, each the 64 rows of
// one instruction. Warp w holds rows 16w to 16w + 15 of every slab. Of each 8
// columns of those, a lane holds four elements in consecutive registers:
//
//   row    = lane / 4 + 8 * (register % 4 / 2)
//   column = 8 * (register / 4) + 2 * (lane % 4) + register % 2
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_HEDDLETONVVM_WGMMA_FRAGMENTS_H
#define HEDDLE_LIB_CONVERSION_HEDDLETONVVM_WGMMA_FRAGMENTS_H

#include "lib/Conversion/HeddleToNVVM/Kernel.h"

namespace heddle {

/// An array with one struct of registers for each slab.
mlir::Type getFragmentsType(AccumulatorType type);

inline int64_t getSlabs(AccumulatorType type) {
  return type.getPartRows() / kWgmmaRows;
}

/// The register that holds the first of a lane's two adjacent elements, in the
/// upper or lower eight rows of the eight columns from `column` on.
inline int64_t getPairRegister(int64_t column, int64_t half) {
  return column / 2 + 2 * half;
}

/// A row and a column.
struct Position {
  mlir::Value row;
  mlir::Value column;
};

/// Where the part of this thread's warpgroup starts in the accumulator.
Position getPartOrigin(IntBuilder &b, Role &role, AccumulatorType type);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HEDDLETONVVM_WGMMA_FRAGMENTS_H
