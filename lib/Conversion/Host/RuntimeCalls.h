//===- RuntimeCalls.h - Calling the runtime from host code ------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HOST_RUNTIMECALLS_H
#define HEDDLE_LIB_CONVERSION_HOST_RUNTIMECALLS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace heddle {

/// Builds calls of the functions in heddle/Runtime/Runtime.h.
class RuntimeCalls {
public:
  explicit RuntimeCalls(mlir::ModuleOp module)
      : module(module), symbols(module) {}

  /// Calls `name`, and declares it on first use. Returns its result, if any.
  mlir::Value call(mlir::ImplicitLocOpBuilder &b, llvm::StringRef name,
                   mlir::ValueRange arguments, mlir::Type result = {});

  /// The caller's stream.
  mlir::Value getStream(mlir::ImplicitLocOpBuilder &b);

  /// A pointer to `text` as a C string.
  mlir::Value getString(mlir::ImplicitLocOpBuilder &b, const llvm::Twine &text);

  mlir::SymbolTable &getSymbols() { return symbols; }

private:
  mlir::ModuleOp module;
  mlir::SymbolTable symbols;
  unsigned strings = 0;
};

mlir::Value getI64(mlir::ImplicitLocOpBuilder &b, int64_t number);

/// `pointer` moved by `bytes`.
mlir::Value addBytes(mlir::ImplicitLocOpBuilder &b, mlir::Value pointer,
                     int64_t bytes);

/// The address of the first element of an addressable memref.
mlir::Value getFirstElement(mlir::ImplicitLocOpBuilder &b, mlir::Value memref);

/// `name` with everything that C or PTX forbids in a name replaced.
std::string toIdentifier(llvm::StringRef name);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_RUNTIMECALLS_H
