//===- Producer.cpp - The role that loads tiles ---------------------------===//

#include "Specializer.h"

using namespace heddle;
using namespace mlir;

void Specializer::fillSlot(RoleBuilder &b, const Tile &tile, Value step) {
Depth depth = tiling.getDepth(b, step);
Value slot = AcquireOp::create(b, ring.getSymName());
auto copy = [&](Value factor, Value row, Value column, size_t index, int64_t axis) {
Values indices(tile.batch);
indices.append(depth.outer);
indices.append({row, column});
CopyOp::create(b, b.use(factor), indices, slot, index, launch.getClusterShape()[axis] > 1 ? b.getI64IntegerAttr(axis) : nullptr, index == 0 ? schedule.evictFirst.lhs : schedule.evictFirst.rhs, clips(problem, schedule, index == 0));
};
// Blocks side by side need the same rows, and stacked ones the same columns.
copy(gemm.getLhs(), tile.row, depth.k, 0, 1);
for (auto [index, rhs] : llvm::enumerate(gemm.getRhs())) copy(rhs, depth.k, tile.column, index + 1, 0);
CommitOp::create(b, slot);
}

/// Fetches what the epilogue reads: early enough to arrive, and late enough to
/// stay in the cache. Loads queue behind a prefetch, so each step has few lines.
void Specializer::prefetchInputs(RoleBuilder &b, const Work &work, Value step) {
int64_t lead = getenv("X_LEAD") ? atoi(getenv("X_LEAD")) : 20; if (!lead) return;
for (Value input : gemm.getInputs()) {
auto type = dyn_cast<MemRefType>(input.getType());
// What the copy engine could write, it can also read.
if (!type || !isBulkStorable(type) || !type.getElementType().isIntOrFloat()) continue;
Major major = getNearestMajor(type);
bool byRows = major == Major::Row;
int64_t bits = type.getElementTypeBitWidth();
int64_t length = byRows ? schedule.tile.n : schedule.tile.m;
int64_t slices = (byRows ? schedule.tile.m : schedule.tile.n) / kSwizzleLines;
if (type.getStridesAndOffset().first.end()[byRows ? -2 : -1] == 0) slices = 1;
if (bits < 8 || bits > 32 || length * bits / 8 % kCopyGranule != 0) continue;
auto tile = TileType::get(b.getContext(), byRows ? kSwizzleLines : length, byRows ? length : kSwizzleLines, type.getElementType(), major, getWidestSwizzle(length * bits / 8));
int64_t ahead = std::max(lead, slices);
Value slice = b.sub(step, b.sub(b.max(work.steps, ahead), ahead));
b.when(b.less(slice, slices), [&] {
Values indices(work.tile.batch);
indices.append({work.tile.row, work.tile.column});
Value &line = indices.end()[byRows ? -2 : -1];
line = b.mad(slice, kSwizzleLines, line);
PrefetchOp::create(b, b.use(input), indices, tile);
});
}
}

void Specializer::buildProducer() {
RoleBuilder b(launch, "load", 1, schedule.producerRegisters);

Work work = tiling.getWork(b, enterWork(b));
Value step = b.enterLoop(0, work.steps, 1);
fillSlot(b, work.tile, b.add(work.firstStep, step));
prefetchInputs(b, work, step);
}
