//===- Parse.h - Reading MLIR that may be anything --------------*- C++ -*-===//

#ifndef HEDDLE_DRIVER_PARSE_H
#define HEDDLE_DRIVER_PARSE_H

#include "heddle/Toolchain/Input.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace heddle {

/// Refuses MLIR text that would overflow the stack of upstream's parser.
llvm::Error checkMlirNesting(const llvm::MemoryBuffer &file);

/// Parses MLIR text or bytecode, with a hint for the dialects of front ends.
mlir::OwningOpRef<mlir::ModuleOp> parseInput(llvm::SourceMgr &sources,
                                             mlir::MLIRContext &context);

} // namespace heddle

#endif // HEDDLE_DRIVER_PARSE_H
