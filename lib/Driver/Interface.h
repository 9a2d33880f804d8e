//===- Interface.h - Describing a library to its callers --------*- C++ -*-===//

#ifndef HEDDLE_LIB_DRIVER_INTERFACE_H
#define HEDDLE_LIB_DRIVER_INTERFACE_H

#include "heddle/Conversion/Export.h"
#include "heddle/LaunchData/LaunchData.h"
#include "heddle/Resources/Chip.h"

namespace heddle {

/// The C header that declares the entry points.
std::string writeHeader(const Chip &chip, llvm::ArrayRef<Signature> signatures);

/// The same for programs, as the JSON that docs/libraries.md describes.
std::string writeManifest(const Chip &chip,
                          llvm::ArrayRef<Signature> signatures);

/// What the entry points do, as the JSON that docs/integration.md describes.
std::string writeLaunchManifest(const Chip &chip,
                                llvm::ArrayRef<Signature> signatures,
                                llvm::ArrayRef<FunctionLaunches> launches);

} // namespace heddle

#endif // HEDDLE_LIB_DRIVER_INTERFACE_H
