//===- Expression.cpp - Numbers that only a call knows --------------------===//

#include "heddle/LaunchData/Expression.h"

#include "llvm/ADT/APFloat.h"

using namespace heddle;
using namespace llvm;
using Operator = Expression::Operator;

/// An input if it has a name, and else an operation.
struct Expression::Node {
  std::string name;
  Operator op;
  std::vector<Expression> operands;
  int64_t size;
};

static StringRef getName(Operator op) {
  return std::array{"add",  "sub",  "mul",    "udiv",   "sdiv",   "urem",
                    "srem", "and",  "or",     "xor",    "shl",    "lshr",
                    "ashr", "umin", "umax",   "smin",   "smax",   "eq",
                    "ult",  "slt",  "select", "to_f16", "to_bf16"}[size_t(op)];
}

static APInt narrow(const APInt &bits, const fltSemantics &type) {
  APFloat value(APFloat::IEEEsingle(), bits.trunc(32));
  bool inexact = false;
  value.convert(type, APFloat::rmNearestTiesToEven, &inexact);
  return value.bitcastToAPInt().zext(64);
}

static APInt compute(Operator op, ArrayRef<int64_t> operands) {
  APInt x(64, operands.front());
  APInt y(64, operands.back());
  switch (op) {
  case Operator::Add:
    return x + y;
  case Operator::Sub:
    return x - y;
  case Operator::Mul:
    return x * y;
  case Operator::UDiv:
    return y.isZero() ? y : x.udiv(y);
  case Operator::SDiv:
    return y.isZero() ? y : x.sdiv(y);
  case Operator::URem:
    return y.isZero() ? y : x.urem(y);
  case Operator::SRem:
    return y.isZero() ? y : x.srem(y);
  case Operator::And:
    return x & y;
  case Operator::Or:
    return x | y;
  case Operator::Xor:
    return x ^ y;
  case Operator::Shl:
    return x.shl(y);
  case Operator::LShr:
    return x.lshr(y);
  case Operator::AShr:
    return x.ashr(y);
  case Operator::UMin:
    return APIntOps::umin(x, y);
  case Operator::UMax:
    return APIntOps::umax(x, y);
  case Operator::SMin:
    return APIntOps::smin(x, y);
  case Operator::SMax:
    return APIntOps::smax(x, y);
  case Operator::Eq:
    return {64, x == y};
  case Operator::ULt:
    return {64, x.ult(y)};
  case Operator::SLt:
    return {64, x.slt(y)};
  case Operator::Select:
    return x.isZero() ? y : APInt(64, operands[1]);
  case Operator::ToF16:
    return narrow(x, APFloat::IEEEhalf());
  case Operator::ToBF16:
    return narrow(x, APFloat::BFloat());
  }
  llvm_unreachable("an operator is missing");
}

Expression Expression::named(StringRef name) {
  Expression input;
  input.node = std::make_shared<Node>(Node{name.str(), Operator::Add, {}, 1});
  return input;
}

Expression Expression::apply(Operator op, ArrayRef<Expression> operands) {
  if (all_of(operands, [](const Expression &x) { return !x.node; }))
    return compute(op,
                   map_to_vector(operands,
                                 [](const Expression &x) { return x.number; }))
        .getSExtValue();
  const Expression &x = operands.front();
  const Expression &y = operands.back();
  if (op == Operator::Select && (!x.node || operands[1] == y))
    return x == 0 ? y : operands[1];
  bool commutes = is_contained({Operator::Add, Operator::Mul, Operator::And,
                                Operator::Or, Operator::Xor},
                               op);
  if (commutes && !x.node)
    return apply(op, {y, x});
  if (op == Operator::Eq && x == y)
    return 1;
  if (y == 0 && is_contained({Operator::Mul, Operator::And}, op))
    return 0;
  if (y == 0 &&
      is_contained({Operator::Add, Operator::Sub, Operator::Or, Operator::Xor,
                    Operator::Shl, Operator::LShr, Operator::AShr},
                   op))
    return x;
  if (y == 1 &&
      is_contained({Operator::Mul, Operator::UDiv, Operator::SDiv}, op))
    return x;
  if (commutes && !y.node && x.node->operands.size() == 2 && x.node->op == op &&
      !x.node->operands[1].node)
    return apply(op,
                 {x.node->operands[0], apply(op, {x.node->operands[1], y})});
  int64_t size = 1;
  for (const Expression &operand : operands)
    size += operand.getSize();
  Expression result;
  // What is too large keeps no operands, which bounds every walk and its depth.
  result.node =
      std::make_shared<Node>(size > kMaxSize ? Node{"", op, {}, kMaxSize + 1}
                                             : Node{"", op, operands, size});
  return result;
}

int64_t Expression::getSize() const { return node ? node->size : 1; }

int64_t Expression::evaluate(const StringMap<int64_t> &inputs) const {
  if (!node || !node->name.empty())
    return node ? inputs.lookup(node->name) : number;
  return compute(node->op, map_to_vector(node->operands,
                                         [&](const Expression &x) {
                                           return x.evaluate(inputs);
                                         }))
      .getSExtValue();
}

json::Value Expression::toJson() const {
  if (!node || !node->name.empty())
    return node ? json::Value(node->name) : number;
  json::Array list{getName(node->op)};
  for (const Expression &operand : node->operands)
    list.push_back(operand.toJson());
  return list;
}

bool Expression::operator==(const Expression &other) const {
  if (!node || !other.node || node == other.node || isTooLarge())
    return node == other.node && number == other.number;
  return std::tie(node->name, node->op, node->operands) ==
         std::tie(other.node->name, other.node->op, other.node->operands);
}

Expression heddle::select(const Expression &condition, const Expression &x,
                          const Expression &y) {
  return Expression::apply(Operator::Select, {condition, x, y});
}

Expression heddle::both(const Expression &x, const Expression &y) {
  if (x == 1 || y == 1)
    return x == 1 ? y : x;
  return Expression::apply(Operator::And, {x, y});
}

Expression heddle::isZero(const Expression &x) {
  return Expression::apply(Operator::Eq, {x, 0});
}
