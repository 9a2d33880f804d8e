//===- Options.h - Options that passes share --------------------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_UTILS_OPTIONS_H
#define HEDDLE_DIALECT_UTILS_OPTIONS_H

#include "heddle/Dialect/IR/Dialect.h"
#include "heddle/Resources/Chip.h"

namespace heddle {

/// The chip called `name`, or null after an error at `op`.
const Chip *getChipOrReport(mlir::Operation *op, llvm::StringRef name);

/// The chip to compile `root` for: `name`, or if that is empty the one that the
/// IR notes, or else sm_90a. A `name` is noted in turn. Null follows an error,
/// such as a `name` that contradicts the IR.
const Chip *settleChip(mlir::Operation *root, llvm::StringRef name);

/// Removes the notes of settleChip at and under `root`.
void forgetChip(mlir::Operation *root);

/// Parses a `#heddle.schedule<...>`, or only its fields, or returns null after
/// an error at `location`.
ScheduleAttr parseScheduleOption(mlir::Location location, llvm::StringRef text);

} // namespace heddle

#endif // HEDDLE_DIALECT_UTILS_OPTIONS_H
