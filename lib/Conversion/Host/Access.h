//===- Access.h - Whether a function writes an array ------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HOST_ACCESS_H
#define HEDDLE_LIB_CONVERSION_HOST_ACCESS_H

#include "heddle/Conversion/Export.h"
#include "mlir/IR/SymbolTable.h"

namespace heddle {

/// How a function treats `argument`, under all its aliases.
Parameter::Access getAccess(mlir::Value argument,
                            mlir::SymbolTableCollection &symbols);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_ACCESS_H
