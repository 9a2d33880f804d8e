//===- Untile.cpp - Tiled loop nests as the ops they came from ------------===//
#include "Untiler.h"

#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/Utils/Remarks.h"
#include "heddle/Dialect/Utils/Walk.h"
#include "lib/Conversion/HostOps.h"
#include "lib/Conversion/LinalgToHeddle/Loops.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace heddle {
#define GEN_PASS_DEF_UNTILEPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

static bool isCountedLoop(Operation *op) {
  auto sequential = dyn_cast<scf::ForOp>(op);
  if (sequential)
    return sequential.getInductionVar().getType().isIndex();
  return isa<scf::ForallOp>(op) ||
         (isa<scf::ParallelOp>(op) && op->getNumResults() == 0);
}

/// Tells why the GEMMs in `loop` stay small, unless an inner loop has.
static void reportObstacle(Operation *loop, const Untiler &untiler) {
  if (!untiler.hasWideTiles() ||
      llvm::none_of(loop->getRegion(0).front(),
                    [](Operation &op) { return looksLikeContraction(&op); }))
    return;
  publish(emitRemark(loop->getLoc())
              << "this loop is not taken as one GEMM, so each trip launches "
                 "its own: "
              << untiler.obstacle,
          RemarkKind::Missed, "Untile");
}

static void untile(LoopLikeOpInterface loop) {
  // The ops need a place until it is known that they are wanted.
  Block *block = loop->getBlock();
  Operation *previous = loop->getPrevNode();
  auto getAdded = [&] {
    auto first = previous ? std::next(previous->getIterator()) : block->begin();
    return llvm::to_vector(
        llvm::make_pointer_range(llvm::make_range(first, loop->getIterator())));
  };
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Untiler untiler(loop, b);
  FailureOr<SmallVector<Value>> results = untiler.run();
  SmallVector<Operation *> added = getAdded();
  if (failed(results)) {
    reportObstacle(loop, untiler);
    for (Operation *op : llvm::reverse(added))
      op->erase();
    return;
  }
  loop->replaceAllUsesWith(*results);
  // Other loops may be waiting for their turn.
  eraseWithDeadInputs(loop, added, /*keepsLoops=*/true);
}

namespace {

struct Untile : heddle::impl::UntilePassBase<Untile> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<LoopLikeOpInterface> loops;
    walkHostOps(getOperation(), [&](Operation *nest) {
      if (!isCountedLoop(nest))
        return WalkResult::advance();
      if (findOp(nest,
                 all ? +[](Operation *op) { return isa<linalg::LinalgOp>(op); }
                     : looksLikeContraction))
        nest->walk([&](Operation *op) {
          if (isCountedLoop(op) && !isInKernel(op))
            loops.push_back(cast<LoopLikeOpInterface>(op));
        });
      return WalkResult::skip();
    });
    // Inner loops come first.
    for (LoopLikeOpInterface loop : loops)
      untile(loop);
  }
};

} // namespace
