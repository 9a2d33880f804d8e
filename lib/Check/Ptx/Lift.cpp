//===- Lift.cpp - PTX statements in the model -----------------------------===//

#include "Lift.h"

#include "Slice.h"
#include "llvm/ADT/StringExtras.h"

using namespace heddle;
using namespace heddle::ptx;
using namespace llvm;

Function *ptx::getDeviceFunction(Model &model, StringRef name) {
  constexpr size_t parameters = 16;
  Type *word = Type::getInt64Ty(model.module->getContext());
  auto *type = FunctionType::get(word, SmallVector<Type *>(parameters, word),
                                 /*isVarArg=*/false);
  return cast<Function>(
      model.module->getOrInsertFunction(("ptx " + name).str(), type)
          .getCallee());
}

namespace {

class Lifter {
public:
  Lifter(ModelBuilder &b, const Body &body, const Surroundings &surroundings)
      : b(b), body(body), surroundings(surroundings),
        slice(findSlice(body, surroundings.outputs)) {}

  Expected<SmallVector<Value *>> run();

private:
  AllocaInst *getVariable(ScopedName name);
  Value *readName(Token name);
  Value *read(Tokens operand);
  Value *readOperand(size_t index) {
    return index < operands.size() ? read(operands[index]) : b.varying();
  }
  void writeResults(ArrayRef<Value *> results, Value *guard);

  BasicBlock *getLabel(Token name);
  SmallVector<Value *, 2> liftLoad(const Opcode &opcode);
  Value *liftCall();
  void liftIndexedBranch();
  void liftBarrier(const Opcode &opcode);
  Value *liftMbarrier(const Opcode &opcode);
  Value *liftEffect(const Opcode &opcode);
  void lift();

  ModelBuilder &b;
  const Body &body;
  const Surroundings &surroundings;
  Slice slice;
  DenseMap<ScopedName, AllocaInst *> variables;
  DenseMap<ScopedName, BasicBlock *> labels;
  BasicBlock *end = nullptr;
  Token missingLabel;

  const Statement *statement = nullptr;
  SmallVector<Tokens> operands;
};

} // namespace

AllocaInst *Lifter::getVariable(ScopedName name) {
  AllocaInst *&variable = variables[name];
  if (!variable)
    variable = b.createVariable(b.getInt64Ty());
  return variable;
}

Value *Lifter::readName(Token name) {
  if (std::optional<uint64_t> number = getNumber(name))
    return b.getInt64(*number);
  if (std::optional<ScopedName> found =
          body.getRegister(name, statement->scope))
    return b.CreateLoad(b.getInt64Ty(), getVariable(*found));
  if (name == "WARP_SZ" || name.starts_with("%"))
    return b.toWord(
        b.readSpecial(name == "WARP_SZ" ? "warpsize" : name.drop_front()));

  std::optional<Symbol> kind;
  if (auto found = body.resolve(name, statement->scope))
    kind = found->second;
  else if (surroundings.symbols && surroundings.symbols->contains(name))
    kind = surroundings.symbols->lookup(name);
  if (kind == Symbol::Shared)
    return b.getSharedAddress(name);
  if (kind == Symbol::DynamicShared)
    return b.getDynamicSharedAddress();
  if (kind == Symbol::Other)
    return b.mark(Marker::Uniform, b.getInt64(hash_value(name)));
  return b.varying();
}

/// Reads a sum of names and numbers, which may be an address in brackets.
Value *Lifter::read(Tokens operand) {
  if (operand.size() > 2 && (operand[0] == "[" || operand[0] == "("))
    operand = operand.drop_front().drop_back();
  if (operand.size() == 2 && operand[0] == "!")
    return b.toWord(
        b.CreateNot(b.CreateTrunc(readName(operand[1]), b.getInt1Ty())));
  Value *sum = nullptr;
  bool negative = false;
  for (Token token : operand) {
    if (token == "+" || token == "-") {
      negative ^= token == "-";
      continue;
    }
    if (!isWordLetter(token.front()))
      return b.varying();
    Value *term = negative ? b.CreateNeg(readName(token)) : readName(token);
    sum = sum ? b.CreateAdd(sum, term) : term;
    negative = false;
  }
  return b.toWord(sum);
}

/// A target beyond the `results` gets an unknown value.
void Lifter::writeResults(ArrayRef<Value *> results, Value *guard) {
  size_t index = 0;
  for (Token token : operands[0]) {
    index += token == "|" || token == ",";
    std::optional<ScopedName> name = body.getRegister(token, statement->scope);
    if (!name || !slice.registers.contains(*name))
      continue;
    Value *value = b.toWord(index < results.size() ? results[index] : nullptr);
    if (guard)
      value = b.CreateSelect(guard, value, readName(token));
    b.CreateStore(value, getVariable(*name));
  }
}

