//===- ThreadValues.cpp - What each thread computes -----------------------===//

#include "ThreadValues.h"

#include "heddle/Resources/Chip.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace heddle;
using namespace llvm;

std::optional<uint64_t> Lanes::getCommon(const Threads &threads) const {
  if (threads.none() || (threads & ~known).any())
    return std::nullopt;
  std::optional<uint64_t> common;
  for (auto [thread, number] : enumerate(numbers))
    if (numbers.size() == 1 || threads[thread]) {
      if (common.value_or(number) != number)
        return std::nullopt;
      common = number;
    }
  return common;
}

static unsigned getBits(const Value &value) {
  Type *type = value.getType();
  return type->isPointerTy()   ? 64
         : type->isIntegerTy() ? type->getIntegerBitWidth()
                               : 0;
}

namespace {
/// An operand in one thread.
using Number = std::optional<APInt>;
} // namespace

static Number applyBinary(unsigned opcode, const Number &x, const Number &y) {
  // These hold whatever the other operand is.
  for (const Number &operand : {x, y})
    if (operand && (opcode == Instruction::Or
                        ? operand->isAllOnes()
                        : operand->isZero() && (opcode == Instruction::And ||
                                                opcode == Instruction::Mul)))
      return operand;
  if (!x || !y || (Instruction::isIntDivRem(opcode) && y->isZero()) ||
      (Instruction::isShift(opcode) && y->uge(y->getBitWidth())))
    return std::nullopt;
  switch (opcode) {
  case Instruction::Add:
    return *x + *y;
  case Instruction::Sub:
    return *x - *y;
  case Instruction::Mul:
    return *x * *y;
  case Instruction::UDiv:
    return x->udiv(*y);
  case Instruction::SDiv:
    return x->sdiv(*y);
  case Instruction::URem:
    return x->urem(*y);
  case Instruction::SRem:
    return x->srem(*y);
  case Instruction::Shl:
    return x->shl(*y);
  case Instruction::LShr:
    return x->lshr(*y);
  case Instruction::AShr:
    return x->ashr(*y);
  case Instruction::And:
    return *x & *y;
  case Instruction::Or:
    return *x | *y;
  case Instruction::Xor:
    return *x ^ *y;
  default:
    return std::nullopt;
  }
}

/// What `user` computes in one thread.
static Number compute(const User &user, ArrayRef<Number> in) {
  unsigned opcode = Operator::getOpcode(&user);
  if (Instruction::isBinaryOp(opcode))
    return applyBinary(opcode, in[0], in[1]);
  if (opcode == Instruction::Select)
    return in[0]            ? in[in[0]->isZero() ? 2 : 1]
           : in[1] == in[2] ? in[1]
                            : Number();
  if (is_contained(in, std::nullopt))
    return std::nullopt;
  if (const auto *compare = dyn_cast<ICmpInst>(&user))
    return APInt(1, ICmpInst::compare(*in[0], *in[1], compare->getPredicate()));
  if (const auto *extreme = dyn_cast<MinMaxIntrinsic>(&user))
    return in[!ICmpInst::compare(*in[0], *in[1], extreme->getPredicate())];
  if (opcode == Instruction::SExt)
    return in[0]->sext(getBits(user));
  return in[0]->zextOrTrunc(getBits(user));
}

Lanes ThreadValues::evaluateMarker(const CallInst &call) const {
  Marker marker = getMarker(&call);
  if (marker == Marker::Shuffle) {
    Lanes value = get(call.getArgOperand(0));
    Lanes source = get(call.getArgOperand(1));
    Lanes result{source.defined & value.defined, {}, {}, value.isAddress};
    for (size_t thread = 0; thread < size_t(threadCount); ++thread) {
      size_t other = thread - thread % kWarpSize + source[thread] % kWarpSize;
      result.known[thread] =
          result.defined[thread] && source.known[thread] && value.known[other];
      result.numbers.push_back(result.known[thread] ? value[other] : 0);
    }
    return result;
  }
  if (marker > Marker::ThreadNumber)
    return makeUnknown();

  int64_t stride = 1;
  int64_t size = threadCount;
  if (marker != Marker::ThreadNumber) {
    uint64_t dimension =
        cast<ConstantInt>(call.getArgOperand(0))->getZExtValue();
    stride = product_of(ArrayRef(shape).take_front(dimension));
    size = shape[dimension];
  }
  if (marker == Marker::BlockSize)
    return makeConstant(size);
  Lanes index{all, all, {}};
  for (int64_t thread = 0; thread < threadCount; ++thread)
    index.numbers.push_back(thread / stride % size);
  return index;
}

