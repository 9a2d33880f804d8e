//===- Output.h - Writing outputs -------------------------------*- C++ -*-===//

#ifndef HEDDLE_TOOLCHAIN_OUTPUT_H
#define HEDDLE_TOOLCHAIN_OUTPUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace heddle {

/// Whether `path` is standard output, another open file, a device or a pipe.
/// Those have nothing to keep, and must not be renamed over.
bool isStream(llvm::StringRef path);

/// Whether two paths lead to one ordinary file, which need not exist yet.
bool isSameFile(llvm::StringRef a, llvm::StringRef b);

struct OutputFile {
  /// A file, a device, or "-" for standard output.
  llvm::StringRef path;
  llvm::StringRef contents;
  bool executable = false;
};

/// Writes every file beside its target, and only then moves them into place.
/// So a failure leaves the old files as they were. A link is written through.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files);

/// Opens `path`, and writes `pieces` one after the other.
llvm::Error writeInPlace(llvm::StringRef path,
                         llvm::ArrayRef<llvm::StringRef> pieces);

} // namespace heddle

#endif // HEDDLE_TOOLCHAIN_OUTPUT_H
