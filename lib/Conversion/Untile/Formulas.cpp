//===- Formulas.cpp - Indices in a loop, as affine expressions ------------===//
#include "Formulas.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace heddle;
using namespace mlir;

llvm::SmallBitVector heddle::getDroppedDims(Operation *slice) {
  return TypeSwitch<Operation *, llvm::SmallBitVector>(slice)
      .Case<tensor::ExtractSliceOp, tensor::InsertSliceOp,
            tensor::ParallelInsertSliceOp, memref::SubViewOp>(
          [](auto op) { return op.getDroppedDims(); });
}

Value heddle::skipCasts(Value array) {
  while (isa_and_present<tensor::CastOp, memref::CastOp>(array.getDefiningOp()))
    array = array.getDefiningOp()->getOperand(0);
  return array;
}

Formulas::Formulas(LoopLikeOpInterface loop, ImplicitLocOpBuilder &b)
    : loop(loop), b(b) {
  SmallVector<Value> values = *loop.getLoopInductionVars();
  SmallVector<OpFoldResult> firsts = *loop.getLoopLowerBounds();
  SmallVector<OpFoldResult> ends = *loop.getLoopUpperBounds();
  SmallVector<OpFoldResult> steps = *loop.getLoopSteps();
  for (auto [value, first, end, step] :
       llvm::zip_equal(values, firsts, ends, steps)) {
    AffineExpr span = simplify(get(end) - get(first));
    AffineExpr trips = simplify(span.ceilDiv(get(step)));
    invariants[value] = trips == 1;
    if (trips == 1) {
      hoisted.map(value, getValueOrCreateConstantIndexOp(b, b.getLoc(), first));
      AffineExpr start = get(first);
      formulas[value] = start;
      continue;
    }
    formulas[value] = b.getAffineDimExpr(counters.size());
    counters.push_back({value, get(first), span, get(step), trips});
  }
}

std::optional<Formulas::Symbol> Formulas::getSymbol(AffineExpr expr) const {
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  return std::nullopt;
}

AffineExpr Formulas::add(const Symbol &symbol) {
  const Symbol *known = llvm::find_if(symbols, [&](const Symbol &other) {
    if (symbol.kind != other.kind)
      return false;
    if (symbol.choices.empty())
      return symbol.value == other.value && symbol.dim == other.dim;
    return std::is_permutation(symbol.choices.begin(), symbol.choices.end(),
                               other.choices.begin(), other.choices.end());
  });
  AffineExpr expr = b.getAffineSymbolExpr(known - symbols.begin());
  if (known == symbols.end())
    symbols.push_back(symbol);
  return expr;
}

AffineExpr Formulas::choose(Kind kind, SmallVector<AffineExpr> among) {
  SmallVector<int64_t> numbers;
  bool varies = false;
  for (AffineExpr &choice : among) {
    choice = simplify(choice);
    varies |= !isInvariant(choice);
    if (auto constant = dyn_cast<AffineConstantExpr>(choice))
      numbers.push_back(constant.getValue());
  }
  if (numbers.size() == among.size())
    return b.getAffineConstantExpr(kind == Kind::Min
                                       ? *llvm::min_element(numbers)
                                       : *llvm::max_element(numbers));
  return add({kind, Value(), 0, among, varies});
}

AffineExpr Formulas::get(OpFoldResult index) {
  if (std::optional<int64_t> number = getConstantIntValue(index))
    return b.getAffineConstantExpr(*number);
  auto value = cast<Value>(index);
  if (AffineExpr known = formulas.lookup(value))
    return known;
  AffineExpr expr = compute(value);
  if (!expr)
    expr = add({Kind::Value, value, 0, {}, !isInvariant(value)});
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr);
      symbol && !symbols[symbol.getPosition()].value)
    symbols[symbol.getPosition()].value = value;
  return formulas[value] = simplify(expr);
}

/// Null if `value` has to be a symbol of its own.
AffineExpr Formulas::compute(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return {};
  auto getOperands = [&] {
    return llvm::map_to_vector(op->getOperands(),
                               [&](Value operand) { return get(operand); });
  };
  auto apply = [&](AffineMap map) {
    SmallVector<AffineExpr> operands = getOperands();
    ArrayRef<AffineExpr> all = operands;
    return llvm::map_to_vector(map.getResults(), [&](AffineExpr result) {
      return result.replaceDimsAndSymbols(all.take_front(map.getNumDims()),
                                          all.drop_front(map.getNumDims()));
    });
  };
  return TypeSwitch<Operation *, AffineExpr>(op)
      .Case([&](affine::AffineApplyOp sum) { return apply(sum.getMap())[0]; })
      .Case([&](affine::AffineMinOp min) {
        return choose(Kind::Min, apply(min.getMap()));
      })
      .Case([&](affine::AffineMaxOp max) {
        return choose(Kind::Max, apply(max.getMap()));
      })
      .Case([&](arith::MinSIOp) { return choose(Kind::Min, getOperands()); })
      .Case([&](arith::MaxSIOp) { return choose(Kind::Max, getOperands()); })
      .Case([&](arith::AddIOp sum) {
        return get(sum.getLhs()) + get(sum.getRhs());
      })
      .Case([&](arith::SubIOp rest) {
        return get(rest.getLhs()) - get(rest.getRhs());
      })
      .Case([&](arith::MulIOp) {
        SmallVector<AffineExpr> factors = getOperands();
        return factors[0].isSymbolicOrConstant() ||
                       factors[1].isSymbolicOrConstant()
                   ? factors[0] * factors[1]
                   : AffineExpr();
      })
      .Case<tensor::DimOp, memref::DimOp>([&](auto size) {
        std::optional<int64_t> dim = size.getConstantIndex();
        auto type = cast<ShapedType>(size.getSource().getType());
        return dim && type.hasRank() && *dim >= 0 && *dim < type.getRank()
                   ? getSize(size.getSource(), *dim)
                   : AffineExpr();
      })
      .Default(AffineExpr());
}

