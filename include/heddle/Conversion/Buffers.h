//===- Buffers.h - What is known about memrefs ------------------*- C++ -*-===//

#ifndef HEDDLE_CONVERSION_BUFFERS_H
#define HEDDLE_CONVERSION_BUFFERS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace heddle {

/// The memref that `op` gives another view of, or null if it does no such
/// thing.
mlir::Value getViewSource(mlir::Operation *op);

/// The buffer that `memref` is a view of.
mlir::Value getRootBuffer(mlir::Value memref);

/// Whether `memref` is a buffer of its own, as an allocation's result is.
bool isAllocation(mlir::Value memref);

/// Whether `memref` is known to have no gaps, and to be row-major.
bool isContiguous(mlir::Value memref);

/// Whether the base of `memref` is on a multiple of 16 bytes, given that those
/// of arguments and allocations are.
bool hasAlignedBase(mlir::Value memref);

enum class Overlap : uint8_t { No, Unknown, Yes };

/// Whether two memrefs share memory, given that a function's arguments do not
/// wherever one of them is written.
Overlap getOverlap(mlir::Value a, mlir::Value b);

/// Whether `op` may write `buffer`, or may read or write it.
bool mayWrite(mlir::Operation *op, mlir::Value buffer);
bool mayTouch(mlir::Operation *op, mlir::Value buffer);

/// Frees `allocation` after the last op that uses it or a view of it, unless it
/// is freed already or may live on under another name.
void freeAfterLastUse(mlir::Value allocation);

} // namespace heddle

#endif // HEDDLE_CONVERSION_BUFFERS_H
