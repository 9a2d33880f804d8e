//===- Tiles.cpp - Addresses within a tile --------------------------------===//

#include "Tiles.h"

#include "heddle/Dialect/IR/ArrayLayout.h"

using namespace heddle;
using namespace mlir;

Value heddle::swizzle(IntBuilder &b, int64_t width, Value line, Value byte) {
  // A swizzle flips address bits 4 and up by bits 7 and up.
  Value start = b.mul(line, width);
  return b.add(start,
               b.flip(byte, b.mask(b.shr(start, 3), width - kCopyGranule)));
}

Value SharedTile::getAddress(IntBuilder &b, Value line, int64_t moreLines,
                             Value byte) const {
  int64_t width = type.getSwizzle();
  Value panel = b.mul(b.div(byte, width), type.getPanelBytes());
  line = b.add(line, moreLines % kSwizzleLines);
  Value within = b.add(panel, swizzle(b, width, line, b.rem(byte, width)));
  Value address = kernel.getShared(b, b.add(within, offset));
  return LLVM::GEPOp::create(
      b, address.getType(), b.getI8Type(), address,
      b.i32((moreLines - moreLines % kSwizzleLines) * width),
      LLVM::GEPNoWrapFlags::inbounds);
}

Value heddle::getElementAddress(IntBuilder &b, Role &role, Value array,
                                ValueRange indices) {
  auto type = cast<MemRefType>(array.getType());
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  Value pointer = role.getPointer(array);
  for (auto [index, stride] : llvm::zip_equal(indices, strides)) {
    Value wide = b.widen(index);
    Value bytes =
        arith::MulIOp::create(b, wide, b.i64(stride * getElementBytes(type)));
    pointer = LLVM::GEPOp::create(b, pointer.getType(), b.getI8Type(), pointer,
                                  bytes);
  }
  return pointer;
}

Value heddle::isInside(IntBuilder &b, ValueRange indices,
                       ArrayRef<int64_t> shape) {
  Value inside = arith::ConstantIntOp::create(b, 1, 1);
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    inside = b.mask(b.less(index, size), inside);
  return inside;
}