AffineExpr Formulas::getSize(Value array, int64_t dim) {
  auto type = cast<ShapedType>(array.getType());
  if (!type.isDynamicDim(dim))
    return b.getAffineConstantExpr(type.getDimSize(dim));
  Operation *op = array.getDefiningOp();
  if (isa_and_present<tensor::CastOp, memref::CastOp>(op) &&
      cast<ShapedType>(op->getOperand(0).getType()).hasRank())
    return getSize(op->getOperand(0), dim);
  if (isa_and_present<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp>(op))
    return get(op->getOperand(type.getDynamicDimIndex(dim)));
  if (isa_and_present<tensor::ExtractSliceOp, memref::SubViewOp>(op)) {
    auto kept = llvm::to_vector((~getDroppedDims(op)).set_bits());
    return get(
        cast<OffsetSizeAndStrideOpInterface>(op).getMixedSizes()[kept[dim]]);
  }
  if (auto writer = dyn_cast_if_present<DestinationStyleOpInterface>(op))
    return getSize(writer.getTiedOpOperand(cast<OpResult>(array))->get(), dim);
  // A loop that changed the size of what it carries would not be untiled.
  if (auto argument = dyn_cast<BlockArgument>(array))
    if (OpOperand *init = loop.getTiedLoopInit(argument))
      return getSize(init->get(), dim);
  return add({Kind::Size, array, dim, {}, !isInvariant(array)});
}

AffineExpr Formulas::simplify(AffineExpr expr) const {
  return simplifyAffineExpr(expr, counters.size(), symbols.size());
}

bool Formulas::areEqual(AffineExpr x, AffineExpr y) const {
  return x == y || simplify(x - y) == 0;
}

bool Formulas::isInvariant(AffineExpr expr) const {
  bool varies = false;
  simplify(expr).walk([&](AffineExpr part) {
    std::optional<Symbol> symbol = getSymbol(part);
    varies |= isa<AffineDimExpr>(part) || (symbol && symbol->varies);
  });
  return !varies;
}

bool Formulas::isInside(Value value) const {
  Region *region = value.getParentRegion();
  return region && loop->isAncestor(region->getParentOp());
}

static SetVector<Value> getUsedValues(Operation *op) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

bool Formulas::isInvariant(Value value) {
  if (!isInside(value))
    return true;
  if (auto known = invariants.find(value); known != invariants.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  bool invariant = op && !isa<linalg::IndexOp>(op) && isMemoryEffectFree(op) &&
                   llvm::all_of(getUsedValues(op),
                                [&](Value used) { return isInvariant(used); });
  return invariants[value] = invariant;
}

Value Formulas::hoist(Value value) {
  if (isInside(value) && !hoisted.contains(value)) {
    for (Value used : getUsedValues(value.getDefiningOp()))
      hoist(used);
    b.clone(*value.getDefiningOp(), hoisted);
  }
  return hoisted.lookupOrDefault(value);
}

OpFoldResult Formulas::build(const Symbol &symbol) {
  if (symbol.kind == Kind::Value ||
      (symbol.kind != Kind::Size && symbol.value && !isInside(symbol.value)))
    return hoist(symbol.value);
  if (symbol.kind == Kind::Size)
    return linalg::createOrFoldDimOp(b, b.getLoc(), hoist(symbol.value),
                                     symbol.dim);
  SmallVector<OpFoldResult> choices = llvm::map_to_vector(
      symbol.choices, [&](AffineExpr choice) { return build(choice); });
  AffineMap all = b.getMultiDimIdentityMap(choices.size());
  return symbol.kind == Kind::Min
             ? affine::makeComposedFoldedAffineMin(b, b.getLoc(), all, choices)
             : affine::makeComposedFoldedAffineMax(b, b.getLoc(), all, choices);
}

OpFoldResult Formulas::build(AffineExpr expr) {
  expr = simplify(expr);
  if (OpFoldResult known = built.lookup(expr))
    return known;
  OpFoldResult result;
  if (std::optional<Symbol> symbol = getSymbol(expr)) {
    result = build(*symbol);
  } else {
    SmallVector<OpFoldResult> operands(symbols.size(), b.getIndexAttr(0));
    for (size_t index = 0; index < operands.size(); ++index)
      if (expr.isFunctionOfSymbol(index))
        operands[index] = build(b.getAffineSymbolExpr(index));
    result = affine::makeComposedFoldedAffineApply(
        b, b.getLoc(), AffineMap::get(0, operands.size(), expr), operands);
  }
  if (auto value = dyn_cast<Value>(result))
    formulas.try_emplace(value, expr);
  return built[expr] = result;
}
