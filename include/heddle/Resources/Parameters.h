//===- Parameters.h - The size of a kernel's parameters ---------*- C++ -*-===//

#ifndef HEDDLE_RESOURCES_PARAMETERS_H
#define HEDDLE_RESOURCES_PARAMETERS_H

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace heddle {

/// What drivers before 530, and PTX before 8.1, take.
constexpr int64_t kSmallParameterBytes = 4096;
constexpr int64_t kLargeParameterBytes = 32764;

/// `ptxVersion` is the version times ten.
inline int64_t getMaxParameterBytes(int64_t capability, int64_t ptxVersion) {
  return capability >= 70 && ptxVersion >= 81 ? kLargeParameterBytes
                                              : kSmallParameterBytes;
}

/// Places one more parameter after the `total` bytes so far.
inline void addParameter(int64_t &total, uint64_t bytes, uint64_t alignment) {
  constexpr uint64_t huge = uint64_t(1) << 40;
  total = int64_t(
      std::min(llvm::alignTo(total, std::clamp<uint64_t>(alignment, 1, huge)) +
                   std::min(bytes, huge),
               huge));
}

} // namespace heddle

#endif // HEDDLE_RESOURCES_PARAMETERS_H
