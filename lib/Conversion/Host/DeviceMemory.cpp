//===- DeviceMemory.cpp - Host code over device memory --------------------===//

#include "DeviceMemory.h"

#include "heddle/Conversion/Buffers.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Dialect/IR/Ops.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace heddle;
using namespace mlir;

Value heddle::buildMemRef(ImplicitLocOpBuilder &b, MemRefType type,
                          Value base) {
  LLVMTypeConverter types(b.getContext());
  auto descriptor =
      MemRefDescriptor::poison(b, b.getLoc(), types.convertType(type));
  if (base.getType() != descriptor.getElementPtrType())
    base =
        LLVM::AddrSpaceCastOp::create(b, descriptor.getElementPtrType(), base);
  descriptor.setAllocatedPtr(b, b.getLoc(), base);
  descriptor.setAlignedPtr(b, b.getLoc(), base);
  // Only an empty array has unknown strides here, and they do not matter.
  auto known = [](int64_t n) { return ShapedType::isDynamic(n) ? 0 : n; };
  auto [strides, offset] = type.getStridesAndOffset();
  descriptor.setConstantOffset(b, b.getLoc(), known(offset));
  for (auto [dim, stride] : llvm::enumerate(strides)) {
    descriptor.setConstantSize(b, b.getLoc(), dim, type.getDimSize(dim));
    descriptor.setConstantStride(b, b.getLoc(), dim, known(stride));
  }
  return UnrealizedConversionCastOp::create(b, type, Value(descriptor))
      .getResult(0);
}

void heddle::appendResultArguments(func::FuncOp function) {
  unsigned first = function.getNumArguments();
  for (Type type : function.getResultTypes())
    function.getBody().addArgument(type, function.getLoc());
  function.removeResAttrsAttr();
  function.removeArgAttrsAttr();
  function.setType(FunctionType::get(
      function.getContext(), function.getBody().getArgumentTypes(), {}));

  bool straight = function.getBody().hasOneBlock();
  function.walk([&](func::ReturnOp exit) {
    ImplicitLocOpBuilder b(exit.getLoc(), exit);
    for (OpOperand &result : exit->getOpOperands()) {
      Value value = result.get();
      Value target = function.getArgument(first + result.getOperandNumber());
      if (straight && isAllocation(value)) {
        value.replaceAllUsesWith(target);
        value.getDefiningOp()->erase();
      } else {
        memref::CopyOp::create(b, value, target);
      }
    }
    exit.getOperandsMutable().clear();
  });
}

static bool isContiguous(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  return type && !llvm::errorToBool(checkAddressable(type)) &&
         (type.getNumElements() == 0 ||
          type.areTrailingDimsContiguous(type.getRank()));
}

static int64_t getSpan(Value memref) {
  MemoryRegion region = getMemoryRegion(cast<MemRefType>(memref.getType()));
  return region.lines ? region.end() : 0;
}

/// Whether `op` only passes arrays on, or hands them to the GPU.
static bool leavesArraysAlone(Operation *op) {
  if (isa<GemmOp, LaunchOp, gpu::LaunchFuncOp, func::CallOp,
          RegionBranchOpInterface>(op))
    return true;
  auto isArray = llvm::IsaPred<BaseMemRefType, TensorType>;
  if (llvm::none_of(op->getOperandTypes(), isArray) &&
      llvm::none_of(op->getResultTypes(), isArray))
    return true;
  return isMemoryEffectFree(op) && !isa<memref::GetGlobalOp>(op);
}

/// Builds what replaces `op`, if it is one that the runtime can do.
static bool replaceWithCall(RuntimeCalls &runtime, Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  return TypeSwitch<Operation *, bool>(op)
      .Case<memref::AllocOp, gpu::AllocOp>([&](auto allocation) {
        Value memref = allocation.getMemref();
        if (op->getNumResults() != 1 || !isContiguous(memref))
          return false;
        Value base =
            runtime.call(b, "heddleAllocate", getI64(b, getSpan(memref)),
                         LLVM::LLVMPointerType::get(b.getContext()));
        memref.replaceAllUsesWith(buildMemRef(b, allocation.getType(), base));
        return true;
      })
      .Case<memref::DeallocOp, gpu::DeallocOp>([&](auto release) {
        if (op->getNumResults() != 0 || !isContiguous(release.getMemref()))
          return false;
        runtime.call(b, "heddleFree", getFirstElement(b, release.getMemref()));
        return true;
      })
      .Case([&](memref::CopyOp copy) {
        if (!isContiguous(copy.getSource()) || !isContiguous(copy.getTarget()))
          return false;
        auto type = cast<MemRefType>(copy.getSource().getType());
        runtime.call(
            b, "heddleCopy",
            {getFirstElement(b, copy.getTarget()),
             getFirstElement(b, copy.getSource()),
             getI64(b, type.getNumElements() * getElementBytes(type))});
        return true;
      })
      .Case([&](cf::AssertOp assertion) {
        runtime.call(
            b, "heddleAssert",
            {arith::ExtUIOp::create(b, b.getI64Type(), assertion.getArg()),
             runtime.getString(b, assertion.getMsg())});
        return true;
      })
      .Default(false);
}

LogicalResult heddle::lowerDeviceMemory(RuntimeCalls &runtime,
                                        func::FuncOp function) {
  WalkResult result = function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (replaceWithCall(runtime, op)) {
      op->erase();
      return WalkResult::skip();
    }
    if (auto async = dyn_cast<gpu::AsyncOpInterface>(op);
        async && (async.getAsyncToken() || isa<gpu::WaitOp>(op))) {
      emitError(op->getLoc()) << "'" << op->getName()
                              << "' cannot be in a library, which runs "
                                 "everything in order on the caller's stream";
      return WalkResult::interrupt();
    }
    if (!leavesArraysAlone(op)) {
      emitError(op->getLoc())
          << "'" << op->getName() << "' is not part of a GEMM that Heddle "
          << "takes, and a library cannot run it on device memory";
      return WalkResult::interrupt();
    }
    return isa<LaunchOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
