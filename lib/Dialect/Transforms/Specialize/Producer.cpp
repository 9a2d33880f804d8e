//===- Producer.cpp - The role that loads tiles ---------------------------===//

#include "Specializer.h"

using namespace heddle;
using namespace mlir;

void Specializer::fillSlot(RoleBuilder &b, const Work &work, Value step) {
  const Tile &tile = work.tile;
  Depth depth = tiling->getDepth(b, step);
  Value slot = AcquireOp::create(b, ring.getSymName());
  auto copy = [&](Value row, Value column, unsigned index, int64_t axis) {
    // Stacked rows are one matrix for all groups.
    Values indices(problem.isStacked && index == 0 ? Values() : tile.batch);
    indices.append(depth.outer);
    indices.append({row, column});
    CopyOp::create(
        b, tiling->getOperand(b, work, index), indices, slot, index,
        launch.getClusterShape()[axis] > 1 ? b.getI64IntegerAttr(axis)
                                           : nullptr,
        index == 0 ? schedule.evictFirst.lhs : schedule.evictFirst.rhs,
        clips(problem, schedule, index == 0));
  };
  // Blocks side by side need the same rows, and stacked ones the same columns.
  copy(tile.row, depth.k, 0, 1);
  for (unsigned index = 1; index <= problem.products; ++index)
    copy(depth.k, tile.column, index, 0);
  CommitOp::create(b, slot);
}

void Specializer::buildProducer() {
  RoleBuilder b(launch, "load", 1, schedule.producerRegisters);

  Work work = tiling->getWork(b, enterWork(b));
  Value step = b.enterLoop(0, work.steps, 1);
  fillSlot(b, work, b.add(work.firstStep, step));
}
