//===- Results.h - Results that the caller allocates ------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HOST_RESULTS_H
#define HEDDLE_LIB_CONVERSION_HOST_RESULTS_H

#include "RuntimeCalls.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace heddle {

/// The type of the array that the caller provides for a result of `type`.
mlir::Type getResultArrayType(mlir::Type type);

/// Turns the results of `function` into arguments that it writes.
void appendResultArguments(RuntimeCalls &runtime, mlir::func::FuncOp function);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_RESULTS_H
