//===- MeasureKernels.h - The occupancy of checked kernels ------*- C++ -*-===//

#ifndef HEDDLE_LIB_DRIVER_MEASUREKERNELS_H
#define HEDDLE_LIB_DRIVER_MEASUREKERNELS_H

#include "heddle/Check/Report.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class Module;
} // namespace llvm

namespace heddle {

/// If there is a ptxas, assembles what `getPtx` gives for a chip, and adds each
/// kernel's occupancy to `reports`. If ptxas refuses the PTX, it adds that
/// error instead, and where another step fails, nothing.
void addOccupancy(std::vector<KernelReport> &reports,
                  llvm::function_ref<std::string(const Chip &)> getPtx);

/// The PTX for `module`, or an empty string.
std::string compileToPtx(llvm::Module &module, const Chip &chip);

} // namespace heddle

#endif // HEDDLE_LIB_DRIVER_MEASUREKERNELS_H