Lanes ThreadValues::evaluateAddress(const GEPOperator &address) const {
  unsigned bits = layout.getIndexSizeInBits(address.getPointerAddressSpace());
  SmallMapVector<Value *, APInt, 4> scales;
  APInt offset(bits, 0);
  Lanes result = get(address.getPointerOperand());
  if (result.known.none() ||
      !address.collectOffset(layout, bits, scales, offset))
    return makeUnknown();
  result.numbers.resize(threadCount, result[0]);
  for (uint64_t &number : result.numbers)
    number += offset.getSExtValue();
  for (auto &[value, scale] : scales) {
    Lanes index = get(value);
    result.defined &= index.defined;
    result.known &= index.known;
    for (auto [thread, number] : enumerate(result.numbers))
      if (result.known[thread])
        number += uint64_t(SignExtend64(index[thread], getBits(*value))) *
                  uint64_t(scale.getSExtValue());
  }
  return result;
}

Lanes ThreadValues::evaluate(const User &user) const {
  if (const auto *address = dyn_cast<GEPOperator>(&user))
    return evaluateAddress(*address);
  unsigned opcode = Operator::getOpcode(&user);
  if (!Instruction::isBinaryOp(opcode) && !Instruction::isCast(opcode) &&
      !isa<ICmpInst, SelectInst, FreezeInst, MinMaxIntrinsic>(user))
    return isa<CallInst>(user) ? evaluateMarker(cast<CallInst>(user))
                               : makeUnknown();

  SmallVector<Lanes, 3> operands;
  Lanes result{all, {}};
  bool alike = true;
  bool anyKnown = false;
  bool allKnown = true;
  for (const Value *value :
       drop_end(user.operand_values(), isa<CallInst>(user))) {
    const Lanes &lanes = operands.emplace_back(get(value));
    result.defined &= lanes.defined;
    result.isAddress |= lanes.isAddress;
    anyKnown |= lanes.known.any();
    allKnown &= lanes.known.any();
    alike &=
        lanes.known.none() || (lanes.known == all && lanes.numbers.size() == 1);
  }
  bool oneMayDo =
      is_contained({Instruction::And, Instruction::Or, Instruction::Mul},
                   opcode) ||
      opcode == Instruction::Select;
  if (!(oneMayDo ? anyKnown : allKnown) ||
      (result.isAddress && getBits(user) == 1) || (!alike && --budget < 0))
    return {result.defined, {}};

  result.numbers.resize(alike ? 1 : threadCount);
  SmallVector<Number, 3> in(operands.size());
  for (auto [thread, number] : enumerate(result.numbers)) {
    for (auto [index, lanes] : enumerate(operands))
      in[index] =
          lanes.known[thread]
              ? Number(APInt(getBits(*user.getOperand(index)), lanes[thread]))
              : Number();
    if (Number out = compute(user, in)) {
      number = out->getZExtValue();
      result.known.set(thread);
    }
  }
  if (alike && result.known.any())
    result.known = all;
  result.known &= result.defined;
  return result;
}

