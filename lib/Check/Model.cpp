//===- Model.cpp - The form in which the analysis sees kernels ------------===//

#include "Model.h"

#include "heddle/Resources/Chip.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/xxhash.h"

using namespace heddle;
using namespace llvm;

// No identifier of any input has a space in it.
static constexpr StringLiteral kMarkerPrefix = "heddle marker ";
static constexpr StringLiteral kLocationKind = "heddle.location";

Marker heddle::getMarker(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  StringRef name = callee ? callee->getName() : "";
  if (!name.consume_front(kMarkerPrefix) || name.size() != 1)
    return Marker::None;
  return std::min(static_cast<Marker>(name.front() - 'a'), Marker::None);
}

bool heddle::isToolkitFunction(StringRef name) {
  return is_contained({"vprintf", "printf", "malloc", "free", "__assertfail",
                       "__assert_fail", "__nvvm_reflect"},
                      name) ||
         name.starts_with("__nv_") || name.starts_with("llvm.");
}

const SourceLocation &Model::locate(const Instruction &instruction) const {
  MDNode *node = instruction.getMetadata(kLocationKind);
  if (!node)
    return locations.front();
  return locations[mdconst::extract<ConstantInt>(node->getOperand(0))
                       ->getZExtValue()];
}

void ModelBuilder::setLocation(SourceLocation next) {
  pending = std::move(next);
  location = nullptr;
}

void ModelBuilder::tag(Instruction *instruction) {
  if (!location) {
    location =
        MDNode::get(getContext(),
                    ConstantAsMetadata::get(getInt64(model.locations.size())));
    model.locations.push_back(pending);
  }
  instruction->setMetadata(kLocationKind, location);
}

Value *ModelBuilder::mark(Marker marker, ArrayRef<Value *> operands) {
  SmallString<16> name(kMarkerPrefix);
  name.push_back(static_cast<char>('a' + static_cast<int>(marker)));
  SmallVector<Type *, 2> types(operands.size(), getInt64Ty());
  CallInst *call = CreateCall(
      model.module->getOrInsertFunction(
          name, FunctionType::get(getInt64Ty(), types, /*isVarArg=*/false)),
      operands);
  if (marker >= Marker::Increase)
    tag(call);
  return call;
}

Value *ModelBuilder::pure(uint64_t key, ArrayRef<Value *> operands) {
  Value *result = mark(Marker::Uniform, getInt64(key));
  for (Value *operand : operands)
    result = mark(Marker::Uniform, CreateXor(result, toWord(operand)));
  return result;
}

Value *ModelBuilder::toWord(Value *value) {
  if (value && value->getType()->isPointerTy())
    return CreatePtrToInt(value, getInt64Ty());
  if (value && value->getType()->isIntegerTy())
    return CreateZExtOrTrunc(value, getInt64Ty());
  return varying();
}

Value *ModelBuilder::fromWord(Value *word, Type *type) {
  if (type->isPointerTy())
    return CreateIntToPtr(word, type);
  return type->isIntegerTy() && type->getIntegerBitWidth() <= 64
             ? CreateTrunc(word, type)
             : nullptr;
}

