//===- EpilogueCost.cpp - What an epilogue takes --------------------------===//

#include "heddle/Dialect/IR/EpilogueCost.h"

#include "heddle/Dialect/IR/ArrayLayout.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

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

static bool isHalfFloat(Type type) { return type.isF16() || type.isBF16(); }

Operation *heddle::findRounding(Value sum) {
  if (!sum.hasOneUse())
    return nullptr;
  auto rounding = dyn_cast<arith::TruncFOp>(*sum.user_begin());
  return rounding && isHalfFloat(rounding.getType()) ? rounding : nullptr;
}

EpilogueCost heddle::getEpilogueCost(Region &epilogue, ValueRange inputs,
                                     ValueRange outputs) {
  // A strip of an array, and half as much for a broadcast or a function.
  constexpr int64_t strip = 16;
  EpilogueCost cost;
  cost.registers = -strip;
  int64_t arrays = 0;
  bool dynamic = false;
  auto visit = [&](Value value, int64_t &bytes) {
    if (isa<TileType>(value.getType()))
      cost.registers += strip;
    auto type = dyn_cast<MemRefType>(value.getType());
    if (!type)
      return;
    ++arrays;
    dynamic |= hasDynamicStrides(value);
    bool isBroadcast =
        llvm::is_contained(
            ArrayRef(type.getStridesAndOffset().first).take_back(2), 0) &&
        &bytes == &cost.inputBytes;
    bytes += isBroadcast ? 0 : getElementBytes(type);
    cost.registers +=
        isBroadcast && getElementBytes(type) <= 2 ? strip / 2 : strip;
  };
  for (Value input : inputs)
    visit(input, cost.inputBytes);
  for (Value output : outputs)
    visit(output, cost.outputBytes);
  for (Operation &op : epilogue.front().without_terminator())
    cost.instructions += countInstructions(op);
  if (dynamic && arrays > 1)
    cost.registers += strip * (1 + arrays / 3);
  if (llvm::any_of(epilogue.front(), isFunction))
    cost.registers += strip / 2;
  cost.roundsSums = llvm::all_of(
      epilogue.getArguments().drop_back(inputs.size()), findRounding);
  cost.givesHalf =
      outputs.size() == 1 && isHalfFloat(getElementTypeOrSelf(outputs.front()));
  return cost;
}
