//===- OrderProgram.cpp - A program's work in one stream ------------------===//
#include "DeviceMemory.h"

#include "heddle/Conversion/Passes.h"
#include "lib/Conversion/HostOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

namespace heddle {
#define GEN_PASS_DEF_ORDERPROGRAMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

/// With libHeddleRuntime, every token stands for the thread's one stream.
static Value getToken(ImplicitLocOpBuilder &b) {
  return gpu::WaitOp::create(b, b.getType<gpu::AsyncTokenType>(), ValueRange())
      .getAsyncToken();
}

static void wait(ImplicitLocOpBuilder &b) {
  gpu::WaitOp::create(b, Type(), getToken(b));
}

/// Upstream lowers these ops only in their asynchronous form.
static Operation *makeAsynchronous(gpu::AsyncOpInterface op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  op.addAsyncDependency(getToken(b));
  SmallVector<Type> types(op->getResultTypes());
  types.push_back(b.getType<gpu::AsyncTokenType>());
  Operation *twin = clone(b, op, types, op->getOperands());
  op->replaceAllUsesWith(twin->getResults().drop_back());
  op->erase();
  return twin;
}

static bool sharesMemory(Operation *op) {
  auto allocation = dyn_cast<gpu::AllocOp>(op);
  return allocation ? allocation.getHostShared() : isa<gpu::HostRegisterOp>(op);
}

namespace {

struct OrderProgram : heddle::impl::OrderProgramPassBase<OrderProgram> {
  void order(Operation *op, RuntimeCalls &runtime, bool hostSeesKernels) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    auto call = dyn_cast<func::CallOp>(op);
    auto callee =
        call ? runtime.getSymbols().lookup<func::FuncOp>(call.getCallee())
             : nullptr;
    if ((callee && callee.isExternal()) ||
        (isa<func::ReturnOp>(op) &&
         op->getParentOfType<func::FuncOp>().isPublic()))
      wait(b);
    if (isa<cf::AssertOp>(op) && replaceWithCall(runtime, op))
      return op->erase();

    auto async = dyn_cast<gpu::AsyncOpInterface>(op);
    if (!async || async.getAsyncToken() || sharesMemory(op))
      return;
    bool hostWaits = hostSeesKernels || isa<gpu::MemcpyOp>(op);
    if (isa<gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp, gpu::MemsetOp>(op))
      op = makeAsynchronous(async);
    b.setInsertionPointAfter(op);
    if (hostWaits)
      wait(b);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<Operation *> ops;
    walkHostOps(module, [&](Operation *op) {
      ops.push_back(op);
      return WalkResult::advance();
    });
    if (llvm::none_of(ops, llvm::IsaPred<gpu::AsyncOpInterface>))
      return;
    RuntimeCalls runtime(module);
    bool hostSeesKernels = llvm::any_of(ops, sharesMemory);
    for (Operation *op : ops)
      order(op, runtime, hostSeesKernels);
    llvm::for_each(module.getOps<func::FuncOp>(), guardDivisions);
  }
};

} // namespace
