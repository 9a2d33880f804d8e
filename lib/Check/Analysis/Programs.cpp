//===- Programs.cpp - What each group of threads synchronizes on ----------===//

#include "Programs.h"

#include "heddle/Resources/Chip.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"

using namespace heddle;
using namespace llvm;
using Kind = Step::Kind;

constexpr size_t kMaxGroups = 128;

static std::optional<Kind> getStepKind(const Instruction &instruction) {
  switch (getMarker(&instruction)) {
  case Marker::Increase:
    return Kind::Increase;
  case Marker::Decrease:
    return Kind::Decrease;
  case Marker::BarrierSync:
    return Kind::BarrierSync;
  case Marker::BarrierArrive:
    return Kind::BarrierArrive;
  case Marker::ClusterArrive:
    return Kind::ClusterArrive;
  case Marker::ClusterWait:
    return Kind::ClusterWait;
  case Marker::HiddenCode:
    return Kind::Opaque;
  default:
    return std::nullopt;
  }
}

static bool isWait(const Instruction &instruction) {
  return is_contained({Marker::MbarrierWait, Marker::Poll},
                      getMarker(&instruction));
}

namespace {

class Builder {
public:
  Builder(Function &kernel, const ThreadValues &values);

  std::optional<std::vector<Group>> run();

private:
  using Blocks = SmallPtrSet<BasicBlock *, 16>;

  Blocks findDeciders(function_ref<bool(const Instruction &)> matters);
  const BasicBlock *getRejoin(const BasicBlock *block) const;
  std::vector<Threads> splitThreads() const;
  unsigned getStep(const Instruction &instruction, Kind kind);
  Edge follow(const Instruction *at);
  void fillStep(unsigned index);
  void lookAhead();

  Function &kernel;
  const ThreadValues &values;
  PostDominatorTree postDominators;
  Conditions conditions;
  /// The blocks whose branch decides whether a step happens, or a step or wait.
  Blocks decideSteps;
  Blocks decideAny;

  Group group;
  DenseMap<std::pair<const Instruction *, unsigned>, unsigned> stepNumbers;
};

} // namespace

Builder::Builder(Function &kernel, const ThreadValues &values)
    : kernel(kernel), values(values), postDominators(kernel),
      conditions(kernel, values) {
  decideSteps =
      findDeciders([](auto &at) { return getStepKind(at).has_value(); });
  decideAny =
      findDeciders([](auto &at) { return getStepKind(at) || isWait(at); });
}

/// The block where the paths from `block` meet again, if they all do.
const BasicBlock *Builder::getRejoin(const BasicBlock *block) const {
  return postDominators.getNode(block)->getIDom()->getBlock();
}

Builder::Blocks
Builder::findDeciders(function_ref<bool(const Instruction &)> matters) {
  Blocks targets;
  Blocks deciders;
  for (BasicBlock &block : kernel) {
    if (succ_size(&block) > 1 && !getRejoin(&block))
      deciders.insert(&block);
    if (deciders.contains(&block) ||
        (values.getThreads(&block).any() && any_of(block, matters)))
      targets.insert(&block);
  }
  ReverseIDFCalculator frontier(postDominators);
  frontier.setDefiningBlocks(targets);
  SmallVector<BasicBlock *> found;
  frontier.calculate(found);
  deciders.insert_range(found);
  return deciders;
}

std::vector<Threads> Builder::splitThreads() const {
  std::vector<Threads> parts;
  for (int64_t thread = 0; thread < values.getThreadCount(); ++thread) {
    if (thread % kWarpgroupSize == 0)
      parts.emplace_back();
    parts.back().set(thread);
  }
  for (BasicBlock &block : kernel) {
    if (!decideAny.contains(&block))
      continue;
    for (const BasicBlock *next : successors(&block)) {
      Threads going = values.getThreads(&block, next);
      for (size_t i = 0, count = parts.size(); i < count && count <= kMaxGroups;
           ++i)
        if ((parts[i] & going).any() && (parts[i] & ~going).any()) {
          parts.push_back(parts[i] & ~going);
          parts[i] &= going;
        }
    }
  }
  return parts;
}

unsigned Builder::getStep(const Instruction &instruction, Kind kind) {
  auto [entry, isNew] = stepNumbers.try_emplace({&instruction, unsigned(kind)},
                                                group.steps.size());
  if (isNew) {
    group.steps.emplace_back().kind = kind;
    group.steps.back().instruction = &instruction;
  }
  return entry->second;
}

