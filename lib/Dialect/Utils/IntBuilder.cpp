//===- IntBuilder.cpp - Terse i32 arithmetic ------------------------------===//

#include "heddle/Dialect/Utils/IntBuilder.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;

void heddle::tidyUp(Operation *op) {
  IRRewriter rewriter(op->getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, op);
}
