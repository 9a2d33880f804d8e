//===- Walk.h - Questions about nested ops ----------------------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_UTILS_WALK_H
#define HEDDLE_DIALECT_UTILS_WALK_H

#include "mlir/IR/Operation.h"

namespace heddle {

/// The first op at or under `root` that `matches`, or null.
inline mlir::Operation *
findOp(mlir::Operation *root,
       llvm::function_ref<bool(mlir::Operation *)> matches) {
  mlir::Operation *found = nullptr;
  root->walk([&](mlir::Operation *op) {
    if (!matches(op))
      return mlir::WalkResult::advance();
    found = op;
    return mlir::WalkResult::interrupt();
  });
  return found;
}

/// Whether `root` is, or holds, one of `Ops`.
template <typename... Ops>
bool containsOp(mlir::Operation *root) {
  return findOp(root, llvm::IsaPred<Ops...>);
}

} // namespace heddle

#endif // HEDDLE_DIALECT_UTILS_WALK_H
