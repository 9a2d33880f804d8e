//===- Input.h - Reading files that may be anything -------------*- C++ -*-===//

#ifndef HEDDLE_TOOLCHAIN_INPUT_H
#define HEDDLE_TOOLCHAIN_INPUT_H

#include "heddle/Resources/Limits.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace heddle {

/// Reads a file, or "-", as UTF-8 without a byte-order mark. A file of more
/// than `maxBytes` is refused unread.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readInput(llvm::StringRef path, uint64_t maxBytes = UINT64_MAX);

/// If `file` is mapped, frees the memory of the pages that have been read. They
/// come back when they are read again.
void dropPages(const llvm::MemoryBuffer &file);

/// Refuses text whose brackets nest so deep that a recursive parser, such as
/// MLIR's or LLVM's, would overflow its stack. `comment` starts a line comment.
llvm::Error checkNesting(llvm::StringRef text, llvm::StringRef comment);

} // namespace heddle

#endif // HEDDLE_TOOLCHAIN_INPUT_H
