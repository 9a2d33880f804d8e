//===- GemmOps.cpp - A whole product --------------------------------------===//

#include "Verifiers.h"

#include "heddle/Dialect/IR/ArrayLayout.h"

using namespace heddle;
using namespace mlir;

static LogicalResult verifyFactor(GemmOp op, StringRef what, Value factor) {
  auto type = cast<MemRefType>(factor.getType());
  if (type.getRank() != 2)
    return op.emitOpError()
           << "expected " << what << " to be a matrix, found " << type;
  if (llvm::is_contained(op.getOutputs(), factor))
    return op.emitOpError() << what << " is also an output";
  return reportArrayError(op, what, getCopyableMajor(type).takeError());
}

LogicalResult GemmOp::verify() {
  if (getRhs().empty() || getOutputs().empty())
    return emitOpError("expected at least one right-hand side and one output");
  if (failed(verifyFactor(*this, "lhs", getLhs())))
    return failure();

  MemRefType lhs = getLhs().getType();
  auto first = cast<MemRefType>(getRhs().front().getType());
  for (Value factor : getRhs()) {
    auto rhs = cast<MemRefType>(factor.getType());
    if (failed(verifyFactor(*this, "rhs", factor)) ||
        failed(verifyFactorTypes(*this, lhs.getElementType(),
                                 rhs.getElementType())))
      return failure();
    if (rhs.getDimSize(0) != lhs.getDimSize(1) ||
        rhs.getDimSize(1) != first.getDimSize(1))
      return emitOpError() << "expected a rhs of " << lhs.getDimSize(1) << " x "
                           << first.getDimSize(1) << ", found " << rhs;
  }
  return verifyEpilogueArrays(*this, getInputs(), getOutputs(),
                              {lhs.getDimSize(0), first.getDimSize(1)});
}

LogicalResult GemmOp::verifyRegions() {
  return verifyEpilogueRegion(getEpilogue(), getRhs().size(), getInputs(),
                              getOutputs());
}

GemmProblem GemmOp::getProblem() {
  MemRefType lhs = getLhs().getType();
  GemmProblem problem;
  problem.m = lhs.getDimSize(0);
  problem.n = cast<MemRefType>(getRhs().front().getType()).getDimSize(1);
  problem.k = lhs.getDimSize(1);
  problem.operandBytes = getElementBytes(lhs);
  problem.rhsIsKContiguous = llvm::all_of(getRhs().getTypes(), [](Type type) {
    return llvm::cantFail(getCopyableMajor(cast<MemRefType>(type))) ==
           Major::Column;
  });
  problem.products = static_cast<int64_t>(getRhs().size());
  for (Type type : getInputs().getTypes())
    if (isa<MemRefType>(type))
      problem.inputBytes.push_back(getElementBytes(type));
  for (Type type : getOutputs().getTypes())
    problem.outputBytes.push_back(getElementBytes(type));
  return problem;
}
