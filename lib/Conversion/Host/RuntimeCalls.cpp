//===- RuntimeCalls.cpp - Calling the runtime from host code --------------===//

#include "RuntimeCalls.h"

#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Dialect/IR/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringExtras.h"

using namespace heddle;
using namespace mlir;

Value RuntimeCalls::call(ImplicitLocOpBuilder &b, StringRef name,
                         ValueRange arguments, Type result) {
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : LLVM::LLVMVoidType::get(b.getContext()),
      llvm::to_vector(arguments.getTypes()));
  // If the module has another symbol of this name, the verifier will say so.
  if (!symbols.lookup(name)) {
    OpBuilder detached(b.getContext());
    symbols.insert(
        LLVM::LLVMFuncOp::create(detached, module.getLoc(), name, type));
  }
  return LLVM::CallOp::create(b, type, name, arguments).getResult();
}

Value RuntimeCalls::getStream(ImplicitLocOpBuilder &b) {
  return call(b, "heddleGetStream", {},
              LLVM::LLVMPointerType::get(b.getContext()));
}

Value RuntimeCalls::getData(ImplicitLocOpBuilder &b, StringRef bytes) {
  return getGlobal(b, b.getStringAttr(bytes), bytes.size());
}

Value RuntimeCalls::getLastingData(ImplicitLocOpBuilder &b, StringRef bytes) {
  constexpr size_t worthSharing = 1 << 16;
  if (bytes.size() < worthSharing)
    return getData(b, bytes);
  Attribute &contents = borrowed[bytes.data()];
  if (!contents)
    contents = DenseResourceElementsAttr::get(
        RankedTensorType::get(int64_t(bytes.size()), b.getI8Type()),
        "heddle_data",
        UnmanagedAsmResourceBlob::allocateInferAlign(
            ArrayRef(bytes.data(), bytes.size())));
  return getGlobal(b, contents, bytes.size());
}

Value RuntimeCalls::getGlobal(ImplicitLocOpBuilder &b, Attribute contents,
                              size_t bytes) {
  Operation *&global = constants[contents];
  if (!global) {
    OpBuilder detached(b.getContext());
    global = LLVM::GlobalOp::create(
        detached, module.getLoc(),
        LLVM::LLVMArrayType::get(b.getI8Type(), bytes),
        /*isConstant=*/true, LLVM::Linkage::Private,
        "heddle.data." + std::to_string(constants.size()), contents);
    symbols.insert(global);
  }
  return LLVM::AddressOfOp::create(b, cast<LLVM::GlobalOp>(global));
}

Value RuntimeCalls::getString(ImplicitLocOpBuilder &b, const Twine &text) {
  return getData(b, text.str() + '\0');
}

Value heddle::getI64(ImplicitLocOpBuilder &b, int64_t number) {
  return arith::ConstantIntOp::create(b, number, 64);
}

Value heddle::allocateOnStack(ImplicitLocOpBuilder &b, Type type) {
  OpBuilder::InsertionGuard guard(b);
  Region *region = b.getInsertionBlock()->getParent();
  while (!region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !isa<scf::ParallelOp, scf::ForallOp>(region->getParentOp()))
    region = region->getParentRegion();
  b.setInsertionPointToStart(&region->front());
  return LLVM::AllocaOp::create(b, LLVM::LLVMPointerType::get(b.getContext()),
                                type, getI64(b, 1));
}

Value heddle::getAddress(ImplicitLocOpBuilder &b, Value memref,
                         bool isForKernel) {
  auto address = memref::ExtractAlignedPointerAsIndexOp::create(b, memref);
  address->setAttr(HeddleDialect::kForKernelAttrName,
                   b.getBoolAttr(isForKernel));
  return address;
}

HostArray::HostArray(ImplicitLocOpBuilder &b, Value memref, bool isForKernel)
    : elementBytes(getElementBytes(memref.getType())) {
  auto type = cast<MemRefType>(memref.getType());
  memref::ExtractStridedMetadataOp metadata;
  // Result 0 is the base, and the offset, the sizes and the strides follow.
  auto get = [&](int64_t known, int64_t result, int64_t scale) -> Value {
    if (ShapedType::isStatic(known))
      return getI64(b, known * scale);
    if (!metadata)
      metadata = memref::ExtractStridedMetadataOp::create(b, memref);
    Value number = arith::IndexCastOp::create(b, b.getI64Type(),
                                              metadata.getResult(result));
    return scale == 1 ? number
                      : arith::MulIOp::create(b, number, getI64(b, scale));
  };
  auto [knownStrides, offset] = type.getStridesAndOffset();
  first = arith::IndexCastOp::create(b, b.getI64Type(),
                                     getAddress(b, memref, isForKernel));
  if (offset != 0)
    first = arith::AddIOp::create(b, first, get(offset, 1, elementBytes));
  for (int64_t dim = 0; dim < type.getRank(); ++dim) {
    sizes.push_back(get(type.getDimSize(dim), 2 + dim, 1));
    strides.push_back(
        get(knownStrides[dim], 2 + type.getRank() + dim, elementBytes));
  }
}

Value HostArray::getPointer(ImplicitLocOpBuilder &b) const {
  return LLVM::IntToPtrOp::create(b, LLVM::LLVMPointerType::get(b.getContext()),
                                  first);
}

Value HostArray::describe(ImplicitLocOpBuilder &b) const {
  SmallVector<Value> numbers{first, getI64(b, elementBytes),
                             getI64(b, int64_t(sizes.size()))};
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    numbers.append({size, stride});
  auto type = LLVM::LLVMArrayType::get(b.getI64Type(), numbers.size());
  Value all = LLVM::PoisonOp::create(b, type);
  for (auto [index, number] : llvm::enumerate(numbers))
    all = LLVM::InsertValueOp::create(b, all, number, int64_t(index));
  Value place = allocateOnStack(b, type);
  LLVM::StoreOp::create(b, all, place);
  return place;
}

std::string heddle::toIdentifier(StringRef name) {
  std::string identifier = name.empty() || llvm::isDigit(name[0]) ? "_" : "";
  for (char letter : name)
    identifier += llvm::isAlnum(letter) ? letter : '_';
  return identifier;
}
