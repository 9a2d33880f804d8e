//===- CheckFile.h - Checking a file of any language ------------*- C++ -*-===//

#ifndef HEDDLE_DRIVER_CHECKFILE_H
#define HEDDLE_DRIVER_CHECKFILE_H

#include "heddle/Check/Check.h"

namespace heddle {

/// Checks MLIR, LLVM IR or PTX, as text or bitcode, from a file or from "-".
/// The file's ending tells which, or else its contents do.
llvm::Expected<std::vector<KernelReport>>
checkFile(llvm::StringRef path, const CheckOptions &options);

} // namespace heddle

#endif // HEDDLE_DRIVER_CHECKFILE_H
