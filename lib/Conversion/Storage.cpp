//===- Storage.cpp - Scalars in memory ------------------------------------===//

#include "Storage.h"

#include "heddle/Dialect/IR/ArrayLayout.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace heddle;
using namespace mlir;

Type heddle::getStorageType(Type scalar) {
  int64_t bytes = getElementBytes(scalar);
  return bytes == 1 || scalar.isIndex()
             ? IntegerType::get(scalar.getContext(), 8 * bytes)
             : scalar;
}

Value heddle::toStorage(ImplicitLocOpBuilder &b, Value scalar) {
  Type type = getStorageType(scalar.getType());
  if (type == scalar.getType())
    return scalar;
  if (scalar.getType().isIndex())
    return arith::IndexCastOp::create(b, type, scalar);
  if (scalar.getType().isFloat())
    return arith::BitcastOp::create(b, type, scalar);
  return arith::ExtUIOp::create(b, type, scalar);
}

Value heddle::fromStorage(ImplicitLocOpBuilder &b, Value stored, Type scalar) {
  if (stored.getType() == scalar)
    return stored;
  if (scalar.isIndex())
    return arith::IndexCastOp::create(b, scalar, stored);
  if (scalar.isFloat())
    return arith::BitcastOp::create(b, scalar, stored);
  return arith::TruncIOp::create(b, scalar, stored);
}
