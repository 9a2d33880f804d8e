//===- VerifyProtocol.cpp - Following slots through a role ----------------===//
//
// Every path through a role is followed with a set of states. A role can name
// only as many slots as it has values, and ages are capped, so the set is
// finite and a loop is done when it brings no new state.
//
//===----------------------------------------------------------------------===//

#include "SlotState.h"

#include "heddle/Dialect/Transforms/Passes.h"
#include "heddle/Dialect/Utils/Walk.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

namespace heddle {
#define GEN_PASS_DEF_VERIFYPROTOCOLPASS
#include "heddle/Dialect/Transforms/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

constexpr size_t kMaxStates = 1024;
/// A longer loop counts as one of any length.
constexpr uint64_t kMaxCountedTrips = 64;

namespace {

using States = std::vector<SlotState>;

/// Each method takes the states before some code to those after it.
class RoleWalker {
public:
  LogicalResult walk(Block &block, States &states, ValueRange receivers);

  /// The op at which the walk was given up, if no rule was broken.
  Operation *tooHard = nullptr;

private:
  LogicalResult visit(Operation *op, States &states);
  LogicalResult visitIf(scf::IfOp op, States &states);
  LogicalResult visitFor(scf::ForOp op, States &states);
  LogicalResult visitWhile(scf::WhileOp op, States &states);
};

} // namespace

static bool matters(Operation *op) {
  constexpr auto isTracked = llvm::IsaPred<SlotType, TileType, AccumulatorType>;
  return llvm::any_of(op->getOperandTypes(), isTracked) ||
         llvm::any_of(op->getResultTypes(), isTracked);
}

/// Adds what `all` lacks of `more`, and returns that.
static States merge(States &all, const States &more) {
  States added;
  for (const SlotState &state : more)
    if (!llvm::is_contained(all, state))
      added.push_back(all.emplace_back(state));
  return added;
}

/// The outcome of comparing an induction variable with its first value. The
/// variable's flag says whether this is the first iteration.
static std::optional<bool> decideFirst(const SlotState &state,
                                       arith::CmpIOp compare) {
  scf::ForOp loop = scf::getForInductionVarOwner(compare.getLhs());
  std::optional<bool> first = state.getFlag(compare.getLhs());
  if (!loop || !first ||
      !isEqualConstantIntOrValue(compare.getRhs(), loop.getLowerBound()))
    return std::nullopt;
  return arith::applyCmpPredicate(compare.getPredicate(), APInt(8, !*first),
                                  APInt(8, 0));
}

/// The value that `condition` is, or is the opposite of if `flipped` changes.
static Value stripNegations(Value condition, bool &flipped) {
  while (auto negation = condition.getDefiningOp<arith::XOrIOp>()) {
    if (!matchPattern(negation.getRhs(), m_One()))
      break;
    condition = negation.getLhs();
    flipped = !flipped;
  }
  return condition;
}

/// The states in which `condition` may have this `outcome`, knowing that.
static States assume(const States &states, Value condition, bool outcome) {
  condition = stripNegations(condition, outcome);
  States chosen;
  for (SlotState state : states) {
    std::optional<bool> known = state.getFlag(condition);
    if (std::optional<int64_t> constant = getConstantIntValue(condition))
      known = *constant != 0;
    if (auto compare = condition.getDefiningOp<arith::CmpIOp>();
        compare && !known)
      known = decideFirst(state, compare);
    if (known.value_or(outcome) != outcome)
      continue;
    state.setFlag(condition, outcome);
    chosen.push_back(std::move(state));
  }
  return chosen;
}

/// How often the blocks of `op` run is unknown. So counts hold only for the
/// channels whose slots go all the way round in each.
static void stopUnevenCounts(Operation *op, States &states) {
  llvm::MapVector<std::pair<Block *, Attribute>, std::array<int, 4>> uses;
  op->walk([&](Operation *nested) {
    auto count = [&](Value slot, int kind) {
      ++uses[{nested->getBlock(), cast<SlotType>(slot.getType()).getChannel()}]
            [kind];
    };
    if (isa<AcquireOp, WaitOp>(nested))
      count(nested->getResult(0), isa<WaitOp>(nested));
    if (isa<CommitOp, ReleaseOp>(nested))
      count(nested->getOperand(0), 2 + isa<ReleaseOp>(nested));
  });
  for (const auto &[place, counts] : uses)
    if (!llvm::all_equal(counts))
      for (SlotState &state : states)
        state.stopCounting(place.second);
}

/// `receivers` get what the block's terminator passes on, and outlive it.
LogicalResult RoleWalker::walk(Block &block, States &states,
                               ValueRange receivers) {
  ValueRange passed;
  for (Operation &op : block) {
    if (op.hasTrait<OpTrait::IsTerminator>())
      passed = op.getOperands().take_back(receivers.size());
    else if (failed(visit(&op, states)))
      return failure();
    if (states.size() > kMaxStates) {
      tooHard = &op;
      return failure();
    }
  }
  for (SlotState &state : states) {
    state.assign(receivers, passed);
    if (failed(state.forget([&](Value value) {
          return value.getParentBlock() == &block &&
                 !llvm::is_contained(receivers, value);
        })))
      return failure();
  }
  merge(states, std::exchange(states, {}));
  return success();
}

LogicalResult RoleWalker::visitIf(scf::IfOp op, States &states) {
  stopUnevenCounts(op, states);
  States taken = assume(states, op.getCondition(), true);
  states = assume(states, op.getCondition(), false);
  if (failed(walk(*op.thenBlock(), taken, op.getResults())) ||
      (op.elseBlock() &&
       failed(walk(*op.elseBlock(), states, op.getResults()))))
    return failure();
  merge(states, taken);
  return success();
}

LogicalResult RoleWalker::visitFor(scf::ForOp op, States &states) {
  std::optional<APInt> trips = op.getStaticTripCount();
  bool counted = trips && trips->ule(kMaxCountedTrips);
  if (!counted)
    stopUnevenCounts(op, states);
  // Between iterations, the results stand for what the loop carries.
  for (SlotState &state : states)
    state.assign(op.getResults(), op.getInitArgs());
  auto iterate = [&](States &entering, bool first) {
    for (SlotState &state : entering) {
      state.assign(op.getRegionIterArgs(), op.getResults());
      state.setFlag(op.getInductionVar(), first);
    }
    return walk(*op.getBody(), entering, op.getResults());
  };
  if (counted) {
    for (uint64_t trip = 0; trip < trips->getZExtValue(); ++trip)
      if (failed(iterate(states, trip == 0)))
        return failure();
    return success();
  }

  // A loop that starts with a stand-in for a slot is meant to run.
  bool mayBeSkipped =
      !trips && llvm::none_of(op.getInitArgs(), [](Value value) {
        return isa<SlotType>(value.getType()) &&
               matchPattern(value, m_Constant());
      });
  States after;
  States fresh = states;
  for (bool first = true; !fresh.empty(); first = false) {
    if (failed(iterate(fresh, first)))
      return failure();
    fresh = merge(after, fresh);
  }
  if (mayBeSkipped)
    merge(after, states);
  states = std::move(after);
  return success();
}

LogicalResult RoleWalker::visitWhile(scf::WhileOp op, States &states) {
  stopUnevenCounts(op, states);
  for (SlotState &state : states)
    state.assign(op.getBeforeArguments(), op.getInits());
  States fresh = std::exchange(states, {});
  while (!fresh.empty()) {
    if (failed(walk(*op.getBeforeBody(), fresh, op.getResults())))
      return failure();
    fresh = merge(states, fresh);
    for (SlotState &state : fresh)
      state.assign(op.getAfterArguments(), op.getResults());
    if (failed(walk(*op.getAfterBody(), fresh, op.getBeforeArguments())))
      return failure();
  }
  return success();
}

LogicalResult RoleWalker::visit(Operation *op, States &states) {
  if (!findOp(op, matters))
    return success();
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return visitIf(branch, states);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return visitFor(loop, states);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return visitWhile(loop, states);
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    States before = std::exchange(states, {});
    for (bool outcome : {true, false})
      for (SlotState &state : assume(before, select.getCondition(), outcome)) {
        state.assign(select.getResult(), select.getOperand(outcome ? 1 : 2));
        states.push_back(std::move(state));
      }
    return success();
  }
  if (!isa<HeddleDialect>(op->getDialect()) &&
      !op->hasTrait<OpTrait::ConstantLike>()) {
    tooHard = op;
    return failure();
  }
  for (SlotState &state : states)
    if (failed(state.apply(op)))
      return failure();
  return success();
}

static LogicalResult verifyProtocol(RoleOp role) {
  int64_t oldest = 0;
  role.walk([&](MmaWaitOp wait) {
    oldest = std::max(oldest, int64_t(wait.getPending()));
  });
  States states{SlotState(std::min<int64_t>(oldest, kMaxStates))};
  for (ChannelOp channel : role.getParentOp().getOps<ChannelOp>())
    if (getChannelUsers(channel).feedsItself())
      states.front().startCounting(FlatSymbolRefAttr::get(channel));
  RoleWalker walker;
  if (succeeded(walker.walk(*role.getBody(), states, {})))
    return success();
  if (!walker.tooHard)
    return failure();
  emitWarning(walker.tooHard->getLoc())
      << "the slots of @" << role.getSymName() << " are not checked from this '"
      << walker.tooHard->getName() << "' on; run the kernel in heddle-sim";
  return success();
}

namespace {
struct VerifyProtocol : heddle::impl::VerifyProtocolPassBase<VerifyProtocol> {
  void runOnOperation() override {
    getOperation()->walk([&](RoleOp role) {
      if (failed(verifyProtocol(role)))
        signalPassFailure();
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
