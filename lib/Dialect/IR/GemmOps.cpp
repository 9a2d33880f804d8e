//===- GemmOps.cpp - A whole product --------------------------------------===//

#include "Verifiers.h"

#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Dialect/IR/EpilogueCost.h"

using namespace heddle;
using namespace mlir;

static Major getContiguousK(bool isLhs) {
  return isLhs ? Major::Row : Major::Column;
}

static LogicalResult verifyFactor(GemmOp op, Value factor, bool isLhs) {
  StringRef what = isLhs ? "lhs" : "rhs";
  auto type = cast<MemRefType>(factor.getType());
  if (llvm::is_contained(op.getOutputs(), factor))
    return op.emitOpError() << what << " is also an output";
  if (failed(verifyFactorTypes(op, op.getLhs().getType().getElementType(),
                               type.getElementType())))
    return failure();
  // Factors that may be rounded to tf32 need not be.
  return reportArrayError(op, what,
                          getElementBytes(type) == 1
                              ? checkCopyable(type, getContiguousK(isLhs))
                              : getCopyableMajor(type).takeError());
}

LogicalResult GemmOp::verify() {
  if (getRhs().empty() || getOutputs().empty())
    return emitOpError("expected at least one right-hand side and one output");
  if (failed(verifyFactor(*this, getLhs(), /*isLhs=*/true)))
    return failure();
  ArrayRef<int64_t> lhs = getLhs().getType().getShape();
  if (getShape().size() < 2 || getShape().size() > lhs.size())
    return emitOpError() << "expected outputs of rank 2 to " << lhs.size()
                         << ", found " << getOutputs().front().getType();

  int64_t n =
      cast<MemRefType>(getRhs().front().getType()).getRank() > 0
          ? cast<MemRefType>(getRhs().front().getType()).getShape().back()
          : 0;
  SmallVector<int64_t> shape(lhs.drop_back(2));
  shape.append({lhs.back(), n});
  for (Value rhs : getRhs())
    if (failed(verifyShape(*this, "rhs", cast<MemRefType>(rhs.getType()),
                           shape)) ||
        failed(verifyFactor(*this, rhs, /*isLhs=*/false)))
      return failure();
  shape.resize(getShape().size() - 2);
  shape.append({lhs.end()[-2], n});
  return verifyEpilogueArrays(*this, getInputs(), getOutputs(), shape);
}

LogicalResult GemmOp::verifyRegions() {
  SmallVector<Type> sums(getRhs().size(),
                         getSumType(getLhs().getType().getElementType()));
  return verifyEpilogueRegion(getEpilogue(), sums, getInputs(), getOutputs());
}

LogicalResult PackOp::verify() {
  MemRefType output = getOutput().getType();
  if (failed(reportArrayError(*this, "output 0",
                              checkCopyable(output, Major::Row))))
    return failure();
  return verifyEpilogueArrays(*this, getInputs(), getOutput(),
                              output.getShape());
}

LogicalResult PackOp::verifyRegions() {
  return verifyEpilogueRegion(getBody(), {}, getInputs(), getOutput());
}

Major GemmOp::getMajor(Value factor, bool isLhs) {
  return llvm::cantFail(getCopyableMajor(cast<MemRefType>(factor.getType()),
                                         getContiguousK(isLhs)));
}

GemmProblem GemmOp::getProblem() {
  ArrayRef<int64_t> lhs = getLhs().getType().getShape();
  GemmProblem problem;
  auto guess = [&](int64_t size, int64_t usual) {
    problem.dynamic |= ShapedType::isDynamic(size);
    return ShapedType::isDynamic(size) ? usual : size;
  };
  problem.rank = int64_t(lhs.size());
  problem.m = guess(lhs.end()[-2], kUsualSize);
  problem.n = guess(getShape().back(), kUsualSize);
  problem.k = guess(lhs.back(), kUsualSize);
  for (auto [dim, size] : llvm::enumerate(lhs.drop_back(2))) {
    int64_t &count =
        dim + 2 < getShape().size() ? problem.batch : problem.outerK;
    count = int64_t(std::min<uint64_t>(
        llvm::SaturatingMultiply<uint64_t>(count, guess(size, kUsualBatch)),
        std::numeric_limits<int32_t>::max()));
  }
  problem.rhsIsKContiguous = llvm::all_of(getRhs(), [&](Value rhs) {
    return getMajor(rhs, /*isLhs=*/false) == Major::Column;
  });
  problem.lhsIsKContiguous = getMajor(getLhs(), /*isLhs=*/true) == Major::Row;
  problem.factors =
      getFactors(getLhs().getType().getElementType(),
                 has(Arithmetic::Tf32) && problem.rhsIsKContiguous &&
                     problem.lhsIsKContiguous);
  problem.promotes =
      problem.factors == Factors::Fp8 && !has(Arithmetic::FastAccumulate);
  problem.products = static_cast<int64_t>(getRhs().size());
  auto getPitch = [](Value array, Major major) {
    auto type = cast<MemRefType>(array.getType());
    int64_t stride =
        type.getStridesAndOffset().first.end()[major == Major::Row ? -2 : -1];
    return ShapedType::isDynamic(stride) ? 0 : stride * getElementBytes(type);
  };
  problem.lhsPitch = getPitch(getLhs(), getMajor(getLhs(), /*isLhs=*/true));
  problem.rhsPitch =
      getPitch(getRhs().front(), getMajor(getRhs().front(), /*isLhs=*/false));
  problem.resultPitch = getPitch(getOutputs().front(), Major::Row);
  problem.dynamicStrides =
      hasDynamicStrides(getLhs()) || llvm::any_of(getRhs(), hasDynamicStrides);
  problem.epilogue = getEpilogueCost(getEpilogue(), getInputs(), getOutputs());
  return problem;
}
