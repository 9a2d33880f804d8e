//===- Parse.cpp - Reading MLIR that may be anything ----------------------===//

#include "heddle/Driver/Parse.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/Regex.h"

using namespace heddle;
using namespace llvm;

Error heddle::checkMlirNesting(const MemoryBuffer &file) {
  if (mlir::isBytecode(file))
    return Error::success();
  if (Error error = checkNesting(file.getBuffer(), "//"))
    return createFileError(file.getBufferIdentifier(), std::move(error));
  return Error::success();
}

mlir::OwningOpRef<mlir::ModuleOp>
heddle::parseInput(SourceMgr &sources, mlir::MLIRContext &context) {
  // Upstream's advice is to register the dialect, which a user cannot do.
  mlir::ScopedDiagnosticHandler hint(&context, [](mlir::Diagnostic &error) {
    std::string text = StringRef(error.str()).lower();
    if (!StringRef(text).contains("dialect") ||
        !Regex("unregistered|not found|is unknown").match(text))
      return failure();
    error.attachNote() << "Heddle reads linalg and the upstream dialects "
                          "around it; lower any other to those first";
    return failure();
  });
  return mlir::parseSourceFile<mlir::ModuleOp>(sources, &context);
}
