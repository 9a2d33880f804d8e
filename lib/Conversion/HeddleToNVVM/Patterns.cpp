//===- Patterns.cpp - Lowering the ops of a role --------------------------===//

#include "Patterns.h"

#include "Fragments.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"

using namespace heddle;
using namespace mlir;

static Results lowerClusterId(ClusterIdOp, ClusterIdOpAdaptor, Role &role,
                              IntBuilder &b) {
  Value block = NVVM::BlockIdXOp::create(b, b.getI32Type());
  return {b.div(block, role.kernel.launch.getClusterSize())};
}

static Results lowerNumClusters(NumClustersOp, NumClustersOpAdaptor, Role &role,
                                IntBuilder &b) {
  Value blocks = NVVM::GridDimXOp::create(b, b.getI32Type());
  return {b.div(blocks, role.kernel.launch.getClusterSize())};
}

static Results lowerBlockInCluster(BlockInClusterOp op, BlockInClusterOpAdaptor,
                                   Role &role, IntBuilder &b) {
  return {role.kernel.getClusterPosition(b, int64_t(op.getAxis()))};
}

static Results lowerTeamId(TeamIdOp, TeamIdOpAdaptor, Role &role,
                           IntBuilder &) {
  return {role.team};
}

static Results lowerTileAt(TileAtOp, TileAtOpAdaptor adaptor, Role &,
                           IntBuilder &) {
  return {adaptor.getOffset()};
}

static bool movesArrays(Operation *op) {
  return isa<BulkLoadOp, ThreadLoadOp, ShareOp, GatherOp, StoreOp>(op);
}

/// Checks that arrays go straight from the captures to the ops that move them.
static LogicalResult checkArrayUses(RoleOp role) {
  for (BlockArgument capture : role.getBody()->getArguments())
    for (Operation *user : capture.getUsers())
      if (isa<MemRefType>(capture.getType()) && !movesArrays(user))
        return user->emitOpError("cannot use a captured array; only "
                                 "'heddle.copy' and 'heddle.store' can");
  auto check = [](Operation *op) -> WalkResult {
    if (movesArrays(op))
      for (Value operand : op->getOperands())
        if (isa<MemRefType>(operand.getType()) &&
            (!isa<BlockArgument>(operand) ||
             !isa<RoleOp>(operand.getParentBlock()->getParentOp())))
          return op->emitOpError("expected an array that the role captures");
    return WalkResult::advance();
  };
  return failure(role.walk(check).wasInterrupted());
}

LogicalResult heddle::lowerRoleBody(Role &role) {
  if (failed(checkArrayUses(role.op)))
    return failure();

  // The MMAs of a step are long enough that unrolling only adds code.
  role.op.walk([](MmaOp mma) {
    if (auto loop = mma->getParentOfType<scf::ForOp>())
      keepRolled(loop);
  });

  MLIRContext *context = role.op.getContext();
  TypeConverter types;
  types.addConversion([](Type type) { return type; });
  types.addConversion([&](TileType) { return IntegerType::get(context, 32); });
  types.addConversion(getFragmentsType);

  RolePatterns patterns{role, types, RewritePatternSet(context)};
  patterns.add<ClusterIdOp>(lowerClusterId);
  patterns.add<NumClustersOp>(lowerNumClusters);
  patterns.add<BlockInClusterOp>(lowerBlockInCluster);
  patterns.add<TeamIdOp>(lowerTeamId);
  patterns.add<TileAtOp>(lowerTileAt);
  addBarrierPatterns(patterns);
  addLoadPatterns(patterns);
  addSharingPatterns(patterns);
  addStorePatterns(patterns);
  addProductPatterns(patterns);
  addThreadLoadPatterns(patterns);

  ConversionTarget target(*context);
  target.addIllegalDialect<HeddleDialect>();
  target.addLegalOp<RoleOp, YieldOp>();
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return types.isLegal(op); });
  scf::populateSCFStructuralTypeConversionsAndLegality(types, patterns.set,
                                                       target);
  return applyFullConversion(role.op, target, std::move(patterns.set));
}