AllocaInst *ModelBuilder::createVariable(Type *type) {
  BasicBlock &entry = GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

BasicBlock *ModelBuilder::createBlock() {
  return BasicBlock::Create(getContext(), "", GetInsertBlock()->getParent());
}

void ModelBuilder::branch(Value *condition, BasicBlock *ifTrue,
                          BasicBlock *ifFalse) {
  tag(CreateCondBr(condition, ifTrue, ifFalse));
}

void ModelBuilder::when(Value *condition, function_ref<void()> body) {
  if (!condition)
    return body();
  BasicBlock *taken = createBlock();
  BasicBlock *after = createBlock();
  branch(condition, taken, after);
  SetInsertPoint(taken);
  body();
  CreateBr(after);
  SetInsertPoint(after);
}

void ModelBuilder::abort() {
  CreateUnreachable();
  SetInsertPoint(createBlock());
}

Value *ModelBuilder::readSpecial(StringRef name) {
  auto [base, component] = name.split('.');
  size_t dimension = StringRef("xyz").find(component);
  if ((base == "tid" || base == "ntid") && component.size() == 1 &&
      dimension < 3)
    return mark(base == "tid" ? Marker::ThreadIndex : Marker::BlockSize,
                number(int64_t(dimension)));
  if (base == "laneid")
    return CreateAnd(mark(Marker::ThreadNumber), kWarpSize - 1);
  if (base == "warpsize")
    return number(kWarpSize);
  if (is_contained({"ctaid", "nctaid", "clusterid", "nclusterid", "gridid",
                    "dynamic_smem_size"},
                   base) ||
      base.starts_with("cluster"))
    return mark(Marker::Uniform, number(int64_t(xxh3_64bits(name))));
  return nullptr;
}

Value *ModelBuilder::getSharedAddress(StringRef name) {
  std::string symbol = ("heddle shared " + name).str();
  Constant *variable =
      model.module->getOrInsertGlobal(symbol, getInt8Ty(), [&] {
        return new GlobalVariable(
            *model.module, getInt8Ty(), /*isConstant=*/false,
            GlobalValue::InternalLinkage, PoisonValue::get(getInt8Ty()), symbol,
            nullptr, GlobalValue::NotThreadLocal, kSharedSpace);
      });
  return toWord(variable);
}

Value *ModelBuilder::shuffle(StringRef mode, Value *value, Value *lane,
                             Value *clamp) {
  // The clamp operand holds the mask of a segment above its last lane.
  Value *own = readSpecial("laneid");
  lane = CreateAnd(lane, 31);
  Value *segment = CreateAnd(CreateLShr(clamp, 8), 31);
  Value *first = CreateAnd(own, segment);
  Value *within = CreateXor(segment, 31);
  Value *last = CreateOr(first, CreateAnd(clamp, within));
  Value *source = mode == "up"     ? CreateSub(own, lane)
                  : mode == "down" ? CreateAdd(own, lane)
                  : mode == "bfly" ? CreateXor(own, lane)
                                   : CreateOr(first, CreateAnd(lane, within));
  Value *inRange =
      mode == "up" ? CreateICmpSGE(source, last) : CreateICmpSLE(source, last);
  return mark(Marker::Shuffle, {value, CreateSelect(inRange, source, own)});
}

Value *ModelBuilder::elect(Value *members) {
  Value *lowest = CreateAnd(members, CreateNeg(members));
  return toWord(
      CreateICmpEQ(lowest, CreateShl(number(1), readSpecial("laneid"))));
}

std::optional<SmallVector<Value *, 2>>
ModelBuilder::liftIntrinsic(StringRef name, ArrayRef<Value *> operands) {
  using Results = SmallVector<Value *, 2>;
  auto operand = [&](size_t index) {
    return index < operands.size() ? operands[index] : varying();
  };
  if (!name.consume_front("llvm.nvvm."))
    return std::nullopt;
  if (name.consume_front("read.ptx.sreg."))
    return Results{toWord(readSpecial(name))};
  if (name.consume_front("shfl.sync."))
    return Results{
        shuffle(name.split('.').first, operand(1), operand(2), operand(3))};
  if (name == "elect.sync")
    return Results{varying(), elect(operand(0))};

  if (name.starts_with("setmaxnreg.")) {
    mark(name.contains(".inc") ? Marker::Increase : Marker::Decrease,
         operand(0));
  } else if (name.starts_with("barrier.cluster.")) {
    mark(name.contains("wait") ? Marker::ClusterWait : Marker::ClusterArrive);
  } else if (name.starts_with("barrier.cta.")) {
    mark(name.contains("arrive") ? Marker::BarrierArrive : Marker::BarrierSync,
         {operand(0), name.ends_with("count") ? operand(1) : number(0)});
  } else if (name.starts_with("barrier0")) {
    mark(Marker::BarrierSync, {number(0), number(0)});
  } else if (name.starts_with("atomic.")) {
    mark(Marker::Poll);
  } else if (name == "exit") {
    mark(Marker::Exit);
  } else if (name.starts_with("mbarrier.init")) {
    mark(Marker::MbarrierInit, {operand(0), operand(1)});
  } else if (name.starts_with("mbarrier.") && name.contains(".wait")) {
    // A wait for a phase's token ends no sooner than the first phase.
    return Results{
        mark(Marker::MbarrierTest,
             {operand(0), name.contains("parity") ? operand(1) : number(0)})};
  } else if (name.starts_with("tcgen05.commit") ||
             (name.contains("mbarrier.arrive") &&
              name.contains("space.cluster"))) {
    mark(Marker::RemoteArrive);
  } else if (name.contains("mbarrier.arrive")) {
    bool counted = operands.size() > 1 && !name.contains("expect");
    mark(Marker::MbarrierArrive,
         {operand(0), counted ? operand(1) : number(1)});
  } else if (name.contains("complete.tx") || name.contains(".g2s.") ||
             name.contains("global.to.shared")) {
    mark(Marker::MbarrierArrive, {varying(), number(0)});
  } else {
    return std::nullopt;
  }
  return Results();
}
