//===- MatchGemm.cpp - The pass that takes GEMMs --------------------------===//

#include "Rewrite.h"
#include "heddle/Conversion/Buffers.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/Utils/Options.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace heddle {
#define GEN_PASS_DEF_MATCHGEMMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

static bool overwritesFactor(linalg::LinalgOp op) {
  return op.hasPureBufferSemantics() &&
         llvm::any_of(op.getDpsInputs(), [&](Value factor) {
           return isa<MemRefType>(factor.getType()) &&
                  getOverlap(factor, op.getDpsInits().front()) == Overlap::Yes;
         });
}

namespace {

struct MatchGemm : heddle::impl::MatchGemmPassBase<MatchGemm> {
  using Base::Base;

  /// Whether `op` runs on the host, in a function of this very module.
  bool isHostCode(Operation *op) {
    return !op->getParentOfType<gpu::LaunchOp>() &&
           !op->getParentOfType<linalg::LinalgOp>() &&
           SymbolTable::getNearestSymbolTable(op) == getOperation();
  }

  void decline(Operation *op, const Twine &reason) {
    (requireGemm ? emitError(op->getLoc()) : emitRemark(op->getLoc()))
        << "'" << op->getName() << "' is not taken: " << reason;
    if (requireGemm)
      signalPassFailure();
  }

  void runOnOperation() override {
    const Chip *target = getChipOrReport(getOperation(), chip);
    if (!target)
      return signalPassFailure();
    MatchOptions options{*target, Arithmetic::Plain};
    options.arithmetic =
        bitEnumSet(options.arithmetic, Arithmetic::Tf32, allowTf32);
    options.arithmetic = bitEnumSet(
        options.arithmetic, Arithmetic::FastAccumulate, fp8FastAccumulate);

    SmallVector<Operation *> contractions;
    bool sound = true;
    getOperation().walk([&](linalg::LinalgOp op) {
      if (!looksLikeContraction(op))
        return;
      if (!isHostCode(op))
        return decline(op, "it is inside a kernel or a nested module");
      if (!overwritesFactor(op))
        return contractions.push_back(op);
      emitError(op.getLoc(),
                "the output overlaps a factor, which would be overwritten "
                "while it is still being read; write to another buffer");
      sound = false;
    });
    if (!sound)
      signalPassFailure();

    GemmRewriter rewriter;
    DenseSet<Operation *> taken;
    for (Operation *op : contractions) {
      if (taken.contains(op))
        continue;
      // The scalar code needs a region around it, but no place in the module.
      OwningOpRef<ModuleOp> scratch = ModuleOp::create(op->getLoc());
      llvm::Expected<Fusion> fusion =
          Fusion::match(op, options, *scratch->getBody());
      if (!fusion) {
        decline(op, toString(fusion.takeError()));
        continue;
      }
      taken.insert_range(fusion->members);
      rewriter.rewrite(*fusion);
    }
    rewriter.finish();
  }
};

} // namespace
