//===- FuseLeftovers.cpp - What no GEMM has taken, in fewer ops -----------===//

#include "RewriteOnly.h"

#include "heddle/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

namespace heddle {
#define GEN_PASS_DEF_FUSELEFTOVERSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

/// A splat would otherwise be stored in the library element by element.
static LogicalResult fillSplat(arith::ConstantOp op,
                               PatternRewriter &rewriter) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  constexpr int64_t small = 1 << 12;
  if (!type || !splat || type.getNumElements() <= small ||
      !type.getElementType().isSignlessIntOrFloat())
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value element = arith::ConstantOp::create(
      b, cast<TypedAttr>(splat.getSplatValue<Attribute>()));
  Value empty = tensor::EmptyOp::create(b, type, ValueRange());
  rewriter.replaceOp(op, linalg::FillOp::create(b, element, empty));
  return success();
}

static bool comesFromTensor(Value scalar, int depth = 8) {
  Operation *op = scalar.getDefiningOp();
  if (!op || isa<ShapedType>(scalar.getType()) || depth == 0)
    return false;
  return isa<tensor::ExtractOp>(op) ||
         (isa_and_present<arith::ArithDialect, math::MathDialect>(
              op->getDialect()) &&
          llvm::any_of(op->getOperands(), [&](Value operand) {
            return comesFromTensor(operand, depth - 1);
          }));
}

/// Has the kernel read the tensor elements that its op takes as scalars.
static void sinkReads(RewriterBase &rewriter, linalg::LinalgOp op) {
  Region &body = op->getRegion(0);
  SetVector<Value> scalars;
  getUsedValuesDefinedAbove(body, scalars);
  scalars.insert_range(op.getDpsInputs());
  if (llvm::none_of(scalars,
                    [](Value scalar) { return comesFromTensor(scalar); }))
    return;
  rewriter.setInsertionPoint(op);
  if (!isa<linalg::GenericOp>(*op)) {
    if (FailureOr<linalg::GenericOp> generic =
            linalg::generalizeNamedOp(rewriter, op);
        succeeded(generic))
      sinkReads(rewriter, *generic);
    return;
  }
  for (OpOperand *input : op.getDpsInputOperands())
    if (Value scalar = input->get(); comesFromTensor(scalar)) {
      op.getMatchingBlockArgument(input).replaceAllUsesWith(scalar);
      input->set(arith::ConstantOp::create(
          rewriter, op.getLoc(), rewriter.getZeroAttr(scalar.getType())));
    }
  for (size_t next = 0; next < scalars.size(); ++next)
    if (Value scalar = scalars[next]; comesFromTensor(scalar))
      scalars.insert_range(scalar.getDefiningOp()->getOperands());
  for (bool moved = true; std::exchange(moved, false);)
    for (Value scalar : scalars)
      if (comesFromTensor(scalar) &&
          llvm::any_of(scalar.getUsers(), [&](Operation *user) {
            return op->isProperAncestor(user);
          })) {
        rewriter.setInsertionPointToStart(&body.front());
        Operation *copy = rewriter.clone(*scalar.getDefiningOp());
        replaceAllUsesInRegionWith(
            scalar, copy->getResult(cast<OpResult>(scalar).getResultNumber()),
            body);
        moved = true;
      }
}

namespace {

struct FuseLeftovers : heddle::impl::FuseLeftoversPassBase<FuseLeftovers> {
  void runOnOperation() override {
    // Fusion delays reads, and so needs tensors whose memory nobody writes.
    bool isPure =
        !getOperation()
             ->walk([](bufferization::ToTensorOp boundary) {
               return boundary.getBuffer().getDefiningOp<gpu::AllocOp>()
                          ? WalkResult::advance()
                          : WalkResult::interrupt();
             })
             .wasInterrupted();
    RewritePatternSet patterns(&getContext());
    linalg::populateElementwiseOpsFusionPatterns(
        patterns, [&](OpOperand *fused) {
          // A body of many ops and arrays would be slow to compile, and spill.
          constexpr unsigned maxOperands = 16;
          Operation *producer = fused->get().getDefiningOp();
          return isPure && producer && producer->hasOneUse() &&
                 producer->getBlock() == fused->getOwner()->getBlock() &&
                 producer->getNumOperands() +
                         fused->getOwner()->getNumOperands() <=
                     maxOperands;
        });
    rewriteOnly<linalg::GenericOp>(getOperation(), std::move(patterns));

    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](linalg::LinalgOp op) { sinkReads(rewriter, op); });
    getOperation()->walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (isOpTriviallyDead(op))
            op->erase();
        });
    RewritePatternSet fills(&getContext());
    fills.add(fillSplat);
    rewriteOnly<arith::ConstantOp>(getOperation(), std::move(fills));
  }
};

} // namespace
