//===- Buffers.cpp - What is known about memrefs --------------------------===//

#include "heddle/Conversion/Buffers.h"

#include "heddle/Dialect/IR/ArrayLayout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace heddle;
using namespace mlir;

MemoryRegion heddle::getMemoryRegion(MemRefType type) {
  if (llvm::is_contained(type.getShape(), 0))
    return {};
  auto [strides, offset] = type.getStridesAndOffset();
  int64_t bytes = getElementBytes(type);
  MemoryRegion region{offset * bytes, 1, 0, 0};
  int64_t span = bytes;
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), strides)) {
    span += (size - 1) * stride * bytes;
    if (size > 1 && stride * bytes > region.pitch) {
      region.lines = size;
      region.pitch = stride * bytes;
    }
  }
  region.lineBytes = span - (region.lines - 1) * region.pitch;
  // Contiguous lines are one line, which fits into any other region's gaps.
  if (region.lineBytes == region.pitch)
    return {region.start, 1, 0, span};
  return region;
}

Value heddle::getViewSource(Operation *op) {
  // Upstream does not mark a transpose as a view.
  if (auto transpose = dyn_cast_if_present<memref::TransposeOp>(op))
    return transpose.getIn();
  auto view = dyn_cast_if_present<ViewLikeOpInterface>(op);
  return view ? view.getViewSource() : Value();
}

namespace {
/// A buffer, and how many bytes `memref.view` ops have moved its base.
struct Base {
  Value root;
  std::optional<int64_t> shift = 0;
};
} // namespace

static Base getBase(Value memref) {
  Base base{memref};
  while (Value source = getViewSource(base.root.getDefiningOp())) {
    if (auto moved = base.root.getDefiningOp<memref::ViewOp>()) {
      std::optional<int64_t> shift = getConstantIntValue(moved.getByteShift());
      base.shift = shift && base.shift ? std::optional(*shift + *base.shift)
                                       : std::nullopt;
    }
    base.root = source;
  }
  return base;
}

Value heddle::getRootBuffer(Value memref) { return getBase(memref).root; }

bool heddle::isAllocation(Value memref) {
  return isa_and_present<memref::AllocOp, gpu::AllocOp>(memref.getDefiningOp());
}

bool heddle::hasAlignedBase(Value memref) {
  std::optional<int64_t> shift = getBase(memref).shift;
  return shift && *shift % kCopyGranule == 0;
}

/// Whether no other root can be the same memory as `root`.
static bool isDistinctRoot(Value root) {
  auto argument = dyn_cast<BlockArgument>(root);
  if (!argument)
    return isAllocation(root);
  return argument.getOwner()->isEntryBlock() &&
         isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

static std::optional<MemoryRegion> getKnownRegion(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  std::optional<int64_t> shift = getBase(memref).shift;
  if (!type || !shift || llvm::errorToBool(checkAddressable(type)))
    return std::nullopt;
  MemoryRegion region = getMemoryRegion(type);
  region.start += *shift;
  return region;
}

Overlap heddle::getOverlap(Value a, Value b) {
  Value rootA = getRootBuffer(a);
  Value rootB = getRootBuffer(b);
  if (rootA != rootB)
    return isDistinctRoot(rootA) && isDistinctRoot(rootB) ? Overlap::No
                                                          : Overlap::Unknown;
  std::optional<MemoryRegion> regionA = getKnownRegion(a);
  std::optional<MemoryRegion> regionB = getKnownRegion(b);
  if (!regionA || !regionB)
    return Overlap::Unknown;
  return mayOverlap(*regionA, *regionB) ? Overlap::Yes : Overlap::No;
}
