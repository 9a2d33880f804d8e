//===- RewriteOnly.h - Patterns on some ops alone ---------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_LINALGTOGPU_REWRITEONLY_H
#define HEDDLE_LIB_CONVERSION_LINALGTOGPU_REWRITEONLY_H

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace heddle {

/// Applies `patterns` to the ops of these kinds, and to what they become.
template <typename... Ops>
void rewriteOnly(mlir::Operation *root, mlir::RewritePatternSet patterns) {
  llvm::SmallVector<mlir::Operation *> ops;
  root->walk([&](mlir::Operation *op) {
    if (llvm::isa<Ops...>(op))
      ops.push_back(op);
  });
  // Patterns that have not settled still leave sound IR.
  std::ignore = applyOpPatternsGreedily(
      ops, std::move(patterns),
      mlir::GreedyRewriteConfig().setStrictness(
          mlir::GreedyRewriteStrictness::ExistingAndNewOps));
}

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_LINALGTOGPU_REWRITEONLY_H
