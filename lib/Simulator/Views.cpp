//===- Views.cpp - Ops that give another view of an array -----------------===//

#include "Views.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace heddle;
using namespace heddle::sim;
using namespace mlir;

SmallVector<int64_t, 4> sim::getNumbers(Thread &thread,
                                        ArrayRef<OpFoldResult> numbers) {
  return llvm::map_to_vector<4>(numbers, [&](OpFoldResult number) {
    auto value = dyn_cast<Value>(number);
    return value ? thread.getInteger(value) : *getConstantIntValue(number);
  });
}

Array sim::slice(Thread &thread, OffsetSizeAndStrideOpInterface op,
                 const llvm::SmallBitVector &dropped, const Array &source) {
  Array view{source.storage,
             source.locate(getNumbers(thread, op.getMixedOffsets())),
             {},
             {}};
  auto sizes = getNumbers(thread, op.getMixedSizes());
  auto steps = getNumbers(thread, op.getMixedStrides());
  for (size_t dim = 0; dim < sizes.size(); ++dim)
    if (!dropped[dim]) {
      view.sizes.push_back(sizes[dim]);
      view.strides.push_back(steps[dim] * source.strides[dim]);
    }
  return view;
}

static Array expand(Thread &thread, memref::ExpandShapeOp op,
                    const Array &source) {
  Array view{source.storage,
             source.offset,
             getNumbers(thread, op.getMixedOutputShape()),
             {}};
  view.strides.assign(view.sizes.size(), 1);
  for (auto [group, first] :
       llvm::zip_equal(op.getReassociationIndices(), source.strides)) {
    int64_t stride = first;
    for (int64_t dim : llvm::reverse(group))
      view.strides[dim] = std::exchange(stride, stride * view.sizes[dim]);
  }
  return view;
}

static Array collapse(memref::CollapseShapeOp op, const Array &source) {
  Array view{source.storage, source.offset, {}, {}};
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    int64_t &size = view.sizes.emplace_back(1);
    int64_t &stride = view.strides.emplace_back(source.strides[group.back()]);
    for (int64_t dim : group) {
      size *= source.sizes[dim];
      stride = source.sizes[dim] > 1 ? source.strides[dim] : stride;
    }
  }
  return view;
}

std::optional<Array> sim::makeView(Thread &thread, Operation *op) {
  if (op->getNumOperands() == 0 || !thread[op->getOperand(0)].array)
    return std::nullopt;
  const Array &source = thread.getArray(op->getOperand(0));
  return TypeSwitch<Operation *, std::optional<Array>>(op)
      .Case<memref::CastOp, tensor::CastOp, memref::AssumeAlignmentOp,
            memref::MemorySpaceCastOp>([&](auto) { return source; })
      .Case<memref::SubViewOp, tensor::ExtractSliceOp>([&](auto view) {
        return slice(thread, view, view.getDroppedDims(), source);
      })
      .Case([&](memref::ExpandShapeOp view) {
        return expand(thread, view, source);
      })
      .Case(
          [&](memref::CollapseShapeOp view) { return collapse(view, source); })
      .Case([&](memref::TransposeOp view) {
        AffineMap order = view.getPermutation();
        return Array{source.storage, source.offset, order.compose(source.sizes),
                     order.compose(source.strides)};
      })
      .Case([&](memref::ReinterpretCastOp view) {
        return Array{source.storage,
                     getNumbers(thread, view.getMixedOffsets()).front(),
                     getNumbers(thread, view.getMixedSizes()),
                     getNumbers(thread, view.getMixedStrides())};
      })
      .Default(std::nullopt);
}
