//===- RuntimeCalls.cpp - Calling the runtime from host code --------------===//

#include "RuntimeCalls.h"

#include "heddle/Conversion/Buffers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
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

Value RuntimeCalls::getString(ImplicitLocOpBuilder &b, const Twine &text) {
  std::string bytes = text.str() + '\0';
  OpBuilder detached(b.getContext());
  auto global = LLVM::GlobalOp::create(
      detached, module.getLoc(),
      LLVM::LLVMArrayType::get(b.getI8Type(), bytes.size()),
      /*isConstant=*/true, LLVM::Linkage::Private,
      "heddle.text." + std::to_string(strings++), b.getStringAttr(bytes));
  symbols.insert(global);
  return LLVM::AddressOfOp::create(b, global);
}

Value heddle::getI64(ImplicitLocOpBuilder &b, int64_t number) {
  return arith::ConstantIntOp::create(b, number, 64);
}

Value heddle::addBytes(ImplicitLocOpBuilder &b, Value pointer, int64_t bytes) {
  if (bytes == 0)
    return pointer;
  return LLVM::GEPOp::create(b, pointer.getType(), b.getI8Type(), pointer,
                             getI64(b, bytes));
}

Value heddle::getFirstElement(ImplicitLocOpBuilder &b, Value memref) {
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(b, memref);
  base = arith::IndexCastOp::create(b, b.getI64Type(), base);
  base = LLVM::IntToPtrOp::create(b, LLVM::LLVMPointerType::get(b.getContext()),
                                  base);
  return addBytes(b, base,
                  getMemoryRegion(cast<MemRefType>(memref.getType())).start);
}

std::string heddle::toIdentifier(StringRef name) {
  std::string identifier = name.empty() || llvm::isDigit(name[0]) ? "_" : "";
  for (char letter : name)
    identifier += llvm::isAlnum(letter) ? letter : '_';
  return identifier;
}
