//===- Remarks.h - Remarks for MLIR's remark files --------------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_UTILS_REMARKS_H
#define HEDDLE_DIALECT_UTILS_REMARKS_H
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Remarks.h"

#include <mutex>

namespace heddle {

enum class RemarkKind : uint8_t { Passed, Missed, Analysis };

/// Whether a remark that is printed only under `explain` would go anywhere.
inline bool wantsRemarks(mlir::MLIRContext *context, bool explain) {
  return explain || context->getRemarkEngine();
}

/// Hands `diagnostic` with its notes to MLIR's remark engine, in the category
/// "heddle". It is also reported as it is if `prints`.
inline void publish(mlir::InFlightDiagnostic &&diagnostic, RemarkKind kind,
                    llvm::StringRef name, bool prints = true) {
  mlir::Diagnostic &message = *diagnostic.getUnderlyingDiagnostic();
  auto start = kind == RemarkKind::Passed   ? mlir::remark::passed
               : kind == RemarkKind::Missed ? mlir::remark::missed
                                            : mlir::remark::analysis;
  {
    // Passes run side by side, and the engine has no lock.
    static std::mutex mutex;
    std::scoped_lock lock(mutex);
    auto remark =
        start(message.getLocation(),
              mlir::remark::RemarkOpts::name(name).category("heddle"));
    remark << llvm::StringRef(message.str());
    for (mlir::Diagnostic &note : message.getNotes())
      remark << mlir::remark::metric("Note", note.str());
  }
  if (prints)
    diagnostic.report();
  else
    diagnostic.abandon();
}

} // namespace heddle

#endif // HEDDLE_DIALECT_UTILS_REMARKS_H
