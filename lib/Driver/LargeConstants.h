//===- LargeConstants.h - Weights that pass LLVM by -------------*- C++ -*-===//

#ifndef HEDDLE_LIB_DRIVER_LARGECONSTANTS_H
#define HEDDLE_LIB_DRIVER_LARGECONSTANTS_H

#include "mlir/IR/BuiltinOps.h"

namespace heddle {

/// The large constants of host code. LLVM would copy each several times on its
/// way into an object, so it only gets an empty section for it.
class LargeConstants {
public:
  /// Takes the data out of the globals of `module` that hold a resource.
  explicit LargeConstants(mlir::ModuleOp module);

  /// Points the sections of `object` at their data, and returns the pieces of
  /// the whole file. Those last as long as `object` and the context.
  llvm::Expected<llvm::SmallVector<llvm::StringRef>>
  appendTo(std::string &object) const;

private:
  /// By the names of their sections.
  llvm::StringMap<llvm::StringRef> contents;
};

} // namespace heddle

#endif // HEDDLE_LIB_DRIVER_LARGECONSTANTS_H
