//===- Kernel.cpp - The kernel being built --------------------------------===//

#include "Kernel.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace heddle;
using namespace mlir;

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

SmallVector<Value> Role::getHostValues(ValueRange captures) {
  return llvm::map_to_vector(captures, [&](Value capture) {
    return op.getCaptures()[cast<BlockArgument>(capture).getArgNumber()];
  });
}

KernelArray Role::getArray(Value memref) {
  if (auto pick = memref.getDefiningOp<PickOp>())
    return {kernel.parameters, getHostValues(pick.getChoices()),
            pick.getIndex()};
  return {kernel.parameters, getHostValues(memref)};
}

Value heddle::electLane(IntBuilder &b) {
  return NVVM::ElectSyncOp::create(b, b.getI1Type(), /*membermask=*/Value());
}

void heddle::fenceForAsyncUnits(IntBuilder &b) {
  NVVM::FenceProxyOp::create(
      b, NVVM::ProxyKind::async_shared,
      NVVM::SharedSpaceAttr::get(b.getContext(),
                                 NVVM::SharedSpace::shared_cta));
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

Value heddle::buildAssembly(IntBuilder &b, Type type, StringRef text,
                            StringRef constraints, ValueRange operands) {
  return LLVM::InlineAsmOp::create(
             b, type, operands, text, constraints,
             !type || constraints.contains("memory"), /*is_align_stack=*/false,
             LLVM::tailcallkind::TailCallKind::None, /*asm_dialect=*/nullptr,
             /*operand_attrs=*/nullptr)
      .getRes();
}

Value heddle::getCacheHint(IntBuilder &b, bool evictFirst) {
  if (!evictFirst)
    return {};
  return buildAssembly(b, b.getI64Type(),
                       "createpolicy.fractional.L2::evict_first.b64 $0;", "=l",
                       {});
}
