//===- ArrayLayout.h - What the copy engine can address ---------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_IR_ARRAYLAYOUT_H
#define HEDDLE_DIALECT_IR_ARRAYLAYOUT_H

#include "heddle/Dialect/IR/Dialect.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

namespace heddle {

/// The size of a scalar, or of an element of a shaped type.
int64_t getElementBytes(mlir::Type type);

/// Checks that threads can address `type`: it is in device memory, and its
/// sizes and strides are known.
llvm::Error checkAddressable(mlir::MemRefType type);

/// Checks that the copy engine can move windows of the last two dimensions of
/// `type` as matrices in the order `major`.
llvm::Error checkCopyable(mlir::MemRefType type, Major major);

/// The order in which `type` is copyable.
llvm::Expected<Major> getCopyableMajor(mlir::MemRefType type);

/// Checks that `type` is addressable and that no two elements share a place.
llvm::Error checkWritable(mlir::MemRefType type);

/// Whether the copy engine can write `type`. At the end of a row it writes a
/// whole 16-byte piece, even past the last element.
bool isBulkStorable(mlir::MemRefType type);

/// The order that the strides of an addressable `type` come closest to.
Major getNearestMajor(mlir::MemRefType type);

} // namespace heddle

#endif // HEDDLE_DIALECT_IR_ARRAYLAYOUT_H
