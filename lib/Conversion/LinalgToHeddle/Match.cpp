//===- Match.cpp - Recognizing a GEMM -------------------------------------===//

#include "Match.h"

#include "heddle/Conversion/Buffers.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Resources/Error.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace heddle;
using namespace mlir;

Value heddle::findBuffer(Value value) {
  // Bufferization may reuse a writable buffer after the last read that it sees,
  // and it sees only reads of the tensor.
  auto boundary = value.getDefiningOp<bufferization::ToTensorOp>();
  if (boundary && !boundary.getWritable())
    value = boundary.getBuffer();
  return isa<MemRefType>(value.getType()) ? value : Value();
}

MemRefType heddle::getBufferType(Value value) {
  if (Value buffer = findBuffer(value))
    return cast<MemRefType>(buffer.getType());
  if (auto boundary = value.getDefiningOp<bufferization::ToTensorOp>())
    if (auto type = dyn_cast<MemRefType>(boundary.getBuffer().getType()))
      return type;
  auto tensor = cast<RankedTensorType>(value.getType());
  return MemRefType::get(tensor.getShape(), tensor.getElementType());
}

/// Turns what `error` says about the array `value` into a whole sentence.
static llvm::Error describe(StringRef name, Value value, llvm::Error error) {
  if (error)
    return makeError("{0} ({1}) {2}", name, value.getType(),
                     toString(std::move(error)));
  Value buffer = findBuffer(value);
  if (buffer && !hasAlignedBase(buffer))
    return makeError("{0} is a view that may not start on a multiple of {1} "
                     "bytes",
                     name, kCopyGranule);
  return llvm::Error::success();
}

static llvm::Error checkTypes(linalg::MatmulOp matmul, const Chip &chip) {
  for (Type type : matmul->getOperandTypes()) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!isa<MemRefType>(type) && (!tensor || tensor.getEncoding()))
      return makeError("{0} is not a plain tensor or a memref", type);
  }
  if (!matmul.hasPureTensorSemantics() && !matmul.hasPureBufferSemantics())
    return makeError("it mixes tensors and memrefs");
  Type a = getElementTypeOrSelf(matmul->getOperand(0));
  Type b = getElementTypeOrSelf(matmul->getOperand(1));
  Type c = getElementTypeOrSelf(matmul->getOperand(2));
  if (a != b || !(a.isF16() || a.isBF16() || a.isF32()))
    return makeError(
        "the factors are {0} and {1}, not both f16, both bf16 or both f32", a,
        b);
  if (!getBestFamily(chip, getElementBytes(a)))
    return makeError("Heddle has no instruction for {0} on {1}", a, chip.name);
  if (!c.isF32())
    return makeError("it accumulates in {0}, not in f32", c);
  return llvm::Error::success();
}

/// Whether `op` may read or write any of `buffers`.
static bool mayTouch(Operation *op, ValueRange buffers) {
  auto effects = getEffectsRecursively(op);
  return !effects || llvm::any_of(*effects, [&](auto &effect) {
    if (isa<MemoryEffects::Allocate>(effect.getEffect()))
      return false;
    return !effect.getValue() || llvm::any_of(buffers, [&](Value buffer) {
      return getOverlap(effect.getValue(), buffer) != Overlap::No;
    });
  });
}

static void matchInitialValue(GemmMatch &match) {
  Value init = match.matmul.getDpsInits().front();
  match.initial = init;
  if (isa<TensorType>(init.getType())) {
    match.fill = init.getDefiningOp<linalg::FillOp>();
    // The contents of an empty tensor are unspecified, so zero will do.
    if (init.getDefiningOp<tensor::EmptyOp>())
      match.initial = nullptr;
    if (auto splat = init.getDefiningOp<tensor::SplatOp>())
      match.initial = splat.getInput();
  } else {
    Operation *writer = match.matmul->getPrevNode();
    while (writer && !mayTouch(writer, init))
      writer = writer->getPrevNode();
    auto fill = dyn_cast_if_present<linalg::FillOp>(writer);
    if (fill && fill.output() == init)
      match.fill = fill;
  }
  if (match.fill && !match.fill.value().getType().isF32())
    match.fill = nullptr;
  if (match.fill)
    match.initial = match.fill.value();
  if (match.initial && matchPattern(match.initial, m_AnyZeroFloat()))
    match.initial = nullptr;
}

static bool narrowsToNearest(Operation *op, Value source) {
  auto truncf = dyn_cast_if_present<arith::TruncFOp>(op);
  if (!truncf || truncf.getIn() != source)
    return false;
  Type result = getElementTypeOrSelf(truncf.getType());
  constexpr auto nearest = arith::RoundingMode::to_nearest_even;
  return (result.isF16() || result.isBF16()) &&
         truncf.getRoundingmode().value_or(nearest) == nearest;
}

