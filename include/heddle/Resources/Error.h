//===- Error.h - Errors that carry a sentence -------------------*- C++ -*-===//

#ifndef HEDDLE_RESOURCES_ERROR_H
#define HEDDLE_RESOURCES_ERROR_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace heddle {

/// An error whose message is `format` filled in as by llvm::formatv.
template <typename... Args>
llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

} // namespace heddle

#endif // HEDDLE_RESOURCES_ERROR_H
