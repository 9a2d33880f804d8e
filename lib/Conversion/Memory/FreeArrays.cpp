//===- FreeArrays.cpp - Freeing what host code allocates ------------------===//
//
// A block holds what it allocates, what its loops and branches give it, and in
// a loop what the trip before has passed on. It frees those of them that it
// does not pass on. Where only run time can tell, it compares addresses.
//
//===----------------------------------------------------------------------===//

#include "FreeArrays.h"

#include "heddle/Conversion/Buffers.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/IR/Ops.h"
#include "lib/Conversion/Host/RuntimeCalls.h"
#include "lib/Conversion/HostOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"

namespace heddle {
#define GEN_PASS_DEF_FREEARRAYSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

static bool isMemRef(Value value) { return isa<MemRefType>(value.getType()); }

/// Whether `op` frees its memrefs, or lets them live on where Origins cannot
/// follow.
static bool takesOver(Operation *op) {
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(op))
    return !op->hasAttr(HeddleDialect::kForKernelAttrName);
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return isa<BaseMemRefType>(store.getValue().getType());
  if (auto async = dyn_cast<gpu::AsyncOpInterface>(op);
      async && async.getAsyncToken())
    return true;
  return isa<CallOpInterface, BranchOpInterface, UnrealizedConversionCastOp>(
             op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>) ||
         (op->getNumRegions() == 0 && hasEffect<MemoryEffects::Free>(op)) ||
         (isa<RegionBranchOpInterface>(op) &&
          !isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp>(op));
}

/// Frees the buffer of `array` unless it is that of one of the `others`.
static void freeUnless(ImplicitLocOpBuilder &b, Value array,
                       ArrayRef<Value> others) {
  OpBuilder::InsertionGuard guard(b);
  Value differs;
  for (Value other : others) {
    Value next =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ne, getAddress(b, array),
                              getAddress(b, other));
    differs = differs ? arith::AndIOp::create(b, differs, next) : next;
  }
  if (differs)
    b.setInsertionPointToStart(
        scf::IfOp::create(b, differs, /*withElseRegion=*/false).thenBlock());
  if (!cast<MemRefType>(array.getType()).getLayout().isIdentity())
    array = memref::ExtractStridedMetadataOp::create(b, array).getBaseBuffer();
  gpu::DeallocOp::create(b, /*asyncToken=*/Type(), ValueRange(), array);
}

namespace {

class Freer {
public:
  Freer(FunctionOpInterface function, const Origins &origins,
        FreeOptions options);
  void freeAtEnd(Block &block);
  bool isFreeable(Value origin, Operation *scope) const;

private:
  SmallVector<Value> listHeld(Block &block) const;

  const Origins &origins;
  FreeOptions options;
  DominanceInfo dominance;
  DenseSet<Value> takenOver;
};

} // namespace

Freer::Freer(FunctionOpInterface function, const Origins &origins,
             FreeOptions options)
    : origins(origins), options(options) {
  function->walk([&](Operation *op) {
    if (takesOver(op))
      for (Value operand : op->getOperands())
        if (isa<BaseMemRefType>(operand.getType()))
          takenOver.insert_range(origins.find(operand, function));
  });
}

bool Freer::isFreeable(Value origin, Operation *scope) const {
  Operation *op = origin.getDefiningOp();
  if (!op || !scope->isProperAncestor(op) || takenOver.contains(origin))
    return false;
  if (auto allocation = dyn_cast<gpu::AllocOp>(op))
    return !allocation.getHostShared() && !allocation.getAsyncToken();
  return options.includesMemRefAlloc && isa<memref::AllocOp>(op);
}

SmallVector<Value> Freer::listHeld(Block &block) const {
  SmallVector<Value> held;
  if (isa<LoopLikeOpInterface>(block.getParentOp()))
    llvm::append_range(held, block.getArguments());
  for (Operation &op : block)
    if (isa<RegionBranchOpInterface, gpu::AllocOp, memref::AllocOp>(op))
      llvm::append_range(held, op.getResults());
  return llvm::filter_to_vector(held, isMemRef);
}

void Freer::freeAtEnd(Block &block) {
  Operation *scope = block.getParentOp();
  Operation *end = block.getTerminator();
  // What must not be freed, or not again, by the origins that it may have.
  DenseMap<Value, SmallVector<Value>> kept;
  auto keep = [&](Value array) {
    for (Value origin : origins.find(array, scope))
      kept[origin].push_back(array);
  };
  DenseSet<Value> passedOn;
  for (Value operand : end->getOperands())
    if (isa<BaseMemRefType>(operand.getType())) {
      keep(operand);
      passedOn.insert(getRootBuffer(operand));
    }

  ImplicitLocOpBuilder b(end->getLoc(), end);
  for (Value array : listHeld(block)) {
    SetVector<Value> others;
    bool mayBeOwn = false;
    bool canTell = cast<MemRefType>(array.getType()).isStrided();
    for (Value origin : origins.find(array, scope)) {
      if (isFreeable(origin, scope)) {
        mayBeOwn = true;
        others.insert_range(kept.lookup(origin));
      } else {
        // In a loop, it could also be what an earlier trip has defined.
        Operation *owner = origin.getParentBlock()->getParentOp();
        canTell &=
            isa<BaseMemRefType>(origin.getType()) &&
            dominance.properlyDominates(origin, end) &&
            !(isa<LoopLikeOpInterface>(scope) && scope->isAncestor(owner));
        others.insert(origin);
      }
    }
    if (!mayBeOwn || !canTell || passedOn.contains(array))
      continue;
    freeUnless(b, array, others.getArrayRef());
    keep(array);
  }
}

void heddle::freeArrays(FunctionOpInterface function, const Origins &origins,
                        FreeOptions options) {
  SmallVector<Block *> blocks;
  function->walk([&](Block *block) {
    Operation *parent = block->getParentOp();
    bool isInLoop = isa<LoopLikeOpInterface>(parent) ||
                    parent->getParentOfType<LoopLikeOpInterface>();
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp,
            scf::ForallOp, FunctionOpInterface>(parent) &&
        block->getParent()->hasOneBlock() && !isInKernel(parent) &&
        (isInLoop || options.outsideOfLoops))
      blocks.push_back(block);
  });
  // What never leaves its block goes as early as it can.
  if (options.outsideOfLoops) {
    Freer early(function, origins, options);
    function->walk([&](gpu::AllocOp allocation) {
      if (early.isFreeable(allocation.getMemref(), function))
        freeAfterLastUse(allocation.getMemref());
    });
  }
  Freer freer(function, origins, options);
  for (Block *block : blocks)
    freer.freeAtEnd(*block);
}

namespace {

struct FreeArrays : heddle::impl::FreeArraysPassBase<FreeArrays> {
  using Base::Base;

  void runOnOperation() override {
    Origins origins(getOperation());
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      freeArrays(function, origins,
                 {/*includesMemRefAlloc=*/false, !onlyInLoops});
    }
  }
};

} // namespace
