//===- MatchGemm.cpp - Building heddle.gemm -------------------------------===//

#include "Match.h"

#include "heddle/Conversion/Buffers.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/IR/Ops.h"
#include "heddle/Dialect/Utils/Options.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace heddle {
#define GEN_PASS_DEF_MATCHGEMMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

namespace {

class GemmRewriter {
public:
  void rewrite(GemmMatch &match);

  /// Frees the results that only other GEMMs read. The rest now belong to
  /// whoever receives their tensor.
  void freeIntermediates();

private:
  Value getInput(ImplicitLocOpBuilder &b, MatrixView matrix);
  Value getOutput(ImplicitLocOpBuilder &b, MatrixView matrix);

  SmallVector<bufferization::ToTensorOp> results;
  int64_t reads = 0;
};

} // namespace

static Value orient(ImplicitLocOpBuilder &b, Value buffer, bool transposed) {
  if (!transposed)
    return buffer;
  AffineMap swap =
      AffineMap::getPermutationMap(ArrayRef<unsigned>{1, 0}, b.getContext());
  return memref::TransposeOp::create(b, buffer, AffineMapAttr::get(swap));
}

Value GemmRewriter::getInput(ImplicitLocOpBuilder &b, MatrixView matrix) {
  if (!isa<ShapedType>(matrix.value.getType()))
    return matrix.value;
  if (Value buffer = findBuffer(matrix.value))
    return orient(b, buffer, matrix.transposed);
  auto read = bufferization::ToBufferOp::create(
      b, getBufferType(matrix.value), matrix.value, /*read_only=*/true);
  // This op tells bufferization when the tensor is read. If CSE merged it with
  // an earlier one, a write in between would happen in place.
  read->setAttr("read", b.getI64IntegerAttr(reads++));
  return orient(b, read, matrix.transposed);
}

Value GemmRewriter::getOutput(ImplicitLocOpBuilder &b, MatrixView matrix) {
  Value buffer = findBuffer(matrix.value);
  if (!buffer)
    buffer = gpu::AllocOp::create(b, getBufferType(matrix.value),
                                  /*asyncToken=*/Type(), ValueRange(),
                                  ValueRange(), ValueRange())
                 .getMemref();
  return orient(b, buffer, matrix.transposed);
}

static void buildEpilogue(ImplicitLocOpBuilder &b, GemmOp gemm) {
  OpBuilder::InsertionGuard guard(b);
  Block *body = b.createBlock(&gemm.getEpilogue());
  Value sum = body->addArgument(b.getF32Type(), b.getLoc());
  if (!gemm.getInputs().empty())
    sum = arith::AddFOp::create(b, sum,
                                body->addArgument(b.getF32Type(), b.getLoc()));
  SmallVector<Value> elements;
  for (Value output : gemm.getOutputs()) {
    Type type = getElementTypeOrSelf(output);
    elements.push_back(type.isF32() ? sum
                                    : arith::TruncFOp::create(b, type, sum));
  }
  YieldOp::create(b, elements);
}

static FloatAttr getSplatValue(Value value) {
  SplatElementsAttr splat;
  if (!value || !matchPattern(value, m_Constant(&splat)))
    return {};
  return splat.getSplatValue<FloatAttr>();
}

