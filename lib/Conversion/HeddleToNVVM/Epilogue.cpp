//===- Epilogue.cpp - Elementwise code on pairs ---------------------------===//

#include "Epilogue.h"

#include "Parameters.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace heddle;

/// Whether one instruction does `op` for two elements. Left to merge two such
/// conversions, ptxas 13.0 moves the result above the wait for the MMAs.
static bool convertsInPairs(Operation &op) {
  auto narrowing = dyn_cast<arith::TruncFOp>(op);
  return narrowing && !narrowing.getRoundingmode() &&
         narrowing.getIn().getType().isF32() &&
         isa<Float16Type, BFloat16Type>(narrowing.getType());
}

SmallVector<Pair> heddle::inlineForPair(IntBuilder &b, Region &body,
                                        ArrayRef<Pair> arguments) {
  std::array<IRMapping, 2> mappings;
  auto get = [&](Value value) {
    return Pair{mappings[0].lookup(value), mappings[1].lookup(value)};
  };
  for (auto [argument, pair] : llvm::zip_equal(body.getArguments(), arguments))
    for (int i : {0, 1})
      mappings[i].map(argument, pair[i]);

  for (Operation &op : body.front().without_terminator()) {
    Value both;
    if (convertsInPairs(op))
      both = arith::TruncFOp::create(
          b, VectorType::get(2, op.getResult(0).getType()),
          packVector(b, get(op.getOperand(0))));
    for (int i : {0, 1})
      if (both)
        mappings[i].map(
            op.getResult(0),
            LLVM::ExtractElementOp::create(b, both, b.i32(i)).getResult());
      else
        b.clone(op, mappings[i]);
  }
  return llvm::map_to_vector(body.front().getTerminator()->getOperands(), get);
}
