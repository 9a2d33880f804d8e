//===- Scalars.h - Ops on scalars -------------------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_SIMULATOR_SCALARS_H
#define HEDDLE_LIB_SIMULATOR_SCALARS_H

#include "heddle/Simulator/Values.h"
#include "mlir/IR/Operation.h"

#include <functional>

namespace heddle::sim {

/// Computes a result from up to three operands.
using ScalarFunction = std::function<Scalar(Scalar, Scalar, Scalar)>;

/// How `result` is computed, or null if by no op on scalars that can be run.
/// What is undefined, such as a division by zero, gives 0 or NaN.
ScalarFunction getScalarFunction(mlir::OpResult result);

/// The number in an integer or a float attribute, as `type`.
std::optional<Scalar> fromAttribute(mlir::Attribute attribute, mlir::Type type);

} // namespace heddle::sim

#endif // HEDDLE_LIB_SIMULATOR_SCALARS_H
