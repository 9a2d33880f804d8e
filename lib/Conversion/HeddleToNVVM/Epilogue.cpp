//===- Epilogue.cpp - Elementwise code on pairs ---------------------------===//

#include "Epilogue.h"

#include "CheapMath.h"
#include "Kernel.h"
#include "Parameters.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace heddle;

static bool convertsInPairs(Operation &op) {
  auto narrowing = dyn_cast<arith::TruncFOp>(op);
  return narrowing && !narrowing.getRoundingmode() &&
         narrowing.getIn().getType().isF32() &&
         isa<Float16Type, BFloat16Type>(narrowing.getType());
}

/// Left to merge two conversions, ptxas 13.0 moves the result above the wait
/// for the MMAs. As assembly, the pair is safe from LLVM, which would split it.
static Value convertPair(IntBuilder &b, Pair wide, Type narrow) {
  Value bits = buildAssembly(b, b.getI32Type(),
                             narrow.isF16() ? "cvt.rn.f16x2.f32 $0, $2, $1;"
                                            : "cvt.rn.bf16x2.f32 $0, $2, $1;",
                             "=r,f,f", wide);
  return LLVM::BitcastOp::create(b, VectorType::get(2, narrow), bits);
}

SmallVector<Pair> heddle::inlineForPair(IntBuilder &b, Region &body,
                                        ArrayRef<Pair> arguments,
                                        bool followsWgmma) {
  std::array<IRMapping, 2> mappings;
  auto get = [&](Value value) {
    return Pair{mappings[0].lookup(value), mappings[1].lookup(value)};
  };
  for (auto [argument, pair] : llvm::zip_equal(body.getArguments(), arguments))
    for (int i : {0, 1})
      mappings[i].map(argument, pair[i]);

  CheapMath cheap(body.front());
  for (Operation &op : body.front().without_terminator()) {
    Value both;
    if (followsWgmma && convertsInPairs(op))
      both = convertPair(b, get(op.getOperand(0)), op.getResult(0).getType());
    for (int i : {0, 1}) {
      SmallVector<Value> operands;
      for (Value operand : op.getOperands())
        operands.push_back(mappings[i].lookup(operand));
      if (Value result = both
                             ? LLVM::ExtractElementOp::create(b, both, b.i32(i))
                             : cheap.build(b, op, operands))
        mappings[i].map(op.getResult(0), result);
      else
        b.clone(op, mappings[i]);
    }
  }
  return llvm::map_to_vector(body.front().getTerminator()->getOperands(), get);
}
