//===- Products.cpp - The instruction families ----------------------------===//

#include "Products.h"

#include "Patterns.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace heddle;
using namespace mlir;

static bool isAsynchronous(Type accumulator) {
  return cast<AccumulatorType>(accumulator).getFamily() == MmaFamily::Wgmma;
}

Sums heddle::unpackSums(IntBuilder &b, AccumulatorType type, Value fragments) {
  Sums sums(getSlabs(type));
  for (auto [slab, registers] : llvm::enumerate(sums))
    for (int64_t i = 0; i < type.getPartColumns() / 2; ++i)
      registers.push_back(LLVM::ExtractValueOp::create(
          b, fragments, ArrayRef{int64_t(slab), i}));
  return sums;
}

Value heddle::packSums(IntBuilder &b, AccumulatorType type,
                       ArrayRef<SmallVector<Value>> sums) {
  Value fragments = LLVM::PoisonOp::create(b, getFragmentsType(type));
  for (auto [slab, registers] : llvm::enumerate(sums))
    for (auto [i, sum] : llvm::enumerate(registers))
      fragments = LLVM::InsertValueOp::create(
          b, fragments, sum, ArrayRef{int64_t(slab), int64_t(i)});
  return fragments;
}

Value heddle::addSums(IntBuilder &b, Value x, Value y) {
  return x.getType().isInteger() ? b.add(x, y) : arith::AddFOp::create(b, x, y);
}

static Results lowerZero(ZeroOp op, ZeroOpAdaptor, Role &, IntBuilder &b) {
  Value zeros = LLVM::ZeroOp::create(b, getFragmentsType(op.getType()));
  return {isAsynchronous(op.getType()) ? pinRegisters(b, zeros) : zeros};
}

static Results lowerFirstRow(FirstRowOp op, FirstRowOpAdaptor, Role &role,
                             IntBuilder &b) {
  return {getPartOrigin(b, role, op.getAccumulator()).row};
}

static Results lowerMma(MmaOp op, MmaOpAdaptor adaptor, Role &role,
                        IntBuilder &b) {
  AccumulatorType type = op.getType();
  Product product{type,
                  {role.kernel, op.getLhs().getType(), adaptor.getLhs()},
                  {role.kernel, op.getRhs().getType(), adaptor.getRhs()},
                  getPartOrigin(b, role, type),
                  role.lane};
  Value fragments = adaptor.getAddend();
  if (isAsynchronous(type))
    return {buildWgmma(b, product, fragments)};

  if (!fragments)
    fragments = LLVM::ZeroOp::create(b, getFragmentsType(type));
  Sums sums = unpackSums(b, type, fragments);
  (type.getFamily() == MmaFamily::Fma ? buildFma : buildMmaSync)(b, product,
                                                                 sums);
  return {packSums(b, type, sums)};
}

static Results lowerAdd(AddOp op, AddOpAdaptor adaptor, Role &, IntBuilder &b) {
  Sums sums = unpackSums(b, op.getType(), adaptor.getLhs());
  Sums addends = unpackSums(b, op.getType(), adaptor.getRhs());
  for (auto [registers, more] : llvm::zip_equal(sums, addends))
    for (auto [sum, addend] : llvm::zip_equal(registers, more))
      sum = addSums(b, sum, addend);
  return {packSums(b, op.getType(), sums)};
}

static Results lowerMmaWait(MmaWaitOp op, MmaWaitOpAdaptor adaptor, Role &,
                            IntBuilder &b) {
  if (llvm::none_of(op.getResultTypes(), isAsynchronous))
    return adaptor.getAccumulators();
  NVVM::WgmmaWaitGroupSyncOp::create(b, op.getPending());
  return llvm::map_to_vector(adaptor.getAccumulators(), [&](Value fragments) {
    return pinRegisters(b, fragments);
  });
}

void heddle::addProductPatterns(RolePatterns &patterns) {
  patterns.add<ZeroOp>(lowerZero);
  patterns.add<FirstRowOp>(lowerFirstRow);
  patterns.add<MmaOp>(lowerMma);
  patterns.add<AddOp>(lowerAdd);
  patterns.add<MmaWaitOp>(lowerMmaWait);
}
