//===- Producer.cpp - The role that loads tiles ---------------------------===//

#include "Specializer.h"

using namespace heddle;
using namespace mlir;

SmallVector<Specializer::Window> Specializer::getWindows(RoleBuilder &b, const Tile &tile, Value step) {
Depth depth = tiling.getDepth(b, step);
SmallVector<Window> windows;
auto add = [&](Value factor, Value row, Value column, int64_t axis) {
Values indices(tile.batch);
indices.append(depth.outer);
indices.append({row, column});
windows.push_back({b.use(factor), indices, launch.getClusterShape()[axis] > 1 ? b.getI64IntegerAttr(axis) : nullptr});
};
// Blocks side by side need the same rows, and stacked ones the same columns.
add(gemm.getLhs(), tile.row, depth.k, 1);
for (Value rhs : gemm.getRhs()) add(rhs, depth.k, tile.column, 0);
return windows;
}

void Specializer::fillSlot(RoleBuilder &b, const Tile &tile, Value step) {
SmallVector<Window> windows = getWindows(b, tile, step);
Value slot = AcquireOp::create(b, ring.getSymName());
for (auto [index, window] : llvm::enumerate(windows))
CopyOp::create(b, window.source, window.indices, slot, index, window.multicast);
CommitOp::create(b, slot);
}

/// While the kernel before this one ends, the memory bus is idle.
void Specializer::prefetchFirstSteps(RoleBuilder &b) {
Value index = ClusterIdOp::create(b);
b.when(b.less(index, tiling.countWork(b)), [&] {
Work work = tiling.getWork(b, index);
Value step = b.enterLoop(0, b.min(work.steps, getenv("X_PF") ? atoi(getenv("X_PF")) : schedule.stages), 1);
SmallVector<Window> windows = getWindows(b, work.tile, b.add(work.firstStep, step));
for (auto [index, window] : llvm::enumerate(windows))
PrefetchOp::create(b, window.source, window.indices, ring.getTileType(index), window.multicast);
});
}

/// Fetches what the epilogue reads: early enough to arrive, and late enough to
/// stay in the cache.
void Specializer::prefetchInputs(RoleBuilder &b, const Work &work, Value step) {
constexpr int64_t lead = 12;
SmallVector<std::pair<Value, TileType>> inputs;
for (Value input : gemm.getInputs()) {
auto type = dyn_cast<MemRefType>(input.getType());
// What the copy engine could write, it can also read.
if (!type || !isBulkStorable(type) || !type.getElementType().isIntOrFloat()) continue;
Major major = getNearestMajor(type);
bool byRows = major == Major::Row;
int64_t bits = type.getElementTypeBitWidth();
int64_t length = byRows ? schedule.tile.n : schedule.tile.m;
int64_t lines = byRows ? schedule.tile.m : schedule.tile.n;
if (type.getStridesAndOffset().first.end()[byRows ? -2 : -1] == 0) lines = kSwizzleLines;
if (bits >= 8 && bits <= 32 && length * bits / 8 % kCopyGranule == 0)
inputs.emplace_back(input, TileType::get(b.getContext(), byRows ? lines : length, byRows ? length : lines, type.getElementType(), major, getWidestSwizzle(length * bits / 8)));
}
if (inputs.empty()) return;
b.when(b.equal(step, b.sub(b.max(work.steps, lead), lead)), [&] {
Values indices(work.tile.batch);
indices.append({work.tile.row, work.tile.column});
for (auto [input, tile] : inputs)
PrefetchOp::create(b, b.use(input), indices, tile, /*multicast=*/nullptr);
});
}

void Specializer::buildProducer() {
RoleBuilder b(launch, "load", 1, schedule.producerRegisters);
if (schedule.earlyStart) prefetchFirstSteps(b);
Work work = tiling.getWork(b, enterWork(b));
Value step = b.enterLoop(0, work.steps, 1);
fillSlot(b, work.tile, b.add(work.firstStep, step));
prefetchInputs(b, work, step);
}
