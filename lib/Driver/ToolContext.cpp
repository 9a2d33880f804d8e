//===- ToolContext.cpp - MLIR files in a tool -----------------------------===//

#include "heddle/Driver/ToolContext.h"

#include "heddle/Driver/Compile.h"
#include "heddle/Driver/CrashGuard.h"
#include "heddle/Driver/Parse.h"
#include "llvm/Support/WithColor.h"

using namespace heddle;
using namespace mlir;

ToolContext::ToolContext(StringRef tool)
    : tool(tool), context(MLIRContext::Threading::DISABLED),
      diagnostics(sources, &context) {
  addCompilerDialects(context);
  context.printOpOnDiagnostic(false);
}

OwningOpRef<ModuleOp> ToolContext::read(StringRef path) {
  setCrashMessage(tool + ": error: cannot read '" + path +
                  "': it is damaged, or nests too deep");
  auto file = readInput(path);
  if (llvm::Error error = file ? checkMlirNesting(**file) : file.takeError()) {
    llvm::WithColor::error(llvm::errs(), tool)
        << toString(std::move(error)) << "\n";
    return nullptr;
  }
  // The parser reads a manager's first buffer, and diagnostics need them all.
  llvm::SourceMgr own;
  own.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer((*file)->getMemBufferRef()), SMLoc());
  sources.AddNewSourceBuffer(std::move(*file), SMLoc());
  return parseInput(own, context);
}
