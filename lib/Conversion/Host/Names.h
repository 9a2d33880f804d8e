//===- Names.h - Names that C has taken -------------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HOST_NAMES_H
#define HEDDLE_LIB_CONVERSION_HOST_NAMES_H

#include "llvm/ADT/StringRef.h"

namespace heddle {

/// Whether a C function of this name would not compile, as C or as C++ and
/// after the standard headers, or would displace one of the C library or of the
/// runtime.
bool isReservedName(llvm::StringRef name);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_NAMES_H
