//===- Tensors.cpp - Running ops on tensors -------------------------------===//
//
// Every op that changes a tensor works on a copy. So what runs here depends on
// no analysis of which buffers may be shared.
//
//===----------------------------------------------------------------------===//

#include "Host.h"

#include "Views.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace heddle;
using namespace heddle::sim;
using namespace mlir;

const Array *Host::create(Value result, ArrayRef<int64_t> sizes) {
  FailureOr<Array> array = allocateChecked(
      result.getLoc(), cast<MemRefType>(getArrayType(result.getType())), sizes);
  if (failed(array))
    return nullptr;
  (*this)[result] = std::move(*array);
  return &getArray(result);
}

const Array *Host::createCopy(Value result, const Array &source) {
  const Array *array = create(result, source.sizes);
  if (array)
    copyElements(source, *array);
  return array;
}

LogicalResult Host::reshape(Operation *op, ArrayRef<int64_t> sizes) {
  const Array &source = getArray(op->getOperand(0));
  if (llvm::product_of(sizes) != llvm::product_of(source.sizes))
    return op->emitOpError()
           << "reshapes [" << source.sizes << "] to [" << sizes << "]";
  const Array *array = create(op->getResult(0), sizes);
  if (!array)
    return failure();
  Scalar *next = array->storage->getElements();
  forEachIndex(source.sizes,
               [&](ArrayRef<int64_t> at) { *next++ = source[at]; });
  return success();
}

/// Fills a new result with what the region of `op` yields for each index.
LogicalResult Host::generate(Operation *op, ArrayRef<int64_t> sizes) {
  const Array *array = create(op->getResult(0), sizes);
  if (!array)
    return failure();
  ScalarRegion body(*this, op->getRegion(0));
  forEachIndex(sizes, [&](ArrayRef<int64_t> at) {
    for (auto [dim, index] : llvm::enumerate(at))
      body.getArgument(dim) = Scalar{index};
    body.run();
    (*array)[at] = body.getResult(0);
  });
  return body.status;
}

/// Copies `part` into `whole`, from `origin` on.
static LogicalResult place(Operation *op, const Array &part, const Array &whole,
                           ArrayRef<int64_t> origin) {
  for (auto [start, size, limit] :
       llvm::zip_equal(origin, part.sizes, whole.sizes))
    if (start < 0 || start + size > limit)
      return op->emitOpError() << "cannot fit [" << part.sizes << "] into ["
                               << whole.sizes << "] at [" << origin << "]";
  copyElements(
      part, {whole.storage, whole.locate(origin), part.sizes, whole.strides});
  return success();
}

std::optional<LogicalResult> Host::executeTensorOp(Operation *op) {
  auto isTensor = llvm::IsaPred<TensorType>;
  if (llvm::none_of(op->getOperandTypes(), isTensor) &&
      llvm::none_of(op->getResultTypes(), isTensor))
    return std::nullopt;
  Value result = op->getNumResults() == 1 ? op->getResult(0) : Value();
  auto getSizes = [&](ValueRange dynamic) {
    return getNumbers(
        *this, getMixedValues(cast<ShapedType>(result.getType()).getShape(),
                              dynamic, op->getContext()));
  };
  auto copyOf = [&](Value source) {
    return createCopy(result, getArray(source));
  };
  return TypeSwitch<Operation *, std::optional<LogicalResult>>(op)
      .Case([&](tensor::EmptyOp empty) {
        return success(create(result, getSizes(empty.getDynamicSizes())));
      })
      .Case([&](bufferization::AllocTensorOp fresh) {
        return success(fresh.getCopy()
                           ? copyOf(fresh.getCopy())
                           : create(result, getSizes(fresh.getDynamicSizes())));
      })
      .Case<bufferization::ToTensorOp, bufferization::ToBufferOp>(
          [&](auto) { return success(copyOf(op->getOperand(0))); })
      .Case([&](bufferization::DeallocTensorOp) { return success(); })
      .Case([&](bufferization::MaterializeInDestinationOp copy) {
        const Array &source = getArray(copy.getSource());
        return result ? success(copyOf(copy.getSource()))
                      : copyChecked(op, source, getArray(copy.getDest()));
      })
      .Case([&](arith::ConstantOp constant) {
        return readConstant(op, constant.getValue());
      })
      .Case([&](tensor::SplatOp splat) {
        const Array *array = create(result, getSizes(splat.getDynamicSizes()));
        if (array)
          std::fill_n(array->storage->getElements(), array->storage->size,
                      (*this)[splat.getInput()].scalar);
        return success(array);
      })
      .Case([&](tensor::FromElementsOp list) {
        const Array *array = create(result, getSizes({}));
        for (auto [place, element] : llvm::enumerate(list.getElements()))
          if (array)
            array->storage->getElements()[place] = (*this)[element].scalar;
        return success(array);
      })
      .Case([&](tensor::GenerateOp each) {
        return generate(op, getSizes(each.getDynamicExtents()));
      })
      .Case([&](tensor::PadOp pad) {
        const Array &source = getArray(pad.getSource());
        auto low = getNumbers(*this, pad.getMixedLowPad());
        auto sizes = getNumbers(*this, pad.getMixedHighPad());
        for (auto [dim, size] : llvm::enumerate(sizes))
          size += low[dim] + source.sizes[dim];
        return failed(generate(op, sizes))
                   ? failure()
                   : place(op, source, getArray(result), low);
      })
      .Case([&](tensor::ConcatOp concat) {
        auto sizes = getArray(concat.getInputs().front()).sizes;
        for (Value part : concat.getInputs().drop_front())
          sizes[concat.getDim()] += getArray(part).sizes[concat.getDim()];
        const Array *array = create(result, sizes);
        SmallVector<int64_t> origin(sizes.size());
        for (Value part : concat.getInputs()) {
          if (!array || failed(place(op, getArray(part), *array, origin)))
            return failure();
          origin[concat.getDim()] += getArray(part).sizes[concat.getDim()];
        }
        return success();
      })
      .Case([&](tensor::ExpandShapeOp expand) {
        return reshape(op, getNumbers(*this, expand.getMixedOutputShape()));
      })
      .Case([&](tensor::CollapseShapeOp collapse) {
        SmallVector<int64_t> sizes;
        for (const auto &group : collapse.getReassociationIndices()) {
          sizes.push_back(1);
          for (int64_t dim : group)
            sizes.back() *= getArray(collapse.getSrc()).sizes[dim];
        }
        return reshape(op, sizes);
      })
      .Case([&](tensor::InsertSliceOp insert) {
        const Array *array = copyOf(insert.getDest());
        if (!array)
          return failure();
        return copyChecked(
            op, getArray(insert.getSource()),
            slice(*this, insert, insert.getDroppedDims(), *array));
      })
      .Case([&](tensor::InsertOp insert) {
        Scalar *element = copyOf(insert.getDest())
                              ? findElement(op, result, insert.getIndices())
                              : nullptr;
        if (element)
          *element = (*this)[insert.getScalar()].scalar;
        return success(element);
      })
      .Default(std::nullopt);
}
