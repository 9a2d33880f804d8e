//===- CrashGuard.h - Errors in place of crashes ----------------*- C++ -*-===//

#ifndef HEDDLE_DRIVER_CRASHGUARD_H
#define HEDDLE_DRIVER_CRASHGUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"

namespace heddle {

/// Runs a tool's work on a large stack. If it crashes, as upstream's readers do
/// on some damaged files, the process prints the last crash message and exits
/// with 1. HEDDLE_BACKTRACE=1 leaves the crash to LLVM's own handler.
int runGuarded(llvm::function_ref<int()> work);

void setCrashMessage(const llvm::Twine &message);

} // namespace heddle

#endif // HEDDLE_DRIVER_CRASHGUARD_H
