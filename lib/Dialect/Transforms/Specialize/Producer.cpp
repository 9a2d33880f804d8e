//===- Producer.cpp - The role that loads tiles ---------------------------===//

#include "Specializer.h"

using namespace heddle;
using namespace mlir;

void Specializer::fillSlot(RoleBuilder &b, const Tile &tile, Value step) {
  Depth depth = tiling.getDepth(b, step);
  Value slot = AcquireOp::create(b, ring.getSymName());
  auto copy = [&](Value factor, Value row, Value column, size_t index,
                  int64_t axis) {
    Values indices(tile.batch);
    indices.append(depth.outer);
    indices.append({row, column});
    CopyOp::create(
        b, b.use(factor), indices, slot, index,
        launch.getClusterShape()[axis] > 1 ? b.getI64IntegerAttr(axis)
                                           : nullptr,
        index == 0 ? schedule.evictFirst.lhs : schedule.evictFirst.rhs,
        clips(problem, schedule, index == 0));
  };
  // Blocks side by side need the same rows, and stacked ones the same columns.
  copy(gemm.getLhs(), tile.row, depth.k, 0, 1);
  for (auto [index, rhs] : llvm::enumerate(gemm.getRhs()))
    copy(rhs, depth.k, tile.column, index + 1, 0);
  CommitOp::create(b, slot);
}

void Specializer::buildProducer() {
  RoleBuilder b(launch, "load", 1, schedule.producerRegisters);

  Work work = tiling.getWork(b, enterWork(b));
  Value step = b.enterLoop(0, work.steps, 1);
  fillSlot(b, work.tile, b.add(work.firstStep, step));
}
