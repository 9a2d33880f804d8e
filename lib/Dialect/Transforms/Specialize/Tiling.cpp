//===- Tiling.cpp - The tiles of a GEMM, and their order ------------------===//

#include "Tiling.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace heddle;
using namespace mlir;

BatchTiling::BatchTiling(IntBuilder &host, GemmOp gemm,
                         const Schedule &schedule)
    : Tiling(gemm, schedule) {
  // checkShape has the same limits for static sizes.
  constexpr int64_t limit = std::numeric_limits<int32_t>::max();
  Value fits = arith::ConstantIntOp::create(host, 1, 1);
  auto narrow = [&](Value count, int64_t most) {
    fits = host.mask(host.less(count, host.index(most + 1)), fits);
    return host.createOrFold<arith::IndexCastOp>(host.getI32Type(), count);
  };
  auto count = [&](Value array, int64_t dim, int64_t step) {
    Value size = host.createOrFold<memref::DimOp>(array, dim);
    return host.div(host.add(size, host.index(step - 1)), host.index(step));
  };
  auto atLeastOne = [&](Value size) {
    return getConstantIntValue(size)
               ? size
               : host.createOrFold<arith::MaxUIOp>(size, host.index(1));
  };

  Value lhs = gemm.getLhs();
  int64_t rank = gemm.getLhs().getType().getRank();
  int64_t height = schedule.tile.m * schedule.cluster.m;
  int64_t width = schedule.tile.n * schedule.cluster.n;
  Value down = count(lhs, rank - 2, height);
  Value across = count(gemm.getRhs().front(), rank - 1, width);
  Value deep = atLeastOne(count(lhs, rank - 1, schedule.tile.k));
  if (auto chain = lhs.getDefiningOp<ChainOp>())
    deep = host.add(count(chain.getFirst(), 1, schedule.tile.k),
                    count(chain.getSecond(), 1, schedule.tile.k));
  rows = narrow(down, limit / height);
  columns = narrow(across, limit / width);
  stepsOfRun =
      narrow(deep, limit / schedule.tile.k - schedule.stages - schedule.split);
  clusters = host.mul(down, across);
  for (int64_t dim = 0; dim < rank - 2; ++dim) {
    Value size = count(lhs, dim, 1);
    bool isBatch = dim + 2 < int64_t(gemm.getShape().size());
    size = isBatch ? size : atLeastOne(size);
    (isBatch ? batch : outerK).push_back(narrow(size, limit));
    Value &total = isBatch ? clusters : deep;
    total = host.mul(total, size);
  }
  tiles = narrow(clusters, limit / 2 / schedule.cluster.size());
  steps = narrow(deep, limit / 2);
  host.require(fits, "a GEMM is too large for 32-bit tile coordinates");
}

SmallVector<Value> heddle::getDigits(IntBuilder &b, Value number,
                                     ValueRange sizes) {
  SmallVector<Value> digits(sizes.size());
  for (size_t i = sizes.size(); i-- > 0;) {
    digits[i] = i ? b.rem(number, sizes[i]) : number;
    number = i ? b.div(number, sizes[i]) : number;
  }
  return digits;
}

/// The parts are one wave. So each is the last work of its cluster, however
/// many clusters there are.
Value Tiling::countWork(RoleBuilder &b) {
  if (schedule.split == 1)
    return b.use(tiles);
  Value all = countTiles(b);
  Value wave = NumClustersOp::create(b);
  Value rest = b.rem(all, wave);
  Value most =
      steps ? b.min(b.use(steps), schedule.split) : b.i32(schedule.split);
  whole = b.sub(all, rest);
  parts = b.min(b.div(wave, b.max(rest, 1)), most);
  return b.mad(rest, parts, whole);
}

/// The last parts may run past the end of K, where loads read zeros. So may the
/// steps under which late stores run.
Work Tiling::getWork(RoleBuilder &b, Value index) const {
  auto lengthen = [&](Value count) {
    return schedule.lateStores ? b.max(count, countLateRuns(schedule)) : count;
  };
  if (schedule.split == 1) {
    Work work = getWhole(b, index);
    work.steps = lengthen(work.steps);
    return work;
  }
  Value start = b.min(index, whole);
  Value beyond = b.sub(index, start);
  Work work = getWhole(b, b.add(start, b.div(beyond, parts)));
  work.parts = b.select(b.less(index, whole), 1, parts);
  work.part = b.rem(beyond, parts);
  work.steps = lengthen(b.ceilDiv(work.steps, work.parts));
  work.firstStep = b.mul(work.part, work.steps);
  return work;
}

/// The order runs down a group of rows before it moves right, so that the tiles
/// in flight share their operands in L2. Every other group runs back to the
/// left, and so starts on columns that are still there.
Tile Tiling::locate(RoleBuilder &b, Value index, Value down,
                    Value across) const {
  Tile tile;
  Value group = b.min(down, schedule.group);
  Value span = b.mul(group, across);
  Value band = b.div(index, span);
  Value top = b.mul(band, group);
  Value within = b.rem(index, span);
  Value height = matchPattern(b.rem(down, group), m_Zero())
                     ? group
                     : b.min(b.sub(down, top), group);
  auto toElement = [&](Value cluster, int64_t axis, int64_t blocks,
                       int64_t size) {
    if (blocks > 1)
      cluster =
          b.mad(cluster, blocks, BlockInClusterOp::create(b, axis).getResult());
    return b.mul(cluster, size);
  };
  tile.row = toElement(b.add(top, b.rem(within, height)), 0, schedule.cluster.m,
                       schedule.tile.m);
  Value column = b.div(within, height);
  column = b.select(b.equal(b.mask(band, 1), 0), column,
                    b.sub(b.sub(across, 1), column));
  tile.column = toElement(column, 1, schedule.cluster.n, schedule.tile.n);
  return tile;
}

Tile BatchTiling::getTile(RoleBuilder &b, Value index) const {
  Value down = b.use(rows);
  Value across = b.use(columns);
  if (batch.empty())
    return locate(b, index, down, across);
  Value matrix = b.mul(down, across);
  Tile tile = locate(b, b.rem(index, matrix), down, across);
  tile.batch = b.getDigitsBy(b.div(index, matrix), batch);
  return tile;
}

Depth BatchTiling::getDepth(RoleBuilder &b, Value step) const {
  SmallVector<Value> sizes(outerK);
  sizes.push_back(stepsOfRun);
  Depth depth{b.getDigitsBy(step, sizes), {}};
  depth.k = b.mul(depth.outer.pop_back_val(), schedule.tile.k);
  return depth;
}
