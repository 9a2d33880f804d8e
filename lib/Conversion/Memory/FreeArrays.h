//===- FreeArrays.h - Freeing what host code allocates ----------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_MEMORY_FREEARRAYS_H
#define HEDDLE_LIB_CONVERSION_MEMORY_FREEARRAYS_H
#include "Origins.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace heddle {

struct FreeOptions {
  /// Whether a `memref.alloc` is device memory, as in a library.
  bool includesMemRefAlloc = false;
  /// If not, only what a loop allocates is freed.
  bool outsideOfLoops = false;
};

/// Frees each device array of `function` at the end of the block that is the
/// last to hold it, unless it is freed already or its address gets out.
void freeArrays(mlir::FunctionOpInterface function, const Origins &origins,
                FreeOptions options);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_MEMORY_FREEARRAYS_H
