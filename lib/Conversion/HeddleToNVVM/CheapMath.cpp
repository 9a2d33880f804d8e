//===- CheapMath.cpp - Activations for narrow results ---------------------===//

#include "CheapMath.h"

#include "Kernel.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;
using namespace mlir;

CheapMath::CheapMath(Block &body) {
  auto forgives = [&](Operation *user) {
    if (auto narrowing = dyn_cast<arith::TruncFOp>(user))
      return !narrowing.getRoundingmode();
    return tolerant.contains(user) &&
           isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
               arith::NegFOp, arith::MaximumFOp, arith::MinimumFOp,
               arith::MaxNumFOp, arith::MinNumFOp, math::FmaOp>(user);
  };
  for (Operation &op : llvm::reverse(body))
    if (op.getNumResults() == 1 && op.getResult(0).getType().isF32() &&
        llvm::all_of(op.getUsers(), forgives))
      tolerant.insert(&op);
}

static bool addsOne(Operation *op) {
  return isa_and_present<arith::AddFOp>(op) &&
         llvm::any_of(op->getOperands(), [](Value operand) {
           return matchPattern(operand, m_OneFloat());
         });
}

static Value getConstant(IntBuilder &b, float number) {
  return arith::ConstantOp::create(b, b.getF32FloatAttr(number));
}

static Value approximate(IntBuilder &b, StringRef instruction, Value x) {
  return buildAssembly(b, b.getF32Type(),
                       (instruction + ".approx.ftz.f32 $0, $1;").str(), "=f,f",
                       x);
}

/// e to the power of `scale` times `x`.
static Value buildExp(IntBuilder &b, Value x, float scale = 1) {
  return approximate(b, "ex2",
                     arith::MulFOp::create(
                         b, x, getConstant(b, scale * llvm::numbers::log2ef)));
}

static Value buildTanh(IntBuilder &b, Value x) {
  Value one = getConstant(b, 1);
  Value falling =
      approximate(b, "rcp", arith::AddFOp::create(b, buildExp(b, x, 2), one));
  return math::FmaOp::create(b, falling, getConstant(b, -2), one);
}

static Value buildErf(IntBuilder &b, Value x) {
  // A minimax fit of log2(erfc(t)) / t that is off by 6e-7 in erf. It keeps
  // falling, so a large t needs no clamp.
  constexpr float coefficients[] = {-0.00294415695F, 0.0295900394F,
                                    -0.148665626F, -0.918509366F, -1.62788901F};
  Value size = math::AbsFOp::create(b, x);
  Value power;
  for (float coefficient : coefficients) {
    Value next = getConstant(b, coefficient);
    power = power ? math::FmaOp::create(b, power, size, next) : next;
  }
  Value rest = approximate(b, "ex2", arith::MulFOp::create(b, power, size));
  return math::CopySignOp::create(
      b, arith::SubFOp::create(b, getConstant(b, 1), rest), x);
}

Value CheapMath::build(IntBuilder &b, Operation &op,
                       ValueRange operands) const {
  if (!tolerant.contains(&op))
    return {};
  if (isa<arith::DivFOp>(op)) {
    Operation *below = op.getOperand(1).getDefiningOp();
    if (!addsOne(below) || llvm::none_of(below->getOperands(), [](Value term) {
          return term.getDefiningOp<math::ExpOp>();
        }))
      return {};
    return arith::MulFOp::create(b, operands[0],
                                 approximate(b, "rcp", operands[1]));
  }
  // These forms lose the digits of a tiny result, as adding it to 1 does
  // anyway.
  if (!llvm::all_of(op.getUsers(), addsOne))
    return {};
  if (isa<math::ExpOp>(op))
    return buildExp(b, operands[0]);
  if (isa<math::TanhOp>(op))
    return buildTanh(b, operands[0]);
  return isa<math::ErfOp>(op) ? buildErf(b, operands[0]) : Value();
}
