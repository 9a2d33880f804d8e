//===- ComputeOps.cpp - Computing on accumulators -------------------------===//

#include "Verifiers.h"
#include "heddle/Dialect/IR/ArrayLayout.h"

using namespace heddle;
using namespace mlir;

static LogicalResult verifyMapInput(MapOp op, size_t index) {
  AccumulatorType result = op.getAccumulatorType();
  Type type = op.getInputs()[index].getType();
  if (auto tile = dyn_cast<TileType>(type);
      tile && (tile.getRows() != result.getRows() ||
               tile.getColumns() != result.getColumns()))
    return op.emitOpError() << "expected a tile of " << result.getRows() << "x"
                            << result.getColumns() << ", found " << tile;
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return success();
  auto indices = int64_t(op.getIndices().size());
  if (indices == 0 || (array.getRank() != 2 && array.getRank() != indices))
    return op.emitOpError() << "has " << indices << " indices, and input "
                            << index << " has rank " << array.getRank();
  if (llvm::is_contained(array.getShape(), 0))
    return op.emitOpError() << "input " << index << " is empty";
  return reportArrayError(op, "input " + Twine(index), checkAddressable(array));
}

LogicalResult MapOp::verify() {
  if (getResults().empty())
    return emitOpError("expected at least one result");
  if (getIndices().size() == 1)
    return emitOpError("expected no indices, or 2 or more");
  AccumulatorType result = getAccumulatorType();
  for (Type type : getResultTypes())
    if (auto other = cast<AccumulatorType>(type);
        !other.hasGridOf(result) || other.getRows() != result.getRows() ||
        other.getColumns() != result.getColumns())
      return emitOpError("expected results of one shape, on one grid");
  for (Type type : getAccumulators().getTypes())
    if (auto operand = cast<AccumulatorType>(type);
        !operand.hasGridOf(result) ||
        !(operand.hasOneRow() || operand.getRows() == result.getRows()) ||
        !(operand.hasOneColumn() ||
          operand.getColumns() == result.getColumns()))
      return emitOpError() << "cannot repeat " << operand << " to the shape of "
                           << result;
  for (size_t index = 0; index < getInputs().size(); ++index)
    if (failed(verifyMapInput(*this, index)))
      return failure();
  return verifyLanded(*this, getAccumulators());
}

LogicalResult MapOp::verifyRegions() {
  return verifyElementwise(getBody(), getElementTypes(getAccumulators()),
                           getInputs(), getElementTypes(getResults()));
}

bool heddle::isUsedUpAtOnce(Value accumulator) {
  auto map = accumulator.getDefiningOp<MapOp>();
  if (!map || !accumulator.hasOneUse())
    return false;
  Operation *user = *accumulator.user_begin();
  return user == map->getNextNode() && isa<ReduceLinesOp>(user);
}

LogicalResult CutOp::verify() {
  AccumulatorType source = getSource().getType();
  if (!source.isMatrix() || source.getGridColumns() != 1)
    return emitOpError()
           << "expected a matrix with one consumer along N, found " << source;
  int64_t columns = 0;
  for (Type type : getResultTypes()) {
    auto run = cast<AccumulatorType>(type);
    if (!run.isMatrix() || !run.hasGridOf(source) ||
        run.getRows() != source.getRows() ||
        run.getElementType() != source.getElementType())
      return emitOpError() << "expected matrices that differ from " << source
                           << " in their columns alone, found " << run;
    columns += run.getColumns();
  }
  if (columns != source.getColumns())
    return emitOpError() << "expected " << source.getColumns()
                         << " columns in all, found " << columns;
  return verifyLanded(*this, getSource());
}

int64_t ReduceLinesOp::countSharers() {
  AccumulatorType type = getType();
  return reducesRows() ? type.getGridColumns()
                       : type.getGridRows() * type.getTraits().warpsPerConsumer;
}

int64_t ReduceLinesOp::getExchangeBytes() {
  AccumulatorType type = getType();
  if (countSharers() == 1)
    return 0;
  return countSharers() * type.getRows() * type.getColumns() *
         getElementBytes(type.getElementType());
}

LogicalResult ReduceLinesOp::verify() {
  AccumulatorType source = getSource().getType();
  if (source.isPacked())
    return emitOpError() << "expected f32 or i32 elements, found "
                         << source.getElementType();
  AccumulatorType ofRows = source.reshape(source.getRows(), 1);
  AccumulatorType ofColumns = source.reshape(1, source.getColumns());
  if (getType() == source || (getType() != ofRows && getType() != ofColumns))
    return emitOpError()
           << "expected a result with the rows, or the columns, of " << source
           << " made one, found " << getType();
  if (countSharers() > 1 && (*this)->getParentOfType<RoleOp>().getTeams() > 1)
    return emitOpError() << "combines the numbers of " << countSharers()
                         << " warps, and so needs a role of one team";
  if (getThrough().value_or(0) % kPieceBytes != 0)
    return emitOpError() << "expected an offset that is a multiple of "
                         << kPieceBytes;
  if (failed(verifyCombiner(*this, getKind(), source.getElementType())))
    return failure();
  return verifyLanded(*this, getSource());
}
