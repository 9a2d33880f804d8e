//===- Items.cpp - LLVM ops as formulas -----------------------------------===//

#include "Tracer.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace heddle;
using namespace mlir;
using Operator = Expression::Operator;

static unsigned getBits(Type type) {
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 64;
}

static Expression wrap(const Expression &x, Type type) {
  if (getBits(type) >= 64)
    return x;
  return Expression::apply(
      Operator::And,
      {x, int64_t(llvm::maskTrailingOnes<uint64_t>(getBits(type)))});
}

static Expression extendSign(const Expression &x, Type type) {
  int64_t shift = 64 - int64_t(getBits(type));
  return Expression::apply(
      Operator::AShr, {Expression::apply(Operator::Shl, {x, shift}), shift});
}

Item heddle::selectItem(const Expression &condition, const Item &x,
                        const Item &y) {
  if (condition.getNumber())
    return condition == 0 ? y : x;
  if (x.as<Expression>() && y.as<Expression>())
    return {select(condition, *x.as<Expression>(), *y.as<Expression>())};
  if (!x.as<Item::Aggregate>() || !y.as<Item::Aggregate>())
    return x.as<Item::Unknown>() ? x : y.as<Item::Unknown>() ? y : Item();
  Item::Aggregate members;
  for (auto [first, second] :
       llvm::zip(*x.as<Item::Aggregate>(), *y.as<Item::Aggregate>()))
    members.push_back(selectItem(condition, first, second));
  return {members};
}

static Item extract(Item whole, ArrayRef<int64_t> position) {
  for (int64_t index : position) {
    const auto *members = whole.as<Item::Aggregate>();
    whole = members && size_t(index) < members->size() ? Item((*members)[index])
                                                       : Item();
  }
  return whole;
}

static Item insert(const Item &whole, ArrayRef<int64_t> position,
                   const Item &member) {
  if (position.empty())
    return member;
  Item::Aggregate members;
  if (whole.as<Item::Aggregate>())
    members = *whole.as<Item::Aggregate>();
  members.resize(std::max<size_t>(members.size(), position.front() + 1));
  Item &old = members[position.front()];
  old = insert(old, position.drop_front(), member);
  return {members};
}

static Item offsetPointer(LLVM::GEPOp op, const Item::Aggregate &operands) {
  const auto *onStack = operands.front().as<Item::StackPointer>();
  // Only a list for the runtime's own checks is reached like this.
  if (op.getIndices().size() != 1)
    return onStack ? Item{Item::StackPointer{op, 0}} : Item{Item::Unknown{op}};
  Expression index = op.getRawConstantIndices().front();
  if (operands.size() > 1 && !operands[1].as<Expression>())
    return operands[1];
  if (operands.size() > 1)
    index =
        extendSign(*operands[1].as<Expression>(), op->getOperand(1).getType());
  Expression bytes = Expression::apply(
      Operator::Mul,
      {index, int64_t(DataLayout().getTypeSize(op.getElemType()))});
  if (onStack && bytes.getNumber())
    return {Item::StackPointer{onStack->slot,
                               onStack->offset + *bytes.getNumber()}};
  if (const auto *base = operands.front().as<Expression>())
    return {Expression::apply(Operator::Add, {*base, bytes})};
  return {Item::Unknown{op}};
}

static Expression compare(LLVM::ICmpOp op, Expression x, Expression y) {
  using Predicate = LLVM::ICmpPredicate;
  auto is = [&](std::initializer_list<Predicate> some) {
    return llvm::is_contained(some, op.getPredicate());
  };
  Operator base =
      is({Predicate::eq, Predicate::ne}) ? Operator::Eq : Operator::ULt;
  if (is({Predicate::slt, Predicate::sle, Predicate::sgt, Predicate::sge})) {
    base = Operator::SLt;
    x = extendSign(x, op.getLhs().getType());
    y = extendSign(y, op.getLhs().getType());
  }
  if (is({Predicate::sle, Predicate::sgt, Predicate::ule, Predicate::ugt}))
    std::swap(x, y);
  Expression result = Expression::apply(base, {x, y});
  return is({Predicate::ne, Predicate::sle, Predicate::sge, Predicate::ule,
             Predicate::uge})
             ? isZero(result)
             : result;
}

