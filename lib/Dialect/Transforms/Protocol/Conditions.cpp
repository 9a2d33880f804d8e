//===- Conditions.cpp - What a branch tells about a path ------------------===//

#include "Conditions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace heddle;
using namespace mlir;

namespace {
/// How a comparison comes out if `number` is at its base, and if it is above.
struct Probe {
  Value number;
  bool atBase;
  std::optional<bool> above;
};
} // namespace

static std::optional<Probe> probe(arith::CmpIOp compare, unsigned side) {
  Value number = compare->getOperand(side);
  Value other = compare->getOperand(1 - side);
  if (number.getType().isInteger(1) || getConstantIntValue(number))
    return std::nullopt;
  scf::ForOp loop = scf::getForInductionVarOwner(number);
  std::optional<int64_t> base =
      loop ? getConstantIntValue(loop.getLowerBound()) : 0;
  std::optional<int64_t> bound = getConstantIntValue(other);
  if (loop && other == loop.getLowerBound())
    base = bound = 0;
  if (!base || !bound || *base < 0 || *bound < 0)
    return std::nullopt;
  auto holds = [&](int64_t value) {
    std::array<APInt, 2> sides{APInt(64, value), APInt(64, *bound)};
    return arith::applyCmpPredicate(compare.getPredicate(), sides[side],
                                    sides[1 - side]);
  };
  int64_t next =
      *base + (loop ? getConstantIntValue(loop.getStep()).value_or(1) : 1);
  bool isSettled = *bound <= next && holds(next) == holds(next + 1);
  return Probe{number, holds(*base),
               isSettled ? std::optional(holds(next)) : std::nullopt};
}

/// Keeps the states in which `flag` may be `value`, and sets it there.
static void require(States &states, Value flag, bool value) {
  llvm::erase_if(states, [&](const SlotState &state) {
    return state.getFlag(flag) == !value;
  });
  for (SlotState &state : states)
    state.setFlag(flag, value);
}

States heddle::assume(const States &states, Value condition, bool outcome) {
  while (auto negation = condition.getDefiningOp<arith::XOrIOp>()) {
    if (!matchPattern(negation.getRhs(), m_One()))
      break;
    condition = negation.getLhs();
    outcome = !outcome;
  }
  if (std::optional<int64_t> constant = getConstantIntValue(condition))
    return (*constant != 0) == outcome ? states : States();
  States chosen = states;
  require(chosen, condition, outcome);
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  for (unsigned side : {0, 1})
    if (std::optional<Probe> known =
            compare ? probe(compare, side) : std::nullopt) {
      if (known->atBase != outcome)
        require(chosen, known->number, true);
      if (known->above == !outcome)
        require(chosen, known->number, false);
    }
  return chosen;
}

States heddle::assumePositive(const States &states, Value count, bool outcome) {
  States chosen = states;
  if (!scf::getForInductionVarOwner(count))
    require(chosen, count, outcome);
  return chosen;
}