static bool holdsMatmul(Operation *op) {
  return op->walk([](linalg::MatmulOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Erases `op`, and then whatever only existed to feed it.
static void eraseWithDeadOperands(Operation *op) {
  SetVector<Operation *> worklist;
  worklist.insert(op);
  while (!worklist.empty()) {
    Operation *next = worklist.pop_back_val();
    // Unused matmuls are still on the pass's list.
    if (next != op && (!isOpTriviallyDead(next) || holdsMatmul(next) ||
                       isa<bufferization::ToTensorOp>(next)))
      continue;
    for (Value operand : next->getOperands())
      if (Operation *source = operand.getDefiningOp())
        worklist.insert(source);
    next->erase();
  }
}

static void eraseMatchedOps(GemmMatch &match) {
  if (match.matmul.hasPureTensorSemantics()) {
    if (match.truncation)
      eraseWithDeadOperands(match.truncation);
    return eraseWithDeadOperands(match.matmul);
  }
  if (!match.wideResult)
    for (Operation *user : llvm::make_early_inc_range(
             match.matmul.getDpsInits().front().getUsers()))
      if (isa<memref::DeallocOp>(user))
        user->erase();
  for (Operation *op : {match.truncation, match.fill.getOperation(),
                        match.matmul.getOperation()})
    if (op)
      eraseWithDeadOperands(op);
}

void GemmRewriter::rewrite(GemmMatch &match) {
  linalg::MatmulOp matmul = match.matmul;
  bool onTensors = matmul.hasPureTensorSemantics();
  ImplicitLocOpBuilder b(matmul.getLoc(), match.truncation && !onTensors
                                              ? match.truncation
                                              : matmul.getOperation());
  Value lhs = getInput(b, match.lhs);
  Value rhs = getInput(b, match.rhs);
  SmallVector<Value> inputs;
  if (FloatAttr splat = getSplatValue(match.initial))
    inputs.push_back(arith::ConstantOp::create(b, splat));
  else if (match.initial)
    inputs.push_back(getInput(b, {match.initial, match.resultTransposed}));
  SmallVector<Value> replaced;
  SmallVector<Value> outputs;
  for (Value result : {match.wideResult, match.narrowResult})
    if (result) {
      replaced.push_back(result);
      outputs.push_back(getOutput(b, {result, match.resultTransposed}));
    }

  buildEpilogue(b, GemmOp::create(b, lhs, rhs, inputs, outputs,
                                  matmul->getAttrOfType<ScheduleAttr>(
                                      HeddleDialect::kScheduleAttrName)));
  if (onTensors)
    for (auto [tensor, output] : llvm::zip_equal(replaced, outputs)) {
      results.push_back(bufferization::ToTensorOp::create(
          b, tensor.getType(), getRootBuffer(output), /*restrict=*/true,
          /*writable=*/false));
      tensor.replaceAllUsesWith(results.back());
    }
  eraseMatchedOps(match);
}

void GemmRewriter::freeIntermediates() {
  for (bufferization::ToTensorOp result : results) {
    if (!result->use_empty())
      continue;
    Value buffer = result.getBuffer();
    Block *block = result->getBlock();
    result.erase();

    Operation *last = buffer.getDefiningOp();
    SmallVector<Operation *> users(buffer.getUsers());
    while (last && !users.empty()) {
      Operation *user = users.pop_back_val();
      llvm::append_range(users, user->getUsers());
      // With a user in another block, the end of its life is not known.
      user = block->findAncestorOpInBlock(*user);
      if (!user || last->isBeforeInBlock(user))
        last = user;
    }
    if (!last)
      continue;
    OpBuilder b(block, std::next(last->getIterator()));
    gpu::DeallocOp::create(b, buffer.getLoc(), /*asyncToken=*/Type(),
                           ValueRange(), buffer);
  }
}

static bool overwritesFactor(linalg::MatmulOp matmul) {
  return matmul.hasPureBufferSemantics() &&
         llvm::any_of(matmul.getInputs(), [&](Value factor) {
           return getOverlap(factor, matmul.getDpsInits().front()) ==
                  Overlap::Yes;
         });
}

namespace {
struct MatchGemm : heddle::impl::MatchGemmPassBase<MatchGemm> {
  using Base::Base;

  /// Whether `op` runs on the host, in a function of this very module.
  bool isHostCode(Operation *op) {
    return !op->getParentOfType<gpu::LaunchOp>() &&
           SymbolTable::getNearestSymbolTable(op) == getOperation();
  }

  void runOnOperation() override {
    const Chip *target = getChipOrReport(getOperation(), chip);
    if (!target)
      return signalPassFailure();
    auto decline = [](Operation *op, const Twine &reason) {
      emitRemark(op->getLoc())
          << "'" << op->getName() << "' is not taken: " << reason;
    };

    SmallVector<linalg::MatmulOp> matmuls;
    getOperation().walk([&](linalg::LinalgOp op) {
      auto matmul = dyn_cast<linalg::MatmulOp>(*op);
      if (matmul && isHostCode(op))
        matmuls.push_back(matmul);
      else if (matmul)
        decline(op, "it is inside a kernel or a nested module");
      else if (linalg::isaContractionOpInterface(op) ||
               isa<linalg::QuantizedMatmulOp, linalg::QuantizedBatchMatmulOp>(
                   op))
        decline(op, "only 'linalg.matmul' is");
    });

    GemmRewriter rewriter;
    for (linalg::MatmulOp matmul : matmuls) {
      if (overwritesFactor(matmul)) {
        emitError(matmul.getLoc(),
                  "the output overlaps a factor, which would be overwritten "
                  "while it is still being read; write to another buffer");
        signalPassFailure();
      } else if (llvm::Expected<GemmMatch> match = matchGemm(matmul, *target)) {
        rewriter.rewrite(*match);
      } else {
        decline(matmul, toString(match.takeError()));
      }
    }
    rewriter.freeIntermediates();
  }
};
} // namespace