BasicBlock *Lifter::getLabel(Token name) {
  auto found = body.resolve(name, statement->scope);
  if (!found || found->second != Symbol::Label) {
    missingLabel = name;
    return end;
  }
  BasicBlock *&block = labels[found->first];
  if (!block)
    block = b.createBlock();
  return block;
}

/// Whether a `[name]` or `[name+0]` is all that `address` is.
static bool isWholeParameter(Tokens address) {
  return address.size() == 3 || (address.size() == 5 && address[3] == "0");
}

/// Returns one value for each element that is loaded.
SmallVector<Value *, 2> Lifter::liftLoad(const Opcode &opcode) {
  if (operands.size() < 2 || operands[1].size() < 3)
    return {};
  bool isParameter = opcode.hasSpace("param");
  if (isParameter && !operands[1][1].starts_with("%") &&
      body.getRegister(operands[1][1], statement->scope)) {
    if (!isWholeParameter(operands[1]))
      return {};
    return {readName(operands[1][1])};
  }
  // Any other memory may be the thread's own, or change at any time.
  unsigned space = isParameter || opcode.hasSpace("const") ? kConstantSpace
                   : opcode.hasSpace("global")             ? kGlobalSpace
                                                           : kSharedSpace;
  Value *loaded = b.CreateLoad(
      b.getInt64Ty(), b.CreateIntToPtr(readOperand(1), b.getPtrTy(space)));
  SmallVector<Value *, 2> elements;
  for (int64_t index = 0; index <= count(operands[0], ","); ++index)
    elements.push_back(b.pure(
        hash_combine(opcode.modifiers.empty() ? "" : opcode.modifiers.back(),
                     index),
        loaded));
  return elements;
}

Value *Lifter::liftCall() {
  ArrayRef<Tokens> rest = operands;
  if (!rest.empty() && !rest[0].empty() && rest[0][0] == "(")
    rest = rest.drop_front();
  if (rest.empty() || rest[0].size() != 1 || !surroundings.symbols ||
      body.getRegister(rest[0][0], statement->scope))
    return b.mark(Marker::HiddenCode);
  Function *callee = getDeviceFunction(b.model, rest[0][0]);
  SmallVector<Value *> arguments;
  for (Token token : rest.size() > 1 ? rest[1] : Tokens())
    if (isWordLetter(token.front()) && arguments.size() < callee->arg_size())
      arguments.push_back(readName(token));
  arguments.resize(callee->arg_size(), b.number(0));
  CallInst *call = b.CreateCall(callee, arguments);
  b.tag(call);
  return call;
}

void Lifter::liftIndexedBranch() {
  Token list = operands.size() == 2 && !operands[1].empty() ? operands[1][0]
                                                            : statement->name;
  auto found = body.resolve(list, statement->scope);
  auto targets =
      found ? body.branchTargets.find(found->first) : body.branchTargets.end();
  if (targets == body.branchTargets.end()) {
    missingLabel = list;
    return;
  }
  Value *index = b.CreateTrunc(readOperand(0), b.getInt32Ty());
  for (auto [number, label] : enumerate(targets->second)) {
    BasicBlock *next = b.createBlock();
    b.branch(b.CreateICmpEQ(index, b.getInt32(number)), getLabel(label), next);
    b.SetInsertPoint(next);
  }
  b.abort();
}

void Lifter::liftBarrier(const Opcode &opcode) {
  if (opcode.has("cluster")) {
    b.mark(opcode.has("wait") ? Marker::ClusterWait : Marker::ClusterArrive);
    return;
  }
  // A reduction has a target before the number, and a predicate at the end.
  size_t extra = opcode.has("red");
  Value *number = b.CreateAnd(readOperand(extra), UINT32_MAX);
  Value *threads = operands.size() > 1 + 2 * extra
                       ? b.CreateAnd(readOperand(extra + 1), UINT32_MAX)
                       : b.number(0);
  b.mark(opcode.has("arrive") ? Marker::BarrierArrive : Marker::BarrierSync,
         {number, threads});
}

Value *Lifter::liftMbarrier(const Opcode &opcode) {
  if (opcode.has("inval") || opcode.has("pending_count"))
    return nullptr;
  bool arrives = opcode.has("arrive") || opcode.has("arrive_drop");
  if (opcode.name == "tcgen05" || (arrives && opcode.has("shared::cluster")))
    return b.mark(Marker::RemoteArrive), nullptr;
  // A copy names its barrier last of its addresses.
  size_t at = 0;
  for (auto [index, operand] : enumerate(operands))
    if (!operand.empty() && operand[0] == "[")
      at = index;
  Value *address = readOperand(at);
  Value *next = at + 1 < operands.size() && opcode.name == "mbarrier"
                    ? b.CreateAnd(readOperand(at + 1), UINT32_MAX)
                    : b.number(1);
  if (opcode.has("init"))
    return b.mark(Marker::MbarrierInit, {address, next});
  if (opcode.has("try_wait") || opcode.has("test_wait"))
    return b.mark(Marker::MbarrierTest,
                  {address, opcode.has("parity") ? next : b.number(0)});
  // Bytes that land are no arrival, but a phase may be waiting for them.
  Value *count = !arrives                  ? b.number(0)
                 : opcode.has("expect_tx") ? b.number(1)
                                           : next;
  b.mark(Marker::MbarrierArrive, {address, count});
  return nullptr;
}

