//===- Results.cpp - Results that the caller allocates --------------------===//

#include "Results.h"

#include "DeviceMemory.h"
#include "heddle/Conversion/Buffers.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace heddle;
using namespace mlir;

Type heddle::getResultArrayType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || !memref.isStrided())
    return type;
  auto [strides, offset] = memref.getStridesAndOffset();
  if (ShapedType::isStatic(offset) && ShapedType::isStaticShape(strides))
    return type;
  return MemRefType(MemRefType::Builder(memref).setLayout({}));
}

/// Moves the allocation that `value` is, up to a reshape, into `target`. In a
/// branch only one of its own will do, as the other branch may use the rest.
static void placeInResult(RuntimeCalls &runtime, Value value, Value target,
                          Block *block) {
  while (isa_and_present<memref::CastOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  Operation *op = value.getDefiningOp();
  if (!op || op->getBlock() != block)
    return;
  if (auto branch = dyn_cast<scf::IfOp>(op))
    for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()})
      placeInResult(runtime,
                    yield.getOperand(cast<OpResult>(value).getResultNumber()),
                    target, yield->getBlock());
  if (!isAllocation(value) ||
      !cast<MemRefType>(value.getType()).getLayout().isIdentity())
    return;

  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value placed = target;
  if (value.getType() != target.getType() ||
      !cast<MemRefType>(value.getType()).hasStaticShape())
    placed = buildAllocation(b, op, [&](Value bytes) {
      HostArray result(b, target);
      return runtime.call(b, "heddlePlaceResult",
                          {result.getPointer(b), getBytes(b, result), bytes},
                          LLVM::LLVMPointerType::get(b.getContext()));
    });
  if (placed) {
    value.replaceAllUsesWith(placed);
    op->erase();
  }
}

static void writeResult(RuntimeCalls &runtime, OpOperand &result,
                        Value target) {
  ImplicitLocOpBuilder b(result.getOwner()->getLoc(), result.getOwner());
  Value value = result.get();
  auto type = cast<MemRefType>(target.getType());
  for (int64_t dim = 0; dim < type.getRank(); ++dim)
    if (type.isDynamicDim(dim))
      runtime.call(
          b, "heddleCheckResultSize",
          {runtime.getString(b, "result" + Twine(result.getOperandNumber())),
           getI64(b, dim), HostArray(b, target).sizes[dim],
           HostArray(b, value).sizes[dim]});
  while (!isContiguous(value) && value.getDefiningOp<memref::CastOp>())
    value = value.getDefiningOp()->getOperand(0);
  // The runtime skips the copy of what is in its place already.
  if (value != target)
    memref::CopyOp::create(b, value, target);
}

void heddle::appendResultArguments(RuntimeCalls &runtime,
                                   func::FuncOp function) {
  unsigned first = function.getNumArguments();
  for (Type type : function.getResultTypes())
    function.getBody().addArgument(getResultArrayType(type), function.getLoc());
  function.removeResAttrsAttr();
  function.removeArgAttrsAttr();
  function.setType(FunctionType::get(
      function.getContext(), function.getBody().getArgumentTypes(), {}));

  function.walk([&](func::ReturnOp exit) {
    for (OpOperand &result : exit->getOpOperands()) {
      Value target = function.getArgument(first + result.getOperandNumber());
      if (function.getBody().hasOneBlock() && isContiguous(target))
        placeInResult(runtime, result.get(), target, exit->getBlock());
      writeResult(runtime, result, target);
    }
    exit.getOperandsMutable().clear();
  });
}
