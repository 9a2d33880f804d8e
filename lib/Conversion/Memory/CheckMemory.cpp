//===- CheckMemory.cpp - Each array on its own side -----------------------===//
#include "Origins.h"

#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/Utils/Remarks.h"
#include "lib/Conversion/HostOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace heddle {
#define GEN_PASS_DEF_CHECKMEMORYPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

namespace {

struct CheckMemory : heddle::impl::CheckMemoryPassBase<CheckMemory> {
  using Base::Base;

  void checkKernel(Operation *op, const Origins &origins) {
    // Whoever lowers the user's own kernels may yet move their arrays.
    if (!final && isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op))
      return;
    for (Value array : getKernelArrays(op))
      for (Value origin : origins.find(array)) {
        if (origins.getPlace(origin) == Place::Unknown)
          kernels.try_emplace(origin, op);
        if (origins.getPlace(origin) != Place::Host ||
            !kernels.try_emplace(origin, op).second)
          continue;
        emitError(op->getLoc(),
                  "the kernel gets an array that is in host memory")
                .attachNote(origin.getLoc())
            << "it comes from this '" << origin.getDefiningOp()->getName()
            << "'; use 'gpu.alloc' or an argument"
            << (final ? "" : ", or have heddle-lower-program place it");
        signalPassFailure();
      }
  }

  void reportTouch(Operation *op, Value origin, Place place) {
    // An op in a loop, or one on whole arrays, may yet become a kernel.
    bool isCertain = final || (place == Place::Device &&
                               isa<memref::LoadOp, memref::StoreOp>(op) &&
                               isa<FunctionOpInterface>(op->getParentOp()));
    InFlightDiagnostic message =
        isCertain ? emitError(op->getLoc()) : emitRemark(op->getLoc());
    message << "'" << op->getName() << "' "
            << (isCertain ? "would have the host touch"
                          : "is left in host code, where it would touch")
            << " an array in device memory; "
            << (isa<memref::LoadOp, memref::CopyOp, CallOpInterface>(op)
                    ? "copy it with 'gpu.memcpy'"
                    : "make it a kernel, as heddle-lower-program does for "
                      "linalg ops");
    if (place == Place::Device)
      message.attachNote(origin.getLoc()) << "the array is allocated here";
    else
      message.attachNote(kernels.lookup(origin)->getLoc())
          << "this kernel gets the same array";
    if (isCertain)
      return signalPassFailure();
    publish(std::move(message), RemarkKind::Missed, "HostCode");
  }

  void checkHost(Operation *op, const Origins &origins) {
    for (Value array : getTouchedArrays(op))
      for (Value origin : origins.find(array)) {
        Place place = origins.getPlace(origin);
        // Bufferization has yet to decide what becomes of a tensor argument.
        bool isArgument =
            isa<BlockArgument>(origin) && isa<BaseMemRefType>(origin.getType());
        if (place == Place::Device || (isArgument && kernels.contains(origin)))
          return reportTouch(op, origin, place);
      }
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    kernels.clear();
    Origins origins(getOperation());
    for (auto check : {&CheckMemory::checkKernel, &CheckMemory::checkHost})
      walkHostOps(getOperation(), [&](Operation *op) {
        (this->*check)(op, origins);
        return WalkResult::advance();
      });
  }

  /// The first op that hands each of these origins to a kernel.
  DenseMap<Value, Operation *> kernels;
};

} // namespace
