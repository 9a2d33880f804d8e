//===- Launch.h - The host's side of a launch -------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HOST_LAUNCH_H
#define HEDDLE_LIB_CONVERSION_HOST_LAUNCH_H

#include "RuntimeCalls.h"

#include "heddle/Dialect/IR/Ops.h"

namespace heddle {

constexpr int64_t kTensorMapAlignment = 64;

/// The opaque bytes of a tensor map.
mlir::Type getTensorMapType(mlir::MLIRContext *context);

/// What one bulk copy moves: `lines` lines of `swizzle` bytes each.
struct TensorMapBox {
  Major major = Major::Row;
  int64_t lines = 0;
  int64_t swizzle = 0;

  bool operator==(const TensorMapBox &other) const {
    return major == other.major && lines == other.lines &&
           swizzle == other.swizzle;
  }
};

/// A host value on its way into a kernel: a scalar as it is, a memref as a
/// pointer, or, if there is a box, as a tensor map.
struct KernelParameter {
  mlir::Value value;
  std::optional<TensorMapBox> box;

  bool operator==(const KernelParameter &other) const {
    return value == other.value && box == other.box;
  }
};

/// Reorders one item per dimension so that the contiguous one comes first.
template <typename Range>
auto toTensorMapOrder(const Range &items, Major major) {
  auto ordered = llvm::to_vector(llvm::reverse(items));
  if (major == Major::Column)
    std::swap(ordered[0], ordered[1]);
  return ordered;
}

/// Builds, in front of `launch`, the code that starts `kernel` in its place.
void buildHostLaunch(RuntimeCalls &runtime, LaunchOp launch,
                     mlir::SymbolRefAttr kernel, int64_t threads,
                     llvm::ArrayRef<KernelParameter> parameters);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_LAUNCH_H
