//===- ToolContext.h - MLIR files in a tool ---------------------*- C++ -*-===//

#ifndef HEDDLE_DRIVER_TOOLCONTEXT_H
#define HEDDLE_DRIVER_TOOLCONTEXT_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/ThreadPool.h"

namespace heddle {

/// A context that prints diagnostics to standard error, with their source
/// lines.
class ToolContext {
public:
  explicit ToolContext(llvm::StringRef tool);
  ~ToolContext();

  /// Lets passes and code generation use all cores.
  void enableThreads();

  /// The module in a file or in "-", or null after an error.
  mlir::OwningOpRef<mlir::ModuleOp> read(llvm::StringRef path);

private:
  llvm::StringRef tool;
  llvm::SourceMgr sources;
  std::unique_ptr<llvm::ThreadPoolInterface> threads;
  mlir::MLIRContext context;
  mlir::SourceMgrDiagnosticHandler diagnostics;
  class PageDropper;
  std::vector<std::unique_ptr<PageDropper>> droppers;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_TOOLCONTEXT_H
