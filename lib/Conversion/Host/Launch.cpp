//===- Launch.cpp - The host's side of a launch ---------------------------===//

#include "Launch.h"

#include "heddle/Conversion/Buffers.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "heddle/Runtime/Runtime.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace heddle {
#define GEN_PASS_DEF_BINDSTREAMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

Type heddle::getTensorMapType(MLIRContext *context) {
  return LLVM::LLVMArrayType::get(IntegerType::get(context, 64),
                                  kTensorMapBytes / sizeof(int64_t));
}

/// Stack space for a `type`, taken once even if the launch is in a loop.
static Value allocateOnStack(ImplicitLocOpBuilder &b, Type type) {
  OpBuilder::InsertionGuard guard(b);
  Region *region = b.getInsertionBlock()->getParent();
  while (!region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !isa<scf::ParallelOp, scf::ForallOp>(region->getParentOp()))
    region = region->getParentRegion();
  b.setInsertionPointToStart(&region->front());
  return LLVM::AllocaOp::create(b, LLVM::LLVMPointerType::get(b.getContext()),
                                type, getI64(b, 1));
}

/// The numbers that heddleEncodeTensorMap takes.
static SmallVector<int64_t> describeTensorMap(MemRefType type,
                                              const TensorMapBox &box) {
  int64_t bytes = getElementBytes(type);
  auto sizes = toTensorMapOrder(type.getShape(), box.major);
  auto strides = toTensorMapOrder(type.getStridesAndOffset().first, box.major);
  SmallVector<int64_t> numbers{bytes, box.swizzle, box.lines, type.getRank()};
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    // The stride of a single line is never used, but has to look valid.
    numbers.append({size, size == 1 ? kCopyGranule : stride * bytes});
  }
  return numbers;
}

static Value encodeTensorMap(RuntimeCalls &runtime, ImplicitLocOpBuilder &b,
                             Value memref, const TensorMapBox &box) {
  SmallVector<int64_t> numbers =
      describeTensorMap(cast<MemRefType>(memref.getType()), box);
  auto numbersType = LLVM::LLVMArrayType::get(b.getI64Type(), numbers.size());
  Value description = allocateOnStack(b, numbersType);
  LLVM::StoreOp::create(
      b, LLVM::ConstantOp::create(b, numbersType, b.getI64TensorAttr(numbers)),
      description);
  Type mapType = getTensorMapType(b.getContext());
  Value map = allocateOnStack(b, mapType);
  runtime.call(b, "heddleEncodeTensorMap",
               {map, getFirstElement(b, memref), description});
  return LLVM::LoadOp::create(b, mapType, map);
}

static void warnOfHostMemory(Location location, Value memref) {
  Operation *source = getRootBuffer(memref).getDefiningOp();
  if (auto read = dyn_cast_if_present<bufferization::ToBufferOp>(source))
    source = read.getTensor().getDefiningOp();
  if (isa_and_present<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
                      arith::ConstantOp>(source))
    emitWarning(location, "the kernel gets an array that is in host memory")
            .attachNote(source->getLoc())
        << "it comes from here; use 'gpu.alloc' or an argument";
}

static Value getArgument(RuntimeCalls &runtime, ImplicitLocOpBuilder &b,
                         const KernelParameter &parameter) {
  Value value = parameter.value;
  if (parameter.box)
    return encodeTensorMap(runtime, b, value, *parameter.box);
  if (isa<MemRefType>(value.getType()))
    return getFirstElement(b, value);
  if (value.getType().isIndex())
    return arith::IndexCastOp::create(b, b.getI64Type(), value);
  return value;
}

void heddle::buildHostLaunch(RuntimeCalls &runtime, LaunchOp launch,
                             SymbolRefAttr kernel, int64_t threads,
                             ArrayRef<KernelParameter> parameters) {
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  SmallVector<Value> arguments;
  SetVector<Value> values;
  for (const KernelParameter &parameter : parameters) {
    arguments.push_back(getArgument(runtime, b, parameter));
    if (values.insert(parameter.value) &&
        isa<MemRefType>(parameter.value.getType()))
      warnOfHostMemory(launch.getLoc(), parameter.value);
  }

  // Every operand has an LLVM type, so upstream's gpu-to-llvm leaves the launch
  // alone. If it rewrote it, it would drop the stream.
  Value one = getI64(b, 1);
  Value clusterSize = getI64(b, launch.getClusterSize());
  Value blocks = b.createOrFold<arith::MulIOp>(
      b.createOrFold<arith::IndexCastOp>(b.getI64Type(), launch.getClusters()),
      clusterSize);
  gpu::KernelDim3 block{getI64(b, threads), one, one};
  std::optional<gpu::KernelDim3> cluster;
  if (launch.getClusterSize() > 1)
    cluster = {clusterSize, one, one};
  Value sharedBytes = arith::ConstantIntOp::create(
      b, launch.getStaticShared() ? 0 : launch.getSharedBytesAttr().getInt(),
      32);
  if (launch.getPersistent())
    runtime.call(b, "heddleSetLaunchFlags", getI64(b, kLaunchPersistent));
  gpu::LaunchFuncOp::create(b, kernel, gpu::KernelDim3{blocks, one, one}, block,
                            sharedBytes, arguments, runtime.getStream(b),
                            cluster);
}

namespace {
struct BindStream : heddle::impl::BindStreamPassBase<BindStream> {
  void runOnOperation() override {
    RuntimeCalls runtime(getOperation());
    getOperation().walk([&](gpu::LaunchFuncOp launch) {
      if (launch.getAsyncObject())
        return;
      ImplicitLocOpBuilder b(launch.getLoc(), launch);
      launch.getAsyncObjectMutable().assign(runtime.getStream(b));
    });
  }
};
} // namespace
