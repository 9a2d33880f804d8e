//===- TransformOps.h - Heddle in transform scripts -------------*- C++ -*-===//

#ifndef HEDDLE_TRANSFORMOPS_TRANSFORMOPS_H
#define HEDDLE_TRANSFORMOPS_TRANSFORMOPS_H

#include "mlir/IR/DialectRegistry.h"

namespace heddle {

/// Adds the `transform.heddle` ops to the transform dialect.
void registerTransformOps(mlir::DialectRegistry &registry);

} // namespace heddle

#endif // HEDDLE_TRANSFORMOPS_TRANSFORMOPS_H
