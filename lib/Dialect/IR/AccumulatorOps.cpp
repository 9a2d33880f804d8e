//===- AccumulatorOps.cpp - Multiplying and storing -----------------------===//

#include "Verifiers.h"

using namespace heddle;
using namespace mlir;

LogicalResult MmaOp::verify() {
  TileType lhs = getLhs().getType();
  TileType rhs = getRhs().getType();
  AccumulatorType result = getType();
  if (failed(
          verifyFactorTypes(*this, lhs.getElementType(), rhs.getElementType())))
    return failure();
  if (lhs.getRows() != result.getRows() || lhs.getColumns() != rhs.getRows() ||
      rhs.getColumns() != result.getColumns())
    return emitOpError() << "cannot multiply " << lhs.getRows() << "x"
                         << lhs.getColumns() << " by " << rhs.getRows() << "x"
                         << rhs.getColumns() << " into " << result.getRows()
                         << "x" << result.getColumns();

  FamilyTraits traits = result.getTraits();
  if (lhs.getElementBytes() != traits.operandBytes)
    return emitOpError() << "cannot multiply " << lhs.getElementType()
                         << " with " << traits.name;
  int64_t depth = traits.depthStep;
  if (lhs.getColumns() % depth != 0)
    return emitOpError() << "expected K to be a multiple of " << depth
                         << ", found " << lhs.getColumns();
  if (result.getFamily() != MmaFamily::Wgmma)
    return success();
  // One instruction reads its K from a single panel.
  if ((lhs.getMajor() == Major::Row && lhs.getSwizzle() < kWgmmaDepthBytes) ||
      (rhs.getMajor() == Major::Column && rhs.getSwizzle() < kWgmmaDepthBytes))
    return emitOpError() << "expected a swizzle of at least "
                         << kWgmmaDepthBytes << " where K is contiguous";
  int64_t partBytes = result.getPartColumns() * rhs.getElementBytes();
  if (rhs.getMajor() == Major::Row && partBytes % rhs.getSwizzle() != 0)
    return emitOpError() << "expected the swizzle of the rhs to divide each "
                         << "warpgroup's " << partBytes << " bytes, found "
                         << rhs.getSwizzle();
  return success();
}

LogicalResult StoreOp::verify() {
  if (getAccumulators().empty() || getOutputs().empty())
    return emitOpError("expected at least one accumulator and one output");
  if (!llvm::all_equal(getAccumulators().getTypes()))
    return emitOpError("expected accumulators of one type");
  for (Value accumulator : getAccumulators())
    if (auto mma = accumulator.getDefiningOp<MmaOp>();
        mma && mma.getType().getFamily() == MmaFamily::Wgmma)
      return emitOpError("reads an accumulator that is still in flight; pass "
                         "it through 'heddle.mma_wait'");

  auto output = cast<MemRefType>(getOutputs().front().getType());
  if (output.getRank() < 2)
    return emitOpError() << "expected outputs of rank 2 or more, found "
                         << output;
  if (int64_t(getIndices().size()) != output.getRank())
    return emitOpError() << "expected " << output.getRank()
                         << " indices, found " << getIndices().size();
  if (llvm::is_contained(output.getShape(), 0))
    return emitOpError("output 0 is empty");
  return verifyEpilogueArrays(*this, getInputs(), getOutputs(),
                              output.getShape());
}

LogicalResult StoreOp::verifyRegions() {
  return verifyEpilogueRegion(getEpilogue(), getAccumulators().size(),
                              getInputs(), getOutputs());
}
