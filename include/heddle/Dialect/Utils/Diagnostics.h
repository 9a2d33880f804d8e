//===- Diagnostics.h - Catching one thread's diagnostics --------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_UTILS_DIAGNOSTICS_H
#define HEDDLE_DIALECT_UTILS_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Threading.h"

namespace heddle {

/// Takes the diagnostics of this thread while it lives. Upstream's handler
/// would also take those of the passes that run beside it.
class ThreadDiagnosticHandler : mlir::ScopedDiagnosticHandler {
public:
  ThreadDiagnosticHandler(mlir::MLIRContext *context,
                          std::function<void(mlir::Diagnostic &)> handle)
      : ScopedDiagnosticHandler(context) {
    setHandler([handle = std::move(handle),
                own = llvm::get_threadid()](mlir::Diagnostic &diagnostic) {
      if (llvm::get_threadid() != own)
        return mlir::failure();
      handle(diagnostic);
      return mlir::success();
    });
  }
};

} // namespace heddle

#endif // HEDDLE_DIALECT_UTILS_DIAGNOSTICS_H
