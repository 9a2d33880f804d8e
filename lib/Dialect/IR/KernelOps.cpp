//===- KernelOps.cpp - Kernels and their roles ----------------------------===//

#include "Verifiers.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Dialect/Utils/Walk.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace heddle;
using namespace mlir;

std::string heddle::getKernelStem(Operation *op) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  // What follows a dot only tells versions of a function apart.
  return function ? function.getName().split('.').first.str() : "gemm";
}

LogicalResult LaunchOp::verify() {
  constexpr int64_t limit = 16;
  if (getClusterShape()[0] > limit || getClusterShape()[1] > limit)
    return emitOpError() << "expected at most " << limit
                         << " blocks along a cluster axis, found ["
                         << getClusterShape() << "]";
  if ((*this)->getParentOfType<LaunchOp>())
    return emitOpError("cannot be inside another launch");
  return success();
}

static LogicalResult verifyChannelUsers(ChannelOp channel) {
  ChannelUsers users = getChannelUsers(channel);
  if (users.producers.size() != 1)
    return channel.emitOpError()
           << "expected one role to acquire its slots, found "
           << users.producers.size();
  if (users.consumers.empty())
    return channel.emitOpError("has no role that waits for its slots");
  if (users.getTeams() > 1 &&
      (users.feedsItself() || users.consumers.size() > 1))
    return channel.emitOpError("goes to a role with teams, which has to be its "
                               "only consumer and cannot fill it");
  RoleOp producer = users.producers.front();
  if (producer.getTeams() > 1)
    return channel.emitOpError("cannot be filled by a role with teams");
  if (users.feedsItself() && users.consumers.size() > 1)
    return channel.emitOpError("is filled by a role that also waits for it, "
                               "and so can have no other consumer");
  if (producer.isCollective() && users.hasCopies &&
      (!users.feedsItself() || !users.multicastAxes.empty()))
    return channel.emitOpError(
        "gets copies from a role that works on accumulators, whose copies "
        "can feed only itself; give the copies a role of their own");
  return success();
}

LogicalResult LaunchOp::verifyRegions() {
  for (Operation &op : *getBody()) {
    if (!isa<RoleOp, ChannelOp, BarriersOp>(op))
      return op.emitOpError("cannot be in a launch outside of a role");
    if (auto channel = dyn_cast<ChannelOp>(op))
      if (failed(verifyChannelUsers(channel)))
        return failure();
  }
  WalkResult foreign = walk([](CommitOp commit) -> WalkResult {
    ChannelOp channel = getChannel(commit.getSlot());
    if (channel && !getChannelUsers(channel).producers.contains(
                       commit->getParentOfType<RoleOp>()))
      return commit.emitOpError(
          "commits a slot that its role has not acquired");
    return WalkResult::advance();
  });
  if (foreign.wasInterrupted())
    return failure();
  if (getOps<RoleOp>().empty())
    return emitOpError("expected at least one role");
  return success();
}

int64_t LaunchOp::getWarpgroups() {
  int64_t warpgroups = 0;
  for (RoleOp role : getOps<RoleOp>())
    warpgroups += static_cast<int64_t>(role.getWarpgroups());
  return warpgroups;
}

template <template <typename> class Trait>
static Operation *findOpWith(RoleOp role) {
  return findOp(role, [](Operation *op) { return op->hasTrait<Trait>(); });
}

bool RoleOp::isCollective() { return findOpWith<Collective>(*this); }

static LogicalResult verifyAccumulatorGrid(RoleOp role, Operation *op) {
  for (Type type : op->getResultTypes()) {
    auto accumulator = dyn_cast<AccumulatorType>(type);
    if (accumulator && accumulator.getGridRows() *
                               accumulator.getGridColumns() *
                               accumulator.getTraits().warpsPerConsumer !=
                           role.getTeamWarpgroups() *
                               getTraits(Family::Wgmma).warpsPerConsumer)
      return op->emitOpError()
             << "expected an accumulator divided among the role's "
             << role.getTeamWarpgroups() << " warpgroup(s), found " << type;
  }
  return success();
}

LogicalResult RoleOp::verify() {
  if (getTeams() < 1 || int64_t(getWarpgroups()) % getTeams() != 0)
    return emitOpError() << "cannot divide " << getWarpgroups()
                         << " warpgroup(s) into " << getTeams() << " teams";
  if (getTeams() > 1 && !isCollective())
    return emitOpError("runs on one thread, and so cannot have teams");
  return success();
}

LogicalResult RoleOp::verifyRegions() {
  if (!llvm::equal(getBody()->getArgumentTypes(), getCaptures().getTypes()))
    return emitOpError() << "expected the body to take ("
                         << getCaptures().getTypes() << "), found ("
                         << getBody()->getArgumentTypes() << ")";

  Operation *collective = findOpWith<Collective>(*this);
  if (Operation *single = findOpWith<SingleThread>(*this);
      single && collective) {
    InFlightDiagnostic error = single->emitOpError(
        "needs a role that runs on one thread; give it a role of its own");
    error.attachNote(collective->getLoc()) << "this op needs all threads";
    return error;
  }
  return failure(walk([&](Operation *op) {
                   return WalkResult(verifyAccumulatorGrid(*this, op));
                 }).wasInterrupted());
}

LogicalResult PickOp::verify() {
  auto isCapture = [&](Value choice) {
    return choice.getType() == getType() && isa<BlockArgument>(choice) &&
           isa<RoleOp>(choice.getParentBlock()->getParentOp());
  };
  if (getChoices().empty() || !llvm::all_of(getChoices(), isCapture))
    return emitOpError() << "expected one or more captures of type "
                         << getType();
  return success();
}

LogicalResult ReadOp::verify() {
  MemRefType source = getSource().getType();
  if (int64_t(getIndices().size()) != source.getRank())
    return emitOpError() << "expected " << source.getRank()
                         << " indices, found " << getIndices().size();
  return reportArrayError(*this, "source", checkAddressable(source));
}
