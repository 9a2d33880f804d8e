//===- Passes.h - Passes within the dialect ---------------------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_TRANSFORMS_PASSES_H
#define HEDDLE_DIALECT_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Dialect/Transforms/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_DIALECT_TRANSFORMS_PASSES_H
