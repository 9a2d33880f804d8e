//===- EpilogueCost.cpp - What an epilogue takes --------------------------===//

#include "heddle/Dialect/IR/EpilogueCost.h"

#include "heddle/Dialect/IR/ArrayLayout.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace heddle;
using namespace mlir;

bool heddle::hasDynamicStrides(Value array) {
  return ShapedType::isDynamicShape(
      cast<MemRefType>(array.getType()).getStridesAndOffset().first);
}

static bool isFunction(Operation &op) {
  return isa_and_present<math::MathDialect>(op.getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::FmaOp, math::CopySignOp>(op);
}

static int64_t countInstructions(Operation &op) {
  if (op.hasTrait<OpTrait::ConstantLike>())
    return 0;
  if (isa<arith::DivFOp>(op))
    return 8;
  return isFunction(op) ? 14 : 1;
}

EpilogueCost heddle::getEpilogueCost(Region &epilogue, ValueRange inputs,
                                     ValueRange outputs) {
  EpilogueCost cost;
  int64_t arrays = 0;
  bool dynamic = false;
  auto visit = [&](Value value, int64_t &bytes) {
    auto type = dyn_cast<MemRefType>(value.getType());
    if (!type)
      return;
    ++arrays;
    dynamic |= hasDynamicStrides(value);
    if (!llvm::is_contained(
            ArrayRef(type.getStridesAndOffset().first).take_back(2), 0))
      bytes += getElementBytes(type);
  };
  for (Value input : inputs)
    visit(input, cost.inputBytes);
  for (Value output : outputs)
    visit(output, cost.outputBytes);
  for (Operation &op : epilogue.front().without_terminator())
    cost.instructions += countInstructions(op);
  cost.pressure = arrays - 1 + (dynamic && arrays > 1 ? 1 + arrays / 3 : 0) +
                  llvm::any_of(epilogue.front(), isFunction);
  return cost;
}