static std::optional<Expression>
computeScalar(Operation *op, SmallVector<Expression> operands) {
  Type type = op->getResult(0).getType();
  auto plain = [&](Operator kind) {
    return wrap(Expression::apply(kind, operands), type);
  };
  auto withSigns = [&](Operator kind) {
    for (Expression &operand : operands)
      operand = extendSign(operand, type);
    return plain(kind);
  };
  using Result = std::optional<Expression>;
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](LLVM::ConstantOp constant) -> Result {
        if (auto integer = dyn_cast<IntegerAttr>(constant.getValue()))
          return wrap(integer.getValue().getSExtValue(), type);
        if (auto real = dyn_cast<FloatAttr>(constant.getValue()))
          return int64_t(real.getValue().bitcastToAPInt().getZExtValue());
        return std::nullopt;
      })
      .Case([&](LLVM::ZeroOp) { return Expression(0); })
      .Case<LLVM::BitcastOp, LLVM::ZExtOp, LLVM::IntToPtrOp,
            LLVM::AddrSpaceCastOp, LLVM::FreezeOp>(
          [&](auto) { return operands[0]; })
      .Case<LLVM::TruncOp, LLVM::PtrToIntOp>(
          [&](auto) { return wrap(operands[0], type); })
      .Case([&](LLVM::SExtOp cast) {
        return wrap(extendSign(operands[0], cast.getArg().getType()), type);
      })
      .Case([&](LLVM::FPTruncOp cast) -> Result {
        if (!cast.getArg().getType().isF32())
          return std::nullopt;
        return Expression::apply(
            type.isF16() ? Operator::ToF16 : Operator::ToBF16, operands);
      })
      .Case([&](LLVM::ICmpOp test) {
        return compare(test, operands[0], operands[1]);
      })
      .Case([&](LLVM::AddOp) { return plain(Operator::Add); })
      .Case([&](LLVM::SubOp) { return plain(Operator::Sub); })
      .Case([&](LLVM::MulOp) { return plain(Operator::Mul); })
      .Case([&](LLVM::UDivOp) { return plain(Operator::UDiv); })
      .Case([&](LLVM::URemOp) { return plain(Operator::URem); })
      .Case([&](LLVM::AndOp) {
        return type.isInteger(1) ? both(operands[0], operands[1])
                                 : plain(Operator::And);
      })
      .Case(
          [&](LLVM::OrOp) { return Expression::apply(Operator::Or, operands); })
      .Case([&](LLVM::XOrOp) {
        return Expression::apply(Operator::Xor, operands);
      })
      .Case([&](LLVM::ShlOp) { return plain(Operator::Shl); })
      .Case([&](LLVM::LShrOp) { return plain(Operator::LShr); })
      .Case([&](LLVM::UMinOp) { return plain(Operator::UMin); })
      .Case([&](LLVM::UMaxOp) { return plain(Operator::UMax); })
      .Case([&](LLVM::SDivOp) { return withSigns(Operator::SDiv); })
      .Case([&](LLVM::SRemOp) { return withSigns(Operator::SRem); })
      .Case([&](LLVM::AShrOp) { return withSigns(Operator::AShr); })
      .Case([&](LLVM::SMinOp) { return withSigns(Operator::SMin); })
      .Case([&](LLVM::SMaxOp) { return withSigns(Operator::SMax); })
      .Default(std::nullopt);
}

Item heddle::computeItem(Operation *op, const Item::Aggregate &operands) {
  if (auto insertion = dyn_cast<LLVM::InsertValueOp>(op))
    return insert(operands[0], insertion.getPosition(), operands[1]);
  if (auto extraction = dyn_cast<LLVM::ExtractValueOp>(op))
    return extract(operands[0], extraction.getPosition());
  if (auto offset = dyn_cast<LLVM::GEPOp>(op))
    return offsetPointer(offset, operands);
  if (isa<LLVM::SelectOp>(op) && operands[0].as<Expression>())
    return selectItem(*operands[0].as<Expression>(), operands[1], operands[2]);

  Type type = op->getResult(0).getType();
  if (!isa<IntegerType, FloatType, LLVM::LLVMPointerType>(type) ||
      getBits(type) > 64)
    return {Item::Unknown{op}};
  SmallVector<Expression> scalars;
  for (const Item &operand : operands) {
    if (!operand.as<Expression>())
      return operand.as<Item::Unknown>() ? operand : Item{Item::Unknown{op}};
    scalars.push_back(*operand.as<Expression>());
  }
  std::optional<Expression> result = computeScalar(op, scalars);
  return result ? Item{*result} : Item{Item::Unknown{op}};
}
