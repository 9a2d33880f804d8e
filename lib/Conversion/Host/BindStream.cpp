//===- BindStream.cpp - Launches on the caller's stream -------------------===//

#include "RuntimeCalls.h"

#include "heddle/Conversion/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace heddle {
#define GEN_PASS_DEF_BINDSTREAMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

namespace {
struct BindStream : heddle::impl::BindStreamPassBase<BindStream> {
  void runOnOperation() override {
    RuntimeCalls runtime(getOperation());
    getOperation().walk([&](gpu::LaunchFuncOp launch) {
      if (launch.getAsyncObject())
        return;
      ImplicitLocOpBuilder b(launch.getLoc(), launch);
      launch.getAsyncObjectMutable().assign(runtime.getStream(b));
    });
  }
};
} // namespace