Lanes ThreadValues::getConstant(const Constant &constant) const {
  if (const auto *number = dyn_cast<ConstantInt>(&constant))
    return makeConstant(number->getZExtValue());
  if (isa<ConstantExpr>(constant))
    return evaluate(constant);
  const auto *variable = dyn_cast<GlobalVariable>(&constant);
  if (!variable || variable->getAddressSpace() != kSharedSpace)
    return makeUnknown();
  // Far enough apart for any array. All external ones are the dynamic part.
  constexpr uint64_t spacing = 1 << 18;
  const Value *key = variable->isDeclaration() ? nullptr : variable;
  uint64_t next = (addresses.size() + 1) * spacing;
  Lanes address = makeConstant(addresses.try_emplace(key, next).first->second);
  address.isAddress = true;
  return address;
}

Lanes ThreadValues::get(const Value *value) const {
  if (getBits(*value) == 0 || getBits(*value) > 64)
    return makeUnknown();
  if (const auto *constant = dyn_cast<Constant>(value))
    return getConstant(*constant);
  return isa<Instruction>(value) ? values.lookup(value) : makeUnknown();
}

/// Makes `into` cover `other` in the threads `where`, and says if it changed.
bool ThreadValues::join(Lanes &into, const Lanes &other,
                        const Threads &where) const {
  Threads incoming = other.defined & where;
  Threads fresh = incoming & ~into.defined;
  Threads known = (into.known | fresh) & (other.known | ~incoming);
  if (into.known.none()) {
    into.numbers = other.numbers;
  } else if ((known & incoming).any() && into.numbers != other.numbers) {
    into.numbers.resize(threadCount, into[0]);
    for (auto [thread, number] : enumerate(into.numbers))
      if (fresh[thread])
        number = other[thread];
      else if (incoming[thread] && number != other[thread])
        known.reset(thread);
  }
  bool changed = fresh.any() || known != into.known ||
                 (other.isAddress && !into.isAddress);
  into.defined |= incoming;
  into.known = known;
  into.isAddress |= other.isAddress;
  if (known.none() || all_equal(into.numbers))
    into.numbers = SmallVector<uint64_t, 1>{into[0]};
  return changed;
}

void ThreadValues::enqueue(const BasicBlock *block) {
  if (blocks.contains(block))
    worklist.insert(positions.lookup(block));
}

void ThreadValues::visit(const BasicBlock &block) {
  for (const Instruction &instruction : block) {
    if (instruction.use_empty() || getBits(instruction) == 0 ||
        getBits(instruction) > 64)
      continue;
    Lanes lanes = values.lookup(&instruction);
    bool changed = false;
    if (const auto *phi = dyn_cast<PHINode>(&instruction))
      for (auto [value, from] :
           zip_equal(phi->incoming_values(), phi->blocks()))
        changed |= join(lanes, get(value), getThreads(from, &block));
    else
      changed = join(lanes, evaluate(instruction), all);
    if (!changed)
      continue;
    values[&instruction] = std::move(lanes);
    for (const User *user : instruction.users())
      if (const auto *next = cast<Instruction>(user);
          next->getParent() != &block || isa<PHINode>(next))
        enqueue(next->getParent());
  }

  const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  Lanes condition = branch && branch->isConditional()
                        ? get(branch->getCondition())
                        : makeUnknown();
  Threads holds;
  for (int64_t thread = 0; thread < threadCount && condition.known.any();
       ++thread)
    holds[thread] = condition[thread] != 0;
  for (auto [index, next] : enumerate(successors(&block))) {
    Threads going = getThreads(&block) & condition.defined &
                    (~condition.known | (index == 0 ? holds : ~holds));
    Threads &edge = edges[{&block, next}];
    if ((going & ~edge).none())
      continue;
    edge |= going;
    blocks[next] |= going;
    enqueue(next);
  }
}

ThreadValues::ThreadValues(Function &kernel, const BlockShape &shape)
    : layout(kernel.getDataLayout()), shape(shape),
      threadCount(product_of(shape)),
      all(Threads().set() >> (kMaxThreads - threadCount)) {
  for (const BasicBlock *block :
       ReversePostOrderTraversal<Function *>(&kernel)) {
    positions[block] = order.size();
    order.push_back(block);
  }
  blocks[order.front()] = all;
  enqueue(order.front());
  while (!worklist.empty())
    visit(*order[worklist.extract(worklist.begin()).value()]);
}
