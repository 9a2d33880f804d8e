//===- Files.cpp - The files that the compiler writes ---------------------===//

#include "heddle/Driver/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

bool heddle::isForeignHeader(StringRef path) {
  if (!sys::fs::is_regular_file(path))
    return false;
  auto buffer = MemoryBuffer::getFile(path);
  return !buffer || !(*buffer)->getBuffer().starts_with(kGeneratedHeaderMark);
}
