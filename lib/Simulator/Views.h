//===- Views.h - Ops that give another view of an array ---------*- C++ -*-===//

#ifndef HEDDLE_LIB_SIMULATOR_VIEWS_H
#define HEDDLE_LIB_SIMULATOR_VIEWS_H

#include "Thread.h"

namespace heddle::sim {

/// The result of `op`, or nothing if it is no view.
std::optional<Array> makeView(Thread &thread, mlir::Operation *op);

} // namespace heddle::sim

#endif // HEDDLE_LIB_SIMULATOR_VIEWS_H
