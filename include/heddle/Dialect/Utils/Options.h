//===- Options.h - Options that passes share --------------------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_UTILS_OPTIONS_H
#define HEDDLE_DIALECT_UTILS_OPTIONS_H

#include "heddle/Dialect/IR/Dialect.h"
#include "heddle/Resources/Chip.h"

namespace heddle {

/// The chip called `name`, or null after an error at `op`.
const Chip *getChipOrReport(mlir::Operation *op, llvm::StringRef name);

/// Parses a `#heddle.schedule<...>`, or only its fields, or returns null after
/// an error at `location`.
ScheduleAttr parseScheduleOption(mlir::Location location, llvm::StringRef text);

} // namespace heddle

#endif // HEDDLE_DIALECT_UTILS_OPTIONS_H
