//===- SeparateYields.cpp - A buffer for each tensor of a loop ------------===//

#include "heddle/Conversion/Passes.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace heddle {
#define GEN_PASS_DEF_SEPARATEYIELDSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;
using bufferization::AnalysisState;

/// `tensor`, and all tensors that it may be a view or a choice of. A write ends
/// the search, as it is done in place only if nothing else reads the old value.
static SetVector<Value> findOrigins(Value tensor, Block *body,
                                    const AnalysisState &state) {
  SetVector<Value> origins;
  origins.insert(tensor);
  for (size_t next = 0; next < origins.size(); ++next) {
    Value value = origins[next];
    Operation *op = value.getDefiningOp();
    if (!op || !body->findAncestorOpInBlock(*op) ||
        !state.getOptions().dynCastBufferizableOp(op))
      continue;
    for (const auto &alias : state.getAliasingOpOperands(value))
      if (!state.bufferizesToMemoryWrite(*alias.opOperand))
        origins.insert(alias.opOperand->get());
  }
  return origins;
}

static void separate(Operation *terminator, const AnalysisState &state) {
  DenseSet<Value> yielded;
  for (OpOperand &operand : terminator->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    if (!type)
      continue;
    SetVector<Value> origins =
        findOrigins(operand.get(), terminator->getBlock(), state);
    if (llvm::none_of(origins,
                      [&](Value origin) { return yielded.contains(origin); })) {
      yielded.insert_range(origins);
      continue;
    }
    OpBuilder b(terminator);
    operand.set(bufferization::AllocTensorOp::create(
        b, terminator->getLoc(), type, ValueRange(), operand.get()));
  }
}

namespace {

struct SeparateYields : heddle::impl::SeparateYieldsPassBase<SeparateYields> {
  void runOnOperation() override {
    bufferization::BufferizationOptions options;
    AnalysisState state(options);
    getOperation()->walk([&](Operation *op) {
      if (isa<scf::YieldOp, scf::ConditionOp>(op) &&
          isa<scf::ForOp, scf::WhileOp>(op->getParentOp()))
        separate(op, state);
    });
  }
};

} // namespace
