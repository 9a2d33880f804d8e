//===- Views.h - Ops that give another view of an array ---------*- C++ -*-===//

#ifndef HEDDLE_LIB_SIMULATOR_VIEWS_H
#define HEDDLE_LIB_SIMULATOR_VIEWS_H

#include "Thread.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/SmallBitVector.h"

namespace heddle::sim {

/// The result of `op`, or nothing if it is no view.
std::optional<Array> makeView(Thread &thread, mlir::Operation *op);

llvm::SmallVector<int64_t, 4>
getNumbers(Thread &thread, llvm::ArrayRef<mlir::OpFoldResult> numbers);

/// The window of `source` that `op` names, without the `dropped` dimensions.
Array slice(Thread &thread, mlir::OffsetSizeAndStrideOpInterface op,
            const llvm::SmallBitVector &dropped, const Array &source);

} // namespace heddle::sim

#endif // HEDDLE_LIB_SIMULATOR_VIEWS_H
