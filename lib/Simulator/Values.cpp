//===- Values.cpp - Scalars and arrays on the CPU -------------------------===//

#include "heddle/Simulator/Values.h"

#include <cmath>

using namespace heddle;
using namespace heddle::sim;
using namespace mlir;

Scalar sim::makeInteger(int64_t number, Type type) {
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return {llvm::SignExtend64(uint64_t(number), std::min(bits, 64U))};
}

Scalar sim::makeReal(double number, Type type) {
  Scalar scalar;
  scalar.real = type.isF32() ? double(float(number)) : number;
  if (type.isF32() || type.isF64())
    return scalar;
  APFloat value(number);
  bool inexact = false;
  value.convert(cast<FloatType>(type).getFloatSemantics(),
                APFloat::rmNearestTiesToEven, &inexact);
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &inexact);
  scalar.real = value.convertToDouble();
  return scalar;
}

Scalar sim::makeScalar(double number, Type type) {
  if (isa<FloatType>(type))
    return makeReal(number, type);
  constexpr int64_t garbage = 0x5a5a5a5a5a5a5a5a;
  return makeInteger(std::abs(number) < 0x1p63 ? int64_t(number) : garbage,
                     type);
}

double sim::toDouble(Scalar scalar, Type type) {
  return isa<FloatType>(type) ? scalar.real : double(scalar.integer);
}

// Both are made on demand, as a split's large workspace is never touched.
Scalar *Storage::getElements() {
  if (elements.empty())
    elements.assign(size, makeScalar(NAN, element));
  return elements.data();
}

Storage::Touch &Storage::getTouch(int64_t place) {
  touches.resize(size);
  return touches[place];
}

Array Array::allocate(MemRefType type, ArrayRef<int64_t> sizes) {
  Array array;
  array.sizes.assign(sizes);
  std::ignore = type.getStridesAndOffset(array.strides, array.offset);
  if (ShapedType::isDynamic(array.offset))
    array.offset = 0;
  int64_t span = 1;
  for (bool dynamic : {false, true})
    for (auto [size, stride] :
         llvm::reverse(llvm::zip_equal(sizes, array.strides))) {
      if (ShapedType::isDynamic(stride) != dynamic)
        continue;
      stride = dynamic ? span : stride;
      span += std::max<int64_t>(size - 1, 0) * stride;
    }
  array.storage =
      std::make_shared<Storage>(type.getElementType(), array.offset + span);
  return array;
}

bool Array::contains(ArrayRef<int64_t> indices) const {
  return llvm::all_of_zip(indices, sizes, [](int64_t index, int64_t size) {
    return index >= 0 && index < size;
  });
}

bool Array::fits() const {
  int64_t low = offset;
  int64_t high = offset;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    (stride < 0 ? low : high) += (size - 1) * stride;
  return llvm::none_of(sizes, [](int64_t size) { return size < 0; }) &&
         (llvm::is_contained(sizes, 0) || (low >= 0 && high < storage->size));
}

int64_t Array::locate(ArrayRef<int64_t> indices) const {
  int64_t place = offset;
  for (size_t dim = 0; dim < indices.size(); ++dim)
    place += indices[dim] * strides[dim];
  return place;
}

void sim::copyElements(const Array &from, const Array &to) {
  forEachIndex(to.sizes, [&](ArrayRef<int64_t> at) { to[at] = from[at]; });
}

Type sim::getArrayType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? MemRefType::get(tensor.getShape(), tensor.getElementType())
                : type;
}

void sim::forEachIndex(ArrayRef<int64_t> sizes,
                       function_ref<void(ArrayRef<int64_t>)> visit) {
  if (llvm::is_contained(sizes, 0))
    return;
  SmallVector<int64_t> indices(sizes.size());
  for (size_t dim = 1; dim > 0;) {
    visit(indices);
    for (dim = sizes.size(); dim > 0 && ++indices[dim - 1] == sizes[dim - 1];
         --dim)
      indices[dim - 1] = 0;
  }
}
