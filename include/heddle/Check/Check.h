//===- Check.h - Checking the register budget of kernels --------*- C++ -*-===//
//
// One analysis with a reader for each language. docs/registers.md says what it
// proves. The reader for MLIR is in CheckMLIR.h, so that this needs only LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_CHECK_CHECK_H
#define HEDDLE_CHECK_CHECK_H

#include "heddle/Check/Report.h"
#include "llvm/Support/Error.h"

#include <array>

namespace llvm {
struct AsmParserContext;
class Module;
} // namespace llvm

namespace heddle {

using BlockShape = std::array<int64_t, 3>;

/// What a file does not show.
struct CheckOptions {
  /// If empty, the file's chip, or else sm_90a.
  std::string chip;
  /// The block that the kernels are launched with.
  std::optional<BlockShape> threads;
  /// The --maxrregcount that they are assembled with.
  std::optional<int64_t> maxRegisters;
  /// The most bytes of parameters that their driver takes.
  std::optional<int64_t> maxParameterBytes;
  /// Whether to check nothing but that size.
  bool onlyParameters = false;
};

/// Options from a user's words, either of which may be empty.
llvm::Expected<CheckOptions> makeCheckOptions(llvm::StringRef chip,
                                              llvm::ArrayRef<int64_t> threads);

/// Larger inputs are refused at once.
constexpr size_t kMaxInputBytes = size_t(256) << 20;
/// It is an error if `text` is not PTX.
llvm::Expected<std::vector<KernelReport>> checkPtx(llvm::StringRef text,
                                                   llvm::StringRef file,
                                                   const CheckOptions &options);

/// `lines` gives locations in the text of a module that has no debug
/// information.
std::vector<KernelReport>
checkLLVMModule(const llvm::Module &module, const CheckOptions &options,
                const llvm::AsmParserContext *lines = nullptr);

} // namespace heddle

#endif // HEDDLE_CHECK_CHECK_H
