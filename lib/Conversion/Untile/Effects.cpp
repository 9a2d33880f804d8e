//===- Effects.cpp - What a loop on memrefs does --------------------------===//
//
// Each op runs on all tiles before the next one starts. That changes nothing if
// a trip touches what is written only in its own tile.
//
//===----------------------------------------------------------------------===//

#include "Untiler.h"

#include "heddle/Conversion/Buffers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace heddle;
using namespace mlir;

/// Of a linalg op or a copy.
static SmallVector<AffineMap> getMaps(Operation *op) {
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op))
    return linalg.getIndexingMapsArray();
  int64_t rank = cast<MemRefType>(op->getOperand(0).getType()).getRank();
  return {2, AffineMap::getMultiDimIdentityMap(rank, op->getContext())};
}

static bool isWritten(OpOperand &operand) {
  auto linalg = dyn_cast<linalg::LinalgOp>(operand.getOwner());
  return linalg ? linalg.isDpsInit(&operand) : operand.getOperandNumber() == 1;
}

Labels Untiler::findLabels(Value memref) {
  auto type = dyn_cast<MemRefType>(skipCasts(memref).getType());
  auto view = skipCasts(memref).getDefiningOp<memref::SubViewOp>();
  Labels labels =
      view ? getLabels(view) : localLabels.lookup(skipCasts(memref));
  labels.resize(type ? type.getRank() : 0);
  if (view && view.getDroppedDims().none())
    for (auto [label, outer] : llvm::zip(labels, findLabels(view.getSource())))
      label = label ? label : outer;
  return labels;
}

/// Also passes them on to the body's own buffers.
Labels Untiler::findLoopLabels(Operation *op) {
  SmallVector<AffineMap> maps = getMaps(op);
  Labels loops(maps.front().getNumDims());
  for (auto [operand, map] : llvm::zip_equal(op->getOperands(), maps))
    for (auto [expr, label] : llvm::zip(map.getResults(), findLabels(operand)))
      if (auto loop = dyn_cast<AffineDimExpr>(expr); loop && label)
        loops[loop.getPosition()] = label;
  for (auto [operand, map] : llvm::zip_equal(op->getOperands(), maps))
    if (auto local = localLabels.find(skipCasts(operand));
        local != localLabels.end())
      local->second = applyMap(map, loops).value_or(Labels());
  return loops;
}

namespace {
struct Access {
  Value whole;
  Labels labels;
  bool writes;
};
} // namespace

static bool keepsTripsApart(ArrayRef<Access> accesses) {
  for (const Access &write : accesses)
    for (const Access &other : accesses)
      if (write.writes &&
          (write.whole != other.whole || write.labels != other.labels) &&
          getOverlap(write.whole, other.whole) != Overlap::No)
        return false;
  return true;
}

LogicalResult Untiler::buildEffects() {
  auto refuse = [&](const Twine &reason) { return failure(!fail(reason)); };
  SmallVector<Operation *> ops;
  for (Operation &op : body.without_terminator()) {
    auto linalg = dyn_cast<linalg::LinalgOp>(op);
    if (isa<memref::AllocOp, memref::AllocaOp>(op))
      localLabels[op.getResult(0)] = {};
    else if (isa<memref::DeallocOp>(op) &&
             localLabels.contains(op.getOperand(0)))
      continue;
    else if ((linalg && linalg.hasPureBufferSemantics() &&
              llvm::all_of(*linalg.getBlock(),
                           [](Operation &nested) {
                             return isMemoryEffectFree(&nested);
                           })) ||
             (isa<memref::CopyOp>(op) &&
              llvm::all_of(op.getOperandTypes(), llvm::IsaPred<MemRefType>)))
      ops.push_back(&op);
    else if (!isMemoryEffectFree(&op))
      return refuse("it holds a '" + op.getName().getStringRef() + "'");
  }
  // Bufferization leaves copies of a tile onto itself.
  llvm::erase_if(ops, [&](Operation *op) {
    if (!isa<memref::CopyOp>(op))
      return false;
    Labels labels = findLoopLabels(op);
    if (localLabels.contains(getRootBuffer(op->getOperand(0))) ||
        localLabels.contains(getRootBuffer(op->getOperand(1))))
      return false;
    Value source = getWhole(op->getOperand(0), labels);
    return source && source == getWhole(op->getOperand(1), labels);
  });
  for (Operation *op : ops)
    findLoopLabels(op);
  for (Operation *op : llvm::reverse(ops))
    findLoopLabels(op);

  SmallVector<Access> accesses;
  for (Operation *op : ops) {
    Labels loops = findLoopLabels(op);
    auto linalg = dyn_cast<linalg::LinalgOp>(op);
    bool isSum = ops.size() == 1 && isa<scf::ForOp>(*loop) && linalg &&
                 hasAllCounters(loops);
    for (auto [operand, map] :
         llvm::zip_equal(op->getOpOperands(), getMaps(op))) {
      if (!isa<MemRefType>(operand.get().getType()))
        continue;
      std::optional<Labels> labels = applyMap(map, loops);
      Value whole = labels ? getWhole(operand.get(), *labels) : Value();
      if (!whole)
        return refuse("an indexing map computes with a loop that is tiled");
      bool isLocal = localLabels.contains(getRootBuffer(operand.get()));
      // A buffer of one trip has to follow only the counters that its op does.
      bool isOwn =
          isLocal ? llvm::all_of(loops,
                                 [&](auto label) {
                                   return !label ||
                                          llvm::is_contained(*labels, label);
                                 })
                  : hasAllCounters(*labels) || isSum;
      if (isWritten(operand) && !isOwn)
        return refuse("several trips write the same tile");
      accesses.push_back({whole, *labels, isWritten(operand)});
    }
    if (!linalg)
      memref::CopyOp::create(b, op->getLoc(),
                             getWhole(op->getOperand(0), loops),
                             getWhole(op->getOperand(1), loops));
    else if (!buildLinalg(linalg, loops))
      return failure();
  }
  if (!keepsTripsApart(accesses))
    return refuse("a trip may read what another one writes");
  for (Operation &op : body)
    if (isa<memref::AllocOp, memref::AllocaOp>(op))
      for (auto &[labels, whole] : wholes.lookup(op.getResult(0)))
        if (whole)
          memref::DeallocOp::create(b, whole);
  return success();
}
