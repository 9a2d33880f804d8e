//===- PtxasLog.h - The output of ptxas -v as data --------------*- C++ -*-===//
//
// ptxas exits with 0 after dropping setmaxnreg or serializing wgmma, so its log
// is the only record of what it really built.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TOOLCHAIN_PTXASLOG_H
#define HEDDLE_TOOLCHAIN_PTXASLOG_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

struct KernelUsage {
  std::string name;
  /// Registers per thread at kernel entry.
  int64_t registers = 0;
  int64_t stackBytes = 0;
  int64_t spillStoreBytes = 0;
  int64_t spillLoadBytes = 0;
  int64_t staticSharedBytes = 0;
};

struct PtxasMessage {
  enum class Kind : uint8_t { DroppedSetmaxnreg, SerializedWgmma, Warning };

  Kind kind = Kind::Warning;
  /// The function that the message names, if any.
  std::string function;
  std::string text;
};

struct PtxasLog {
  std::vector<KernelUsage> kernels;
  std::vector<PtxasMessage> messages;

  const KernelUsage *findKernel(llvm::StringRef name) const;
};

PtxasLog parsePtxasLog(llvm::StringRef text);

} // namespace heddle

#endif // HEDDLE_TOOLCHAIN_PTXASLOG_H
