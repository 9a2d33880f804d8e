//===- Outline.cpp - A launch as a kernel function ------------------------===//
//
// The kernel sets up its barriers and then splits by warpgroup, for good. If
// the branches met again, the code after them would have to fit the smallest
// register count, and ptxas would serialize the MMAs.
//
//===----------------------------------------------------------------------===//

#include "Outline.h"

#include "Patterns.h"
#include "heddle/Dialect/Utils/Walk.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace heddle;
using namespace mlir;

static void initializeBarriers(IntBuilder &b, Kernel &kernel) {
  for (BarriersOp barriers : kernel.launch.getOps<BarriersOp>())
    for (int64_t i = 0; i < int64_t(barriers.getCount()); ++i) {
      Value barrier =
          kernel.getBarrier(b, FlatSymbolRefAttr::get(barriers), b.i32(i));
      NVVM::MBarrierInitOp::create(b, barrier,
                                   b.i32(int64_t(barriers.getArrivals())),
                                   /*predicate=*/Value());
    }
  NVVM::FenceMbarrierInitOp::create(b);
}

/// Nobody may touch a barrier, here or in a neighbour, before it is set up.
static void waitForBarriers(IntBuilder &b, Kernel &kernel) {
  if (kernel.launch.getClusterSize() == 1) {
    NVVM::BarrierOp::create(b);
    return;
  }
  NVVM::ClusterArriveRelaxedOp::create(b, /*aligned=*/b.getUnitAttr());
  NVVM::ClusterWaitOp::create(b, /*aligned=*/b.getUnitAttr());
}

static int64_t getEntryRegisters(Kernel &kernel) {
  int64_t largest = 0;
  for (RoleOp role : kernel.launch.getOps<RoleOp>())
    largest = std::max(largest, role.getRegistersAttr().getInt());
  LaunchBounds bounds{kernel.launch.getWarpgroups() *
                          kernel.chip.warpgroupSize(),
                      kernel.launch.getMinBlocks(), std::nullopt};
  return getEntryRegisters(kernel.chip, bounds, largest);
}

/// Replaces the role op with its body. Arrays are no longer used there.
static void inlineRole(IntBuilder &b, Role &role) {
  b.setInsertionPoint(role.op);
  Block *body = role.op.getBody();
  for (auto [capture, value] :
       llvm::zip_equal(body->getArguments(), role.op.getCaptures())) {
    if (capture.use_empty())
      continue;
    capture.replaceAllUsesWith(role.kernel.parameters.getScalar(b, value));
  }
  role.op->getBlock()->getOperations().splice(role.op->getIterator(),
                                              body->getOperations());
  role.op.erase();
}

/// A role that touches no array waits at its end, or the kernel could be over
/// before the earlier one, and the next would not wait for that. The next
/// starts only then, since it may read what is older than this kernel without
/// waiting.
static void waitForEarlierKernel(RoleOp role) {
  auto first = llvm::find_if(*role.getBody(), [](Operation &op) {
    return containsOp<BulkLoadOp, ThreadLoadOp, ReadOp, StoreOp, ShareOp,
                      JoinOp, ContributeOp>(&op);
  });
  OpBuilder b(role.getBody(), first);
  NVVM::GriddepcontrolOp::create(b, role.getLoc(),
                                 NVVM::GridDepActionKind::wait);
  // A split among large clusters leaves multiprocessors free. If the next
  // kernel took those first, its clusters would crowd some GPCs.
  auto launch = role->getParentOfType<LaunchOp>();
  if (launch.getClusterSize() <= 2 || !containsOp<ContributeOp>(launch))
    NVVM::GriddepcontrolOp::create(b, role.getLoc(),
                                   NVVM::GridDepActionKind::launch_dependents);
}

/// Builds the branch of one role, in which `warp` counts from 0.
static LogicalResult buildRole(IntBuilder b, Kernel &kernel, RoleOp op,
                               Value warp, Value lane, int64_t entryRegisters,
                               int64_t index) {
  b.setLoc(op.getLoc());
  auto registers = static_cast<int32_t>(op.getRegistersAttr().getInt());
  if (!kernel.launch.getFixedRegisters())
    NVVM::SetMaxRegisterOp::create(b, registers,
                                   registers < entryRegisters
                                       ? NVVM::SetMaxRegisterAction::decrease
                                       : NVVM::SetMaxRegisterAction::increase);

  Role role{kernel, op, op.isCollective(), warp, lane, Value(), index + 1};
  role.team = op.getTeams() > 1 ? b.div(warp, role.getTeamWarps()) : b.i32(0);
  if (op.getTeams() > 1)
    role.warp = b.rem(warp, role.getTeamWarps());
  if (kernel.launch.getEarlyStart())
    waitForEarlierKernel(op);
  if (op.getStaging())
    role.nextStagingBuffer = b.createVariable(0);
  auto moveHere = [&] {
    op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
  };
  if (role.collective)
    moveHere();
  else
    b.when(b.equal(warp, 0), [&] { b.when(electLane(b), moveHere); });
  // Shared memory has to outlive the copy engine's reads of it.
  if (op.getStaging())
    NVVM::CpAsyncBulkWaitGroupOp::create(b, 0U, /*read=*/b.getUnitAttr());

  if (kernel.chip.hasAsyncCopy && containsOp<ThreadLoadOp>(op))
    NVVM::CpAsyncWaitGroupOp::create(b, 0U);
  if (failed(lowerRoleBody(role)))
    return failure();
  inlineRole(b, role);
  return success();
}

