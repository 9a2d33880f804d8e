//===- Parameters.cpp - Host values within a kernel -----------------------===//

#include "Parameters.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/IRMapping.h"

using namespace heddle;
using namespace mlir;
using Kind = KernelParameter::Kind;

static Type getParameterType(const KernelParameter &parameter) {
  MLIRContext *context = parameter.value.getContext();
  if (!isa<MemRefType>(parameter.value.getType()))
    return getStorageType(parameter.value.getType());
  if (parameter.kind == Kind::TensorMap)
    return LLVM::LLVMPointerType::get(context);
  if (parameter.kind == Kind::Value)
    return LLVM::LLVMPointerType::get(
        context, static_cast<unsigned>(NVVM::NVVMMemorySpace::Global));
  return IntegerType::get(context, parameter.kind == Kind::Stride ? 64 : 32);
}

Value Parameters::get(const KernelParameter &parameter) {
  Block &entry = function.getBody().front();
  const auto *known = llvm::find(all, parameter);
  if (known != all.end())
    return entry.getArgument(known - all.begin());
  all.push_back(parameter);
  return entry.addArgument(getParameterType(parameter), function.getLoc());
}

void Parameters::declare(int64_t threads) {
  using NVVM::NVVMDialect;
  Builder b(function);
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  function->setAttr(NVVMDialect::getKernelFuncAttrName(), b.getUnitAttr());
  function->setAttr(
      NVVMDialect::getReqntidAttrName(),
      b.getDenseI32ArrayAttr({static_cast<int32_t>(threads), 1, 1}));
  function.setFunctionType(LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(b.getContext()),
      llvm::to_vector(function.getBody().getArgumentTypes())));
  for (auto [index, parameter] : llvm::enumerate(all)) {
    if (parameter.kind != Kind::TensorMap)
      continue;
    function.setArgAttr(index, LLVM::LLVMDialect::getByValAttrName(),
                        TypeAttr::get(getTensorMapType(b.getContext())));
    function.setArgAttr(index, LLVM::LLVMDialect::getAlignAttrName(),
                        b.getI64IntegerAttr(kTensorMapAlignment));
    function.setArgAttr(index, NVVMDialect::getGridConstantAttrName(),
                        b.getUnitAttr());
  }
}

Value KernelArray::getSize(IntBuilder &b, int64_t dim) const {
  return getType().isDynamicDim(dim) ? parameters.get({memref, Kind::Size, dim})
                                     : b.i32(getType().getDimSize(dim));
}

Value KernelArray::getStride(IntBuilder &b, int64_t dim) const {
  int64_t stride = getType().getStridesAndOffset().first[dim];
  return ShapedType::isDynamic(stride)
             ? parameters.get({memref, Kind::Stride, dim})
             : b.i64(stride * getElementBytes(getType()));
}

Value KernelArray::getAddress(IntBuilder &b, ValueRange indices) const {
  Value pointer = parameters.get({memref});
  for (auto [dim, index] : llvm::enumerate(indices)) {
    Value wide = b.widen(index);
    pointer = LLVM::GEPOp::create(b, pointer.getType(), b.getI8Type(), pointer,
                                  b.mul(wide, getStride(b, int64_t(dim))));
  }
  return pointer;
}

Value KernelArray::isInside(IntBuilder &b, ValueRange indices) const {
  Value inside = arith::ConstantIntOp::create(b, 1, 1);
  for (auto [dim, index] : llvm::enumerate(indices))
    inside = b.mask(b.less(index, getSize(b, int64_t(dim))), inside);
  return inside;
}

Value KernelArray::getTensorMap(const TensorMapBox &box) const {
  return parameters.get({memref, Kind::TensorMap, 0, box});
}

Value KernelArray::isBulkStorable(IntBuilder &b) const {
  return b.equal(parameters.get({memref, Kind::BulkStorable}), 1);
}

Value heddle::packVector(IntBuilder &b, ValueRange scalars) {
  Value vector = LLVM::PoisonOp::create(
      b, VectorType::get(int64_t(scalars.size()),
                         getStorageType(scalars.front().getType())));
  for (auto [index, scalar] : llvm::enumerate(scalars)) {
    Value stored = toStorage(b, scalar);
    vector =
        LLVM::InsertElementOp::create(b, vector, stored, b.i32(int64_t(index)));
  }
  return vector;
}
