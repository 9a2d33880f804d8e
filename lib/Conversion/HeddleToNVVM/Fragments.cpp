//===- Fragments.cpp - Accumulators in registers --------------------------===//

#include "Fragments.h"

using namespace heddle;
using namespace mlir;

Type heddle::getFragmentsType(AccumulatorType type) {
  SmallVector<Type> registers(type.getPartColumns() / 2, type.getElementType());
  return LLVM::LLVMArrayType::get(
      LLVM::LLVMStructType::getLiteral(type.getContext(), registers),
      getSlabs(type));
}

Position heddle::getPartOrigin(IntBuilder &b, Role &role,
                               AccumulatorType type) {
  Value consumer = b.div(role.warp, type.getTraits().warpsPerConsumer);
  Value row = b.div(consumer, type.getGridColumns());
  Value column = b.rem(consumer, type.getGridColumns());
  return {type.getGridRows() == 1 ? b.i32(0) : b.mul(row, type.getPartRows()),
          b.mul(column, type.getPartColumns())};
}
