//===- Kernel.cpp - The kernel being built --------------------------------===//

#include "Kernel.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace heddle;
using namespace mlir;

Value Kernel::getParameter(const KernelParameter &parameter) {
  Block &entry = function.getBody().front();
  const auto *known = llvm::find(parameters, parameter);
  if (known != parameters.end())
    return entry.getArgument(known - parameters.begin());

  parameters.push_back(parameter);
  MLIRContext *context = function.getContext();
  Type type = parameter.value.getType();
  if (parameter.box)
    type = LLVM::LLVMPointerType::get(context);
  else if (isa<MemRefType>(type))
    type = LLVM::LLVMPointerType::get(
        context, static_cast<unsigned>(NVVM::NVVMMemorySpace::Global));
  else if (type.isIndex())
    type = IntegerType::get(context, 64);
  return entry.addArgument(type, launch.getLoc());
}

Value Kernel::getShared(IntBuilder &b, Value offset) const {
  return LLVM::GEPOp::create(b, shared.getType(), b.getI8Type(), shared, offset,
                             LLVM::GEPNoWrapFlags::inbounds);
}

Value Kernel::getBarrier(IntBuilder &b, FlatSymbolRefAttr barriers,
                         Value index) {
  auto array = launch.lookupSymbol<BarriersOp>(barriers.getAttr());
  return getShared(b, b.mad(index, kBarrierBytes, int64_t(array.getOffset())));
}

Value Kernel::getClusterRank(IntBuilder &b) {
  if (launch.getClusterSize() == 1)
    return b.i32(0);
  return NVVM::ClusterId::create(b, b.getI32Type());
}

Value Kernel::getClusterPosition(IntBuilder &b, int64_t axis) {
  return b.rem(b.div(getClusterRank(b), getRankStride(axis)),
               getClusterBlocks(axis));
}

static Value getHostValue(RoleOp role, Value capture) {
  return role.getCaptures()[cast<BlockArgument>(capture).getArgNumber()];
}

Value Role::getPointer(Value memref) {
  return kernel.getParameter({getHostValue(op, memref), std::nullopt});
}

Value Role::getTensorMap(Value memref, const TensorMapBox &box) {
  return kernel.getParameter({getHostValue(op, memref), box});
}

Value heddle::electLane(IntBuilder &b) {
  return NVVM::ElectSyncOp::create(b, b.getI1Type(), /*membermask=*/Value());
}

void heddle::keepRolled(scf::ForOp loop) {
  MLIRContext *context = loop.getContext();
  auto unroll = LLVM::LoopUnrollAttr::get(
      context, /*disable=*/BoolAttr::get(context, true), {}, {}, {}, {}, {},
      {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, unroll, {}, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}));
}
