//===- Tracer.cpp - Running host code on formulas -------------------------===//

#include "Tracer.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace heddle;
using namespace mlir;

/// Loops with constant bounds are unrolled, up to this many blocks in all.
constexpr int64_t kMaxBlocks = 100000;

void Tracer::fail(const Twine &reason, Operation *place) {
  if (!std::exchange(hasFailed, true))
    emitError((place ? place : current)->getLoc(),
              "cannot describe the launches: ")
        << reason << "; call a compiled library instead";
}

Item::Aggregate Tracer::getAll(ValueRange values) {
  Item::Aggregate all;
  for (Value value : values)
    all.push_back(items[value]);
  return all;
}

Expression Tracer::need(const Item &item) {
  if (const auto *expression = item.as<Expression>()) {
    if (!expression->isTooLarge())
      return *expression;
    fail("a formula has too many terms");
  }
  if (const auto *unknown = item.as<Item::Unknown>();
      unknown && unknown->origin)
    fail("they depend on a '" + unknown->origin->getName().getStringRef() +
             "' on the host",
         unknown->origin);
  fail("they need a value that no formula can give");
  return 0;
}

int64_t Tracer::needNumber(const Item &item) {
  std::optional<int64_t> number = need(item).getNumber();
  if (!number)
    fail("the runtime is called with a number that is not constant");
  return number.value_or(0);
}

Item Tracer::execute(Operation *op) {
  Item::Aggregate operands = getAll(op->getOperands());
  return TypeSwitch<Operation *, Item>(op)
      .Case([&](LLVM::AllocaOp) { return Item{Item::StackPointer{op, 0}}; })
      .Case([&](LLVM::AddressOfOp address) {
        LLVM::GlobalOp global = address.getGlobal(symbols);
        Attribute value = global ? global.getValueOrNull() : nullptr;
        if (auto blob = dyn_cast_if_present<DenseResourceElementsAttr>(value))
          return Item{llvm::toStringRef(blob.getData())};
        auto contents = dyn_cast_if_present<StringAttr>(value);
        return contents ? Item{contents.getValue()} : Item{Item::Unknown{op}};
      })
      .Case([&](LLVM::StoreOp store) {
        if (const auto *at = operands[1].as<Item::StackPointer>())
          stack[at->slot][at->offset] = {
              operands[0],
              DataLayout().getTypeSize(store.getValue().getType())};
        else
          fail("the host writes to memory");
        return Item();
      })
      .Case([&](LLVM::LoadOp) {
        // What another branch has stored would be taken for certain.
        const auto *at = operands[0].as<Item::StackPointer>();
        Item stored = at ? stack[at->slot][at->offset].first : Item();
        return stored.as<TensorMapData>() ? stored : Item{Item::Unknown{op}};
      })
      .Case([&](LLVM::CallOp site) {
        auto callee = site.getCallee()
                          ? symbols.lookupSymbolIn<LLVM::LLVMFuncOp>(
                                module, site.getCalleeAttr())
                          : nullptr;
        if (!callee || callee.isExternal())
          return callRuntime(site.getCallee().value_or("a pointer"), operands);
        Item::Aggregate results = call(callee, operands);
        return results.empty() ? Item() : results.front();
      })
      .Case([&](gpu::LaunchFuncOp launch) {
        addLaunch(launch);
        return Item();
      })
      .Default([&](Operation *) {
        if (op->getNumResults() == 1 && isMemoryEffectFree(op))
          return computeItem(op, operands);
        fail("the host runs '" + op->getName().getStringRef() + "'");
        return Item();
      });
}

Item::Aggregate Tracer::runBothWays(LLVM::CondBrOp branch, Block *join) {
  if (!open.insert(branch).second) {
    fail("a loop on the host has no constant bounds");
    return {};
  }
  Expression test = need(branch.getCondition());
  auto runIf = [&](const Expression &holds, Block *block, ValueRange passed) {
    llvm::SaveAndRestore inner(condition, both(condition, holds));
    return Item{run(block, getAll(passed), join)};
  };
  Item taken = runIf(test, branch.getTrueDest(), branch.getTrueDestOperands());
  Item other =
      runIf(isZero(test), branch.getFalseDest(), branch.getFalseDestOperands());
  open.erase(branch);
  return *selectItem(test, taken, other).as<Item::Aggregate>();
}

Item::Aggregate Tracer::run(Block *block, Item::Aggregate arguments,
                            Block *stop) {
  while (block && block != stop && !hasFailed) {
    for (auto [argument, item] : llvm::zip(block->getArguments(), arguments))
      items[argument] = item;
    for (Operation &op : block->without_terminator()) {
      Item result = execute(current = &op);
      if (op.getNumResults() > 0)
        items[op.getResult(0)] = std::move(result);
    }
    current = block->getTerminator();
    if (++blocks > kMaxBlocks)
      fail("a loop on the host is too long");
    auto branch = dyn_cast<LLVM::CondBrOp>(current);
    if (!branch) {
      if (!isa<LLVM::BrOp, LLVM::ReturnOp>(current))
        fail("the host runs '" + current->getName().getStringRef() + "'");
      arguments = getAll(current->getOperands());
      block = block->hasNoSuccessors() ? nullptr : block->getSuccessor(0);
    } else if (std::optional<int64_t> known =
                   need(branch.getCondition()).getNumber()) {
      arguments = getAll(*known ? branch.getTrueDestOperands()
                                : branch.getFalseDestOperands());
      block = *known ? branch.getTrueDest() : branch.getFalseDest();
    } else {
      block = postDominance.getNode(block)->getIDom()->getBlock();
      arguments = runBothWays(branch, block);
    }
  }
  return arguments;
}

Item::Aggregate Tracer::call(LLVM::LLVMFuncOp function,
                             Item::Aggregate arguments) {
  if (!open.insert(function).second)
    fail("@" + function.getName() + " calls itself");
  Item::Aggregate results =
      run(&function.front(), std::move(arguments), nullptr);
  open.erase(function);
  return results;
}

FailureOr<FunctionLaunches>
heddle::describeLaunches(ModuleOp module, const Signature &signature) {
  FunctionLaunches launches{signature.name, {}, {}};
  for (const Parameter &parameter :
       llvm::concat<const Parameter>(signature.arguments, signature.results))
    llvm::append_range(launches.inputs, parameter.getInputNames());
  auto entry = module.lookupSymbol<LLVM::LLVMFuncOp>(signature.symbol);
  Item::Aggregate arguments;
  for (auto [name, type] :
       llvm::zip(launches.inputs, entry.getArgumentTypes())) {
    Expression input = Expression::named(name);
    if (type.isIntOrFloat() && type.getIntOrFloatBitWidth() == 32)
      input = Expression::apply(Expression::Operator::And, {input, UINT32_MAX});
    arguments.push_back({input});
  }
  Tracer tracer(module);
  tracer.call(entry, arguments);
  if (tracer.hasFailed)
    return failure();
  launches.steps = std::move(tracer.steps);
  return launches;
}
