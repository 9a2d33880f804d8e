//===- KeepCalls.cpp - Calls whose results are dropped --------------------===//
#include "heddle/Conversion/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace heddle {
#define GEN_PASS_DEF_KEEPCALLSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

namespace {
struct KeepCalls : heddle::impl::KeepCallsPassBase<KeepCalls> {
  void runOnOperation() override {
    getOperation()->walk([](func::CallOp call) {
      if (call.getNumResults() > 0 && call->use_empty())
        call.setNoInline(true);
    });
  }
};
} // namespace
