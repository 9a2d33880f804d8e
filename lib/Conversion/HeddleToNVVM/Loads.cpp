//===- Loads.cpp - Tiles through the copy engine --------------------------===//
//
// One instruction moves a box: one panel wide and at most 256 lines high. A
// tile is a number of equal boxes, and under multicast the blocks that share it
// take turns to load them.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "heddle/Runtime/Array.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace heddle;
using namespace mlir;

/// Each unrolled box keeps its coordinates in the producer's few registers.
constexpr int64_t kMaxUnrolledBoxes = 4;

/// The highest box that lets `sharers` blocks load equally many, or else the
/// highest one.
static int64_t chooseBoxLines(TileType tile, int64_t sharers) {
  constexpr int64_t maxLines = 256;
  int64_t highest = 0;
  for (int64_t lines = std::min(tile.getLines(), maxLines); lines > 0;
       lines -= kSwizzleLines) {
    if (tile.getLines() % lines != 0)
      continue;
    if (tile.getPanels() * (tile.getLines() / lines) % sharers == 0)
      return lines;
    highest = std::max(highest, lines);
  }
  return highest;
}

/// The bits of the blocks that differ from this one only along `axis`.
static Value getMulticastMask(IntBuilder &b, Kernel &kernel, int64_t axis) {
  int64_t first = 0;
  for (int64_t block = 0; block < kernel.getClusterBlocks(axis); ++block)
    first |= int64_t(1) << (block * kernel.getRankStride(axis));
  Value shift = b.mul(kernel.getClusterPosition(b, 1 - axis),
                      kernel.getRankStride(1 - axis));
  return arith::TruncIOp::create(b, b.getI16Type(), b.shl(first, shift));
}

/// The coordinates of the window at `indices`, as heddleEncodeTensorMap lays
/// out the array.
static SmallVector<Value> getCoordinates(IntBuilder &b,
                                         const KernelArray &array,
                                         ValueRange indices, Major major) {
  if (int64_t(indices.size()) <= kMaxTensorMapRank)
    return toTensorMapOrder(indices, major);
  ValueRange outer = indices.drop_back(2);
  Value pieces = b.i32(0);
  for (auto [dim, index] : llvm::enumerate(outer)) {
    Value stride = b.div(array.getStride(b, int64_t(dim)), b.i64(kCopyGranule));
    pieces = b.mad(
        index, b.createOrFold<arith::TruncIOp>(b.getI32Type(), stride), pieces);
  }
  SmallVector<Value> at = toTensorMapOrder(indices.take_back(2), major);
  at.push_back(b.select(array.isInside(b, outer), pieces, -1));
  return at;
}

static Results lowerLoad(BulkLoadOp op, BulkLoadOpAdaptor adaptor, Role &role,
                         IntBuilder &b) {
  Kernel &kernel = role.kernel;
  TileType tile = op.getTile().getType();
  auto axis = static_cast<int64_t>(op.getMulticast().value_or(0));
  int64_t sharers = op.getMulticast() ? kernel.getClusterBlocks(axis) : 1;
  TensorMapBox box{tile.getMajor(), chooseBoxLines(tile, sharers),
                   tile.getSwizzle()};
  int64_t boxesPerPanel = tile.getLines() / box.lines;
  int64_t boxes = boxesPerPanel * tile.getPanels();
  // The tensor cores would cut f32 off, and the copy engine rounds it.
  box.roundsToTf32 = tile.getElementType().isF32() && kernel.multipliesTf32;
  KernelArray array = role.getArray(op.getSource());
  Value map = array.getTensorMap(box);
  SmallVector<Value> origin =
      getCoordinates(b, array, adaptor.getIndices(), box.major);
  Value barrier =
      kernel.getBarrier(b, op.getBarriersAttr(), adaptor.getIndex());
  Value mask = sharers > 1 ? getMulticastMask(b, kernel, axis) : Value();

  auto loadBox = [&](Value number) {
    SmallVector<Value> at = origin;
    at[0] = b.mad(b.div(number, boxesPerPanel),
                  box.swizzle / tile.getElementBytes(), at[0]);
    at[1] = b.mad(b.rem(number, boxesPerPanel), box.lines, at[1]);
    Value target = kernel.getShared(
        b, b.mad(number, box.lines * box.swizzle, adaptor.getTile()));
    if (mask)
      target = LLVM::AddrSpaceCastOp::create(
          b,
          LLVM::LLVMPointerType::get(
              b.getContext(),
              static_cast<unsigned>(NVVM::NVVMMemorySpace::SharedCluster)),
          target);
    NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp::create(
        b, target, map, at, barrier, /*im2colOffsets=*/ValueRange(), mask,
        /*l2CacheHint=*/Value(), NVVM::TMALoadMode::TILE, /*isCTAOnly=*/!mask,
        /*group=*/nullptr, /*predicate=*/Value());
  };

  // Whoever loads the boxes, the whole tile arrives here.
  NVVM::MBarrierExpectTxOp::create(b, barrier, b.i32(tile.getDataBytes()));
  Value turn = mask ? kernel.getClusterPosition(b, axis) : b.i32(0);
  if (boxes % sharers == 0 && boxes / sharers <= kMaxUnrolledBoxes) {
    for (int64_t first = 0; first < boxes; first += sharers)
      loadBox(b.add(turn, first));
    return {};
  }
  Value end = b.i32(boxes);
  auto loop = scf::ForOp::create(b, turn, end, b.i32(sharers));
  keepRolled(loop);
  b.setInsertionPointToStart(loop.getBody());
  loadBox(loop.getInductionVar());
  return {};
}

void heddle::addLoadPatterns(RolePatterns &patterns) {
  patterns.add<BulkLoadOp>(lowerLoad);
}