/// Builds a statement that has an effect, and returns its result if known.
Value *Lifter::liftEffect(const Opcode &opcode) {
  StringRef name = opcode.name;
  if (name == "call")
    return liftCall();
  if (namesMbarrier(opcode))
    return liftMbarrier(opcode);
  if (name == "bra" || name == "ret") {
    bool labelled = !operands.empty() && !operands[0].empty();
    b.CreateBr(name == "ret"
                   ? end
                   : getLabel(labelled ? operands[0][0] : statement->name));
    b.SetInsertPoint(b.createBlock());
  } else if (name == "brx") {
    liftIndexedBranch();
  } else if (name == "exit") {
    b.mark(Marker::Exit);
  } else if (name == "trap") {
    b.abort();
  } else if (name == "setmaxnreg") {
    b.mark(opcode.has("inc") ? Marker::Increase : Marker::Decrease,
           readOperand(0));
  } else if (name == "bar" || name == "barrier") {
    liftBarrier(opcode);
  } else if (name == "wgmma") {
    b.mark(Marker::Wgmma,
           b.number(operands.empty() ? 0 : count_if(operands[0], isName)));
  } else {
    b.mark(Marker::Poll);
  }
  return nullptr;
}

void Lifter::lift() {
  if (statement->isLabel) {
    BasicBlock *block = getLabel(statement->name);
    b.CreateBr(block);
    b.SetInsertPoint(block);
    return;
  }
  Opcode opcode(statement->name);
  operands = body.getOperands(*statement);
  Value *guard = nullptr;
  if (!statement->guard.empty())
    guard = b.CreateTrunc(readName(statement->guard), b.getInt1Ty());
  if (guard && statement->guardNegated)
    guard = b.CreateNot(guard);

  if (hasEffect(opcode)) {
    b.setLocation(surroundings.locate(*statement));
    return b.when(guard, [&] {
      Value *result = liftEffect(opcode);
      if (hasTarget(opcode, operands))
        writeResults(result, nullptr);
    });
  }
  SmallVector<Value *, 2> results;
  // Moves between a vector and its pieces are not modelled.
  bool hasVector = any_of(
      operands, [](Tokens operand) { return is_contained(operand, "{"); });
  if (isArithmetic(opcode) && !hasVector)
    results =
        liftArithmetic(b, opcode, [&](size_t i) { return readOperand(i + 1); });
  else if (isPure(opcode) && !hasVector)
    results = {b.pure(hash_value(statement->name),
                      map_to_vector(drop_begin(operands), [&](Tokens operand) {
                        return read(operand);
                      }))};
  else if (opcode.name == "elect")
    results = {nullptr, b.elect(b.CreateAnd(readOperand(1), UINT32_MAX))};
  else if (opcode.name == "ld")
    results = liftLoad(opcode);
  else if (opcode.name == "st" && isWholeParameter(operands[0]))
    results = {readOperand(1)};
  writeResults(results, guard);
}

Expected<SmallVector<Value *>> Lifter::run() {
  for (auto [name, value] : surroundings.inputs)
    if (slice.registers.contains({0, name}))
      b.CreateStore(value, getVariable({0, name}));
  if (!body.spillPragma.empty()) {
    Statement pragma;
    pragma.name = body.spillPragma;
    b.setLocation(surroundings.locate(pragma));
    b.mark(Marker::SpillPragma);
  }
  if (surroundings.symbols && any_of(body.tokens, [&](Token token) {
        return isName(token) && !token.starts_with("%") &&
               surroundings.symbols->lookup(token) == Symbol::DynamicShared;
      }))
    b.mark(Marker::DynamicShared);
  end = b.createBlock();
  for (unsigned index : slice.statements.set_bits()) {
    statement = &body.statements[index];
    lift();
  }
  b.CreateBr(end);
  b.SetInsertPoint(end);
  if (!missingLabel.empty())
    return make_error<SyntaxError>(missingLabel,
                                   "there is no label '" + missingLabel + "'");
  return map_to_vector(surroundings.outputs, [&](StringRef name) -> Value * {
    return b.CreateLoad(b.getInt64Ty(), getVariable({0, name}));
  });
}

Expected<SmallVector<Value *>> ptx::liftBody(ModelBuilder &b, const Body &body,
                                             const Surroundings &surroundings) {
  return Lifter(b, body, surroundings).run();
}
