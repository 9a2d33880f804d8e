//===- Tiling.cpp - The tiles of a GEMM, and their order ------------------===//

#include "Tiling.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace heddle;
using namespace mlir;

Tiling::Tiling(IntBuilder &host, GemmOp gemm, const Schedule &schedule)
    : schedule(schedule) {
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
  rows = narrow(down, limit / height);
  columns = narrow(across, limit / width);
  stepsOfRun = narrow(deep, limit / schedule.tile.k - schedule.stages);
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

/// The digits of `number` in a system whose digits have these `sizes`. The
/// first has no bound.
static SmallVector<Value> getDigits(RoleBuilder &b, Value number,
                                    ArrayRef<Value> sizes) {
  SmallVector<Value> digits(sizes.size());
  for (size_t i = sizes.size(); i-- > 0;) {
    digits[i] = i ? b.rem(number, b.use(sizes[i])) : number;
    number = i ? b.div(number, b.use(sizes[i])) : number;
  }
  return digits;
}

/// The order runs down a group of rows before it moves right, so that the tiles
/// in flight share their operands in L2.
Tile Tiling::enterTiles(RoleBuilder &b, bool persistent) const {
  Value index = ClusterIdOp::create(b);
  if (persistent) {
    Value stride = NumClustersOp::create(b);
    index = b.enterLoop(index, b.use(tiles), stride);
  }
  Tile tile;
  Value down = b.use(rows);
  Value across = b.use(columns);
  if (!batch.empty()) {
    Value matrix = b.mul(down, across);
    tile.batch = getDigits(b, b.div(index, matrix), batch);
    index = b.rem(index, matrix);
  }

  Value group = b.min(down, schedule.group);
  Value span = b.mul(group, across);
  Value top = b.mul(b.div(index, span), group);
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
  tile.column =
      toElement(b.div(within, height), 1, schedule.cluster.n, schedule.tile.n);
  return tile;
}

Depth Tiling::getDepth(RoleBuilder &b, Value step) const {
  SmallVector<Value> sizes(outerK);
  sizes.push_back(stepsOfRun);
  Depth depth{getDigits(b, step, sizes), {}};
  depth.k = b.mul(depth.outer.pop_back_val(), schedule.tile.k);
  return depth;
}
