//===- ExpandLaunches.cpp - Launches that match their lowered kernels -----===//
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/IR/Dialect.h"
#include "lib/Conversion/Host/RuntimeCalls.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace heddle {
#define GEN_PASS_DEF_EXPANDLAUNCHESPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

/// The fields of each memref's descriptor in its place. Pointers are still
/// indices.
static SmallVector<Value> listFields(ImplicitLocOpBuilder &b,
                                     ValueRange operands) {
  SmallVector<Value> fields;
  for (Value operand : operands) {
    if (!isa<MemRefType>(operand.getType())) {
      fields.push_back(operand);
      continue;
    }
    Value address = getAddress(b, operand, /*isForKernel=*/true);
    // A kernel cannot free, so it has no use for the allocated pointer.
    fields.append(2, address);
    llvm::append_range(fields,
                       memref::ExtractStridedMetadataOp::create(b, operand)
                           .getResults()
                           .drop_front());
  }
  return fields;
}

static void expand(gpu::LaunchFuncOp launch, LLVM::LLVMFuncOp kernel) {
  size_t count = 0;
  for (Type type : launch.getKernelOperands().getTypes()) {
    auto memref = dyn_cast<MemRefType>(type);
    count += memref ? 3 + 2 * memref.getRank() : 1;
  }
  // It has come to Heddle lowered, by a convention of its own.
  if (count != kernel.getNumArguments())
    return;
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  SmallVector<Value> fields = listFields(b, launch.getKernelOperands());
  for (auto [field, type] :
       llvm::zip_equal(fields, kernel.getArgumentTypes())) {
    if (!field.getType().isIndex())
      continue;
    bool isPointer = isa<LLVM::LLVMPointerType>(type);
    field =
        arith::IndexCastOp::create(b, isPointer ? b.getI64Type() : type, field);
    if (isPointer)
      field = LLVM::IntToPtrOp::create(b, type, field);
  }
  launch.getKernelOperandsMutable().assign(fields);
}

namespace {

struct ExpandLaunches : heddle::impl::ExpandLaunchesPassBase<ExpandLaunches> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    getOperation().walk([&](gpu::LaunchFuncOp launch) {
      auto kernel = symbols.lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(
          launch, launch.getKernel());
      if (kernel && llvm::any_of(launch.getKernelOperands().getTypes(),
                                 llvm::IsaPred<MemRefType, IndexType>))
        expand(launch, kernel);
    });
  }
};

} // namespace