/// Follows the group from `at` to its next step.
Edge Builder::follow(const Instruction *at) {
  Edge edge;
  auto end = [&](Kind kind) {
    edge.target = getStep(*at, kind);
    return edge;
  };
  SmallPtrSet<const BasicBlock *, 16> seen;
  while (true) {
    if (std::optional<Kind> kind = getStepKind(*at))
      return end(*kind);
    if (getMarker(at) == Marker::MbarrierWait)
      edge.waits.push_back(cast<CallInst>(at));
    else if (isWait(*at))
      edge.possibleWait = at;
    if (!at->isTerminator()) {
      at = at->getNextNode();
      continue;
    }

    const BasicBlock *block = at->getParent();
    if (succ_empty(block))
      return end(isa<ReturnInst>(at) ? Kind::Exit : Kind::Trap);
    SmallSetVector<const BasicBlock *, 2> possible;
    for (const BasicBlock *next : successors(block))
      if ((values.getThreads(block, next) & group.threads).any())
        possible.insert(next);
    bool decided = possible.size() == 1 &&
                   (succ_size(block) == 1 || decideAny.contains(block));
    if (!decided && (decideSteps.contains(block) || !getRejoin(block)))
      return end(Kind::Choice);
    if (!decided && decideAny.contains(block) && !edge.possibleWait)
      edge.possibleWait = at;
    const BasicBlock *next = decided ? possible[0] : getRejoin(block);
    if (!seen.insert(next).second)
      return end(Kind::Spin);
    at = &next->front();
  }
}

/// Reads the operands of a step, and finds what follows it.
void Builder::fillStep(unsigned index) {
  Step step = group.steps[index];
  const Instruction &instruction = *step.instruction;
  if (const auto *call = dyn_cast<CallInst>(&instruction)) {
    for (auto [field, operand] :
         zip(std::array{&step.number, &step.threads}, call->args())) {
      std::optional<uint64_t> number =
          values.get(operand).getCommon(group.threads);
      *field = int64_t(number.value_or(0) & INT32_MAX);
      if (!number)
        step.kind = Kind::Opaque;
    }
    step.edges.push_back(follow(instruction.getNextNode()));
  } else if (step.kind == Kind::Choice) {
    const auto *branch = dyn_cast<BranchInst>(&instruction);
    std::optional<Condition> condition;
    if (branch && branch->isConditional())
      condition = conditions.get(*branch, group.threads);
    step.kind = condition ? Kind::Choice : Kind::Opaque;
    step.condition = condition.value_or(Condition());
    for (const BasicBlock *next : successors(&instruction))
      step.edges.push_back(follow(&next->front()));
  }
  group.steps[index] = std::move(step);
}

void Builder::lookAhead() {
  std::vector<SmallVector<unsigned, 2>> earlier(group.steps.size());
  std::vector<unsigned> worklist;
  for (auto [index, step] : enumerate(group.steps)) {
    for (const Edge &edge : step.edges)
      earlier[edge.target].push_back(index);
    Marker marker =
        step.instruction ? getMarker(step.instruction) : Marker::None;
    step.setsRegistersLater = is_contained(
        {Marker::Increase, Marker::Decrease, Marker::HiddenCode}, marker);
    if (marker == Marker::Decrease)
      step.laterDecrease = step.instruction;
    if (step.setsRegistersLater)
      worklist.push_back(index);
  }
  while (!worklist.empty()) {
    unsigned index = worklist.back();
    worklist.pop_back();
    const Instruction *decrease = group.steps[index].laterDecrease;
    for (unsigned before : earlier[index]) {
      Step &step = group.steps[before];
      if (step.setsRegistersLater && (step.laterDecrease || !decrease))
        continue;
      step.setsRegistersLater = true;
      step.laterDecrease = step.laterDecrease ? step.laterDecrease : decrease;
      worklist.push_back(before);
    }
  }
}

std::optional<std::vector<Group>> Builder::run() {
  std::vector<Threads> parts = splitThreads();
  if (parts.size() > kMaxGroups)
    return std::nullopt;
  std::vector<Group> groups;
  for (const Threads &threads : parts) {
    unsigned first = 0;
    while (!threads[first])
      ++first;
    group = {threads, unsigned(first / kWarpgroupSize), {Step()}};
    stepNumbers.clear();
    Edge start = follow(&kernel.getEntryBlock().front());
    group.steps.front().edges.push_back(start);
    for (unsigned index = 1; index < group.steps.size(); ++index)
      fillStep(index);
    lookAhead();
    groups.push_back(std::move(group));
  }
  return groups;
}

std::optional<std::vector<Group>>
heddle::buildPrograms(Function &kernel, const ThreadValues &values) {
  return Builder(kernel, values).run();
}
