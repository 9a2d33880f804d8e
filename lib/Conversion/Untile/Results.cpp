//===- Results.cpp - What a loop on tensors computes ----------------------===//
#include "Untiler.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace heddle;
using namespace mlir;

/// The one op that puts a trip's part into the loop's result, if there is one.
OffsetSizeAndStrideOpInterface Untiler::findInsertion(BlockArgument to) {
  if (auto forall = dyn_cast<scf::ForallOp>(*loop)) {
    SmallVector<Operation *> writers = forall.getCombiningOps(to);
    return writers.size() == 1 && isa<tensor::ParallelInsertSliceOp>(writers[0])
               ? cast<OffsetSizeAndStrideOpInterface>(writers[0])
               : nullptr;
  }
  auto insertion = loop.getTiedLoopYieldedValue(to)
                       ->get()
                       .getDefiningOp<tensor::InsertSliceOp>();
  return insertion && insertion.getDest() == to ? insertion : nullptr;
}

/// If so, `slice` sees the initial value: no earlier trip has written there.
bool Untiler::readsOwnTile(OffsetSizeAndStrideOpInterface slice,
                           BlockArgument carried) {
  if (tiles.empty())
    return true;
  OffsetSizeAndStrideOpInterface insertion = findInsertion(carried);
  if (!insertion || !hasAllCounters(getLabels(insertion)))
    return false;
  for (auto [written, read] :
       llvm::zip_equal(insertion.getMixedOffsets(), slice.getMixedOffsets()))
    if (findCounter(written) &&
        !formulas.areEqual(formulas.get(written), formulas.get(read)))
      return false;
  return true;
}

/// The whole of a `sum` that goes on from `start` in the first trip, and then
/// from what is `carried`, or from this `window` of that.
Value Untiler::buildSum(Value sum, Value start, Value carried,
                        const std::optional<Window> &window) {
  auto op = skipCasts(sum).getDefiningOp<linalg::LinalgOp>();
  if (!op || op->getNumResults() != 1 || !isa<scf::ForOp>(*loop))
    return fail("it carries a tensor that is neither tiled nor summed up");
  Value previous = skipCasts(op.getDpsInits().front());
  if (auto slice = previous.getDefiningOp<tensor::ExtractSliceOp>();
      slice && window &&
      getWindow(slice, Labels(window->shape.size())) == window)
    previous = slice.getSource();
  else if (window && !isWhole(*window, carried))
    previous = nullptr;
  if (previous != carried)
    return fail("it carries a tensor that is neither tiled nor summed up");

  SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  for (unsigned reduction : reductions) {
    Labels loops(op.getNumLoops());
    loops[reduction] = 0;
    if (op.getMatchingIndexingMap(op.getDpsInitOperand(0))
            .isFunctionOfDim(reduction))
      continue;
    if (Operation *whole = buildLinalg(op, loops, start))
      return whole->getResult(0);
  }
  return fail("its trips do not divide a reduction");
}

Value Untiler::buildResult(BlockArgument carried) {
  if (!isa<RankedTensorType>(carried.getType()))
    return fail("it carries a value that is no tensor");
  Value init = loop.getTiedLoopInit(carried)->get();
  OffsetSizeAndStrideOpInterface insertion = findInsertion(carried);
  if (!insertion) {
    if (!isa<scf::ForOp>(*loop))
      return fail("a trip does not write exactly one slice of each result");
    Value yielded = loop.getTiedLoopYieldedValue(carried)->get();
    auto rank = cast<RankedTensorType>(yielded.getType()).getRank();
    return tiles.empty() ? getWhole(yielded, Labels(rank))
                         : buildSum(yielded, init, carried, std::nullopt);
  }

  Labels labels = getLabels(insertion);
  std::optional<Window> window = getWindow(insertion, labels);
  if (!window)
    return {};
  Value part = insertion->getOperand(0);
  if (hasAllCounters(labels))
    part = getWhole(part, labels);
  else if (labels == Labels(labels.size()))
    part = buildSum(part, extract(init, *window), carried, window);
  else
    return fail("several trips write the same tile");
  return part ? insert(part, init, *window) : Value();
}

FailureOr<SmallVector<Value>> Untiler::run() {
  SmallVector<Value> results;
  if (loop->getNumResults() == 0) {
    if (failed(buildEffects()))
      return failure();
    return results;
  }
  if (!isMemoryEffectFree(loop)) {
    fail("it works on both tensors and memrefs");
    return failure();
  }
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    Value whole = buildResult(carried);
    if (!whole)
      return failure();
    results.push_back(b.createOrFold<tensor::CastOp>(carried.getType(), whole));
  }
  return results;
}
