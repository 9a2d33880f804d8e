//===- Outline.h - A launch as a kernel function ----------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HEDDLETONVVM_OUTLINE_H
#define HEDDLE_LIB_CONVERSION_HEDDLETONVVM_OUTLINE_H

#include "Kernel.h"

namespace heddle {

/// Whether `launch` uses the copy engine, its barriers or wgmma.
bool usesHopperUnits(LaunchOp launch);

/// Fills in `kernel.function` from the roles of `kernel.launch`, which it takes
/// out of the launch. `sharedMemory` is the symbol of its shared memory.
mlir::LogicalResult outlineKernel(Kernel &kernel,
                                  mlir::LLVM::GlobalOp sharedMemory);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HEDDLETONVVM_OUTLINE_H