static LogicalResult buildRoles(IntBuilder b, Kernel &kernel, Value warp,
                                Value lane) {
  int64_t entryRegisters = getEntryRegisters(kernel);
  SmallVector<RoleOp> roles(kernel.launch.getOps<RoleOp>());
  int64_t first = 0;
  for (auto [index, role] : llvm::enumerate(roles)) {
    int64_t end =
        first + int64_t(role.getWarpgroups()) * kernel.chip.warpsPerWarpgroup;
    scf::IfOp branch;
    if (index + 1 < roles.size()) {
      branch = scf::IfOp::create(b, b.less(warp, end), /*withElseRegion=*/true);
      b.setInsertionPointToStart(branch.thenBlock());
    }
    if (failed(buildRole(b, kernel, role, b.sub(warp, first), lane,
                         entryRegisters, int64_t(index))))
      return failure();
    if (branch)
      b.setInsertionPointToStart(branch.elseBlock());
    first = end;
  }
  return success();
}

/// Without both a thread count and a minimum of blocks, ptxas cannot tell the
/// entry count and drops setmaxnreg.
static void setLaunchBounds(Kernel &kernel, int64_t threads) {
  using NVVM::NVVMDialect;
  Builder b(kernel.function);
  LaunchOp launch = kernel.launch;
  kernel.parameters.declare(threads);
  Operation *function = kernel.function;
  function->setAttr(NVVMDialect::getMinctasmAttrName(),
                    b.getI32IntegerAttr(int32_t(launch.getMinBlocks())));
  if (launch.getClusterSize() > 1)
    function->setAttr(
        NVVMDialect::getClusterDimAttrName(),
        b.getDenseI32ArrayAttr({int32_t(launch.getClusterSize()), 1, 1}));
}

static void prefetchTensorMaps(IntBuilder &b, Kernel &kernel) {
  for (const KernelParameter &parameter : kernel.parameters.getAll())
    if (parameter.kind == KernelParameter::Kind::TensorMap)
      NVVM::PrefetchOp::create(b, /*cacheLevel=*/nullptr,
                               /*evictPriority=*/nullptr,
                               kernel.parameters.get(parameter),
                               /*predicate=*/Value(), /*tensormap=*/true);
}

bool heddle::usesHopperUnits(LaunchOp launch) {
  return launch.getEarlyStart() || findOp(launch, [](Operation *op) {
           return isa<BarriersOp>(op) ||
                  llvm::any_of(op->getResultTypes(), [](Type type) {
                    auto sums = dyn_cast<AccumulatorType>(type);
                    return sums && sums.getFamily() == MmaFamily::Wgmma;
                  });
         });
}

LogicalResult heddle::outlineKernel(Kernel &kernel,
                                    LLVM::GlobalOp sharedMemory) {
  int64_t threads = kernel.launch.getWarpgroups() * kernel.chip.warpgroupSize();
  kernel.launch.walk([&](MmaOp mma) {
    if (mma.getType().getFamily() != MmaFamily::Wgmma)
      return;
    kernel.hasWgmma = true;
    kernel.multipliesTf32 |= mma.getLhs().getType().getElementType().isF32();
  });
  kernel.loadsInBulk = containsOp<BulkLoadOp>(kernel.launch);
  IntBuilder b(kernel.launch.getLoc(), kernel.launch.getContext());
  Block *entry = b.createBlock(&kernel.function.getBody());
  b.setInsertionPoint(LLVM::ReturnOp::create(b, ValueRange()));

  kernel.shared = LLVM::AddressOfOp::create(b, sharedMemory);
  Value thread = NVVM::ThreadIdXOp::create(b, b.getI32Type());
  int64_t warpSize = kernel.chip.warpSize;
  Value lane = b.rem(thread, warpSize);
  Value mask = getAllLanes(b);
  Value ownWarp = b.div(thread, warpSize);
  Value source = b.i32(0);
  Value warp = NVVM::ShflOp::create(b, b.getI32Type(), mask, ownWarp, source,
                                    b.i32(warpSize - 1), NVVM::ShflKind::idx,
                                    /*return_value_and_is_valid=*/nullptr);

  Block *setUp = entry;
  if (usesHopperUnits(kernel.launch)) {
    b.when(b.equal(warp, 0), [&] {
      b.when(electLane(b), [&] {
        setUp = b.getInsertionBlock();
        initializeBarriers(b, kernel);
      });
    });
    waitForBarriers(b, kernel);
  }
  if (failed(buildRoles(b, kernel, warp, lane)))
    return failure();

  b.setInsertionPointToStart(setUp);
  prefetchTensorMaps(b, kernel);
  setLaunchBounds(kernel, threads);
  // LLVM only keeps the variables of the entry block in registers.
  kernel.function.walk([&](memref::AllocaOp variable) {
    if (variable->getNumOperands() == 0)
      variable->moveBefore(&entry->front());
  });
  tidyUp(kernel.function);
  return success();
}
