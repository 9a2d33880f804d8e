//===- ThreadLoads.cpp - Tiles through the threads ------------------------===//
//
// The threads of a role share out a tile's 16-byte pieces, neighbours along a
// line, and copy them with cp.async where the chip has it.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "Tiles.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace heddle;
using namespace mlir;

/// cp.async with a predicate that fills the piece with zeros. The NVVM op has
/// only the form with a size, which takes ptxas several more instructions.
static void copyOrZero(IntBuilder &b, Value target, Value source,
                       Value inside) {
  Value outside =
      b.flip(inside, arith::ConstantIntOp::create(b, 1, 1).getResult());
  Value address = LLVM::PtrToIntOp::create(b, b.getI32Type(), target);
  buildAssembly(b, Type(), "cp.async.cg.shared.global [$0], [$1], 16, $2;",
                "r,l,b,~{memory}", {address, source, outside});
}

/// Copies through registers. `elements` of the piece are inside the array.
static void copyNow(IntBuilder &b, Type element, int64_t length, Value target,
                    Value source, Value elements, bool allOrNothing) {
  auto piece = VectorType::get(length, element);
  LLVM::StoreOp::create(b, LLVM::ZeroOp::create(b, piece), target,
                        kCopyGranule);
  b.when(b.equal(elements, length), [&] {
    LLVM::StoreOp::create(b,
                          LLVM::LoadOp::create(b, piece, source, kCopyGranule),
                          target, kCopyGranule);
  });
  for (int32_t i = 0; !allOrNothing && i < length - 1; ++i)
    b.when(b.less(b.sub(elements, i + 1), length - i - 1), [&] {
      auto at = [&](Value pointer) {
        return LLVM::GEPOp::create(b, pointer.getType(), element, pointer,
                                   ArrayRef<LLVM::GEPArg>{i});
      };
      Value value = LLVM::LoadOp::create(b, element, at(source));
      LLVM::StoreOp::create(b, value, at(target));
    });
}

static Results lowerLoad(ThreadLoadOp op, ThreadLoadOpAdaptor adaptor,
                         Role &role, IntBuilder &b) {
  TileType type = op.getTile().getType();
  SharedTile tile{role.kernel, type, adaptor.getTile()};
  MemRefType array = op.getSource().getType();
  size_t inner = array.getRank() - (type.getMajor() == Major::Row ? 1 : 2);
  size_t outer = 2 * array.getRank() - 3 - inner;
  int64_t length = kCopyGranule / type.getElementBytes();
  int64_t pieces = type.getDataBytes() / kCopyGranule;
  int64_t perLine = pieces / type.getLines();
  int64_t threads = role.getThreads();
  KernelArray from = role.getArray(op.getSource());
  Value lineBytes = from.getStride(b, int64_t(outer));
  bool allOrNothing =
      !array.isDynamicDim(inner) && array.getDimSize(inner) % length == 0;

  Value thread = b.mad(role.warp, role.kernel.chip.warpSize, role.lane);

  for (int64_t first = 0; first < pieces; first += threads) {
    // Where it can, a thread goes down one column, so its addresses differ by
    // constants.
    int64_t moreLines = first / perLine;
    Value number = b.add(thread, first % perLine);
    Value line = b.div(number, perLine);
    Value piece = b.rem(number, perLine);
    SmallVector<Value> at(adaptor.getIndices());
    at[outer] = b.add(at[outer], line);
    at[inner] = b.mad(piece, length, at[inner]);
    Value source = from.getAddress(b, at);
    source = LLVM::GEPOp::create(b, source.getType(), b.getI8Type(), source,
                                 b.mul(lineBytes, b.i64(moreLines)));
    at[outer] = b.add(at[outer], moreLines);
    Value inside = from.isInside(b, at);
    Value target =
        tile.getAddress(b, line, moreLines, b.mul(piece, kCopyGranule));

    auto copy = [&] {
      bool async = role.kernel.chip.hasAsyncCopy;
      if (async && allOrNothing)
        return copyOrZero(b, target, source, inside);
      Value elements = b.select(
          inside,
          b.min(b.sub(from.getSize(b, int64_t(inner)), at[inner]), length), 0);
      if (!async)
        return copyNow(b, getStorageType(array.getElementType()), length,
                       target, source, elements, allOrNothing);
      NVVM::CpAsyncOp::create(b, target, source, kCopyGranule,
                              NVVM::LoadCacheModifierKind::CG,
                              b.mul(elements, type.getElementBytes()));
    };
    if (first + threads <= pieces)
      copy();
    else
      b.when(b.less(thread, pieces - first), copy);
  }
  return {};
}

static Results lowerCommit(ThreadCommitOp, ThreadCommitOpAdaptor, Role &role,
                           IntBuilder &b) {
  if (role.kernel.chip.hasAsyncCopy)
    NVVM::CpAsyncCommitGroupOp::create(b);
  return {};
}

static Results lowerSync(RoleSyncOp op, RoleSyncOpAdaptor, Role &role,
                         IntBuilder &b) {
  if (op.getPending() && role.kernel.chip.hasAsyncCopy)
    NVVM::CpAsyncWaitGroupOp::create(b, uint32_t(*op.getPending()));
  if (op.getPending() && role.kernel.hasWgmma)
    fenceForAsyncUnits(b);
  Value number = b.i32(role.barrierNumber);
  NVVM::BarrierOp::create(b, TypeRange(), number, b.i32(role.getThreads()),
                          /*reductionOp=*/nullptr,
                          /*reductionPredicate=*/Value());
  return {};
}

void heddle::addThreadLoadPatterns(RolePatterns &patterns) {
  patterns.add<ThreadLoadOp>(lowerLoad);
  patterns.add<ThreadCommitOp>(lowerCommit);
  patterns.add<RoleSyncOp>(lowerSync);
}
