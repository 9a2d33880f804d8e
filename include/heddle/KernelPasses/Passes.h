//===- Passes.h - Rewrites for any NVVM kernel ------------------*- C++ -*-===//

#ifndef HEDDLE_KERNELPASSES_PASSES_H
#define HEDDLE_KERNELPASSES_PASSES_H

#include "mlir/Pass/Pass.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/KernelPasses/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_KERNELPASSES_PASSES_H