/// The array that `op` writes, if all it does is to narrow `source`.
static Value getNarrowedResult(Operation *op, Value source) {
  if (narrowsToNearest(op, source))
    return op->getResult(0);
  auto map = dyn_cast<linalg::LinalgOp>(op);
  if (!map || map.getNumDpsInputs() != 1 || map.getNumDpsInits() != 1 ||
      map.getDpsInputs().front() != source || map.getNumReductionLoops() != 0 ||
      !llvm::all_equal(map.getIndexingMapsArray()) ||
      !map.getIndexingMapsArray().front().isPermutation())
    return {};
  Block *body = map.getBlock();
  if (body->getOperations().size() != 2 ||
      !narrowsToNearest(body->getTerminator()->getOperand(0).getDefiningOp(),
                        body->getArgument(0)))
    return {};
  Value init = map.getDpsInits().front();
  if (isa<TensorType>(init.getType()) != isa<TensorType>(source.getType()))
    return {};
  return op->getNumResults() ? op->getResult(0) : init;
}

static void matchTensorTruncation(GemmMatch &match) {
  Value sums = match.wideResult;
  for (Operation *user : sums.getUsers())
    if (Value narrow = getNarrowedResult(user, sums)) {
      match.truncation = user;
      match.narrowResult = narrow;
      if (sums.hasOneUse())
        match.wideResult = nullptr;
      return;
    }
}

/// The product is then computed where the truncation stands, so nothing in
/// between may touch the matmul's operands.
static void matchBufferTruncation(GemmMatch &match) {
  Value sums = match.wideResult;
  ValueRange operands = match.matmul->getOperands();
  Operation *reader = match.matmul->getNextNode();
  while (reader && !mayTouch(reader, operands))
    reader = reader->getNextNode();
  Value narrow = reader ? getNarrowedResult(reader, sums) : Value();
  if (!narrow || llvm::any_of(operands, [&](Value operand) {
        return getOverlap(operand, narrow) != Overlap::No;
      }))
    return;
  match.truncation = reader;
  match.narrowResult = narrow;
  if (isAllocation(sums) && match.fill &&
      llvm::all_of(sums.getUsers(), [&](Operation *user) {
        return user == match.fill || user == match.matmul || user == reader ||
               isa<memref::DeallocOp>(user);
      }))
    match.wideResult = nullptr;
}

/// Finds the order in which the results are stored best.
static llvm::Error matchResultOrder(GemmMatch &match) {
  for (Value result : {match.wideResult, match.narrowResult}) {
    if (!result)
      continue;
    MemRefType type = getBufferType(result);
    if (llvm::Error error = describe("the result", result, checkWritable(type)))
      return error;
    match.resultTransposed = getNearestMajor(type) == Major::Column;
  }
  return llvm::Error::success();
}

/// Orders and orients the factors by the loops that the result's rows and
/// columns follow.
static llvm::Error matchFactors(GemmMatch &match) {
  SmallVector<AffineMap> maps = match.matmul.getIndexingMapsArray();
  AffineExpr k = getAffineDimExpr(2, match.matmul.getContext());
  auto find = [&](AffineExpr row, AffineExpr column) -> MatrixView {
    for (unsigned i : {0, 1}) {
      if (llvm::equal(maps[i].getResults(), ArrayRef{row, column}))
        return {match.matmul->getOperand(i), false};
      if (llvm::equal(maps[i].getResults(), ArrayRef{column, row}))
        return {match.matmul->getOperand(i), true};
    }
    return {};
  };
  if (maps[2].isProjectedPermutation() && maps[2].getNumResults() == 2) {
    match.lhs = find(maps[2].getResult(match.resultTransposed), k);
    match.rhs = find(k, maps[2].getResult(!match.resultTransposed));
  }
  if (!match.lhs.value || !match.rhs.value)
    return makeError("its indexing maps broadcast an operand");
  for (auto [name, factor] :
       llvm::zip_equal(ArrayRef<StringRef>{"A", "B"}, match.matmul.getInputs()))
    if (llvm::Error error = describe(
            name, factor, getCopyableMajor(getBufferType(factor)).takeError()))
      return error;
  return llvm::Error::success();
}

llvm::Expected<GemmMatch> heddle::matchGemm(linalg::MatmulOp matmul,
                                            const Chip &chip) {
  if (llvm::Error error = checkTypes(matmul, chip))
    return error;
  for (auto [name, operand] : llvm::zip_equal(
           ArrayRef<StringRef>{"A", "B", "C"}, matmul->getOperands()))
    if (llvm::Error error =
            describe(name, operand, checkAddressable(getBufferType(operand))))
      return error;

  GemmMatch match;
  match.matmul = matmul;
  matchInitialValue(match);
  if (matmul.hasPureTensorSemantics()) {
    match.wideResult = matmul->getResult(0);
    matchTensorTruncation(match);
  } else {
    match.wideResult = matmul.getDpsInits().front();
    matchBufferTruncation(match);
  }
  if (llvm::Error error = matchResultOrder(match))
    return error;
  if (llvm::Error error = matchFactors(match))
    return error;
  return match;
}
