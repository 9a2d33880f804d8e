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

  /// A pointer to a constant that holds `bytes`.
  mlir::Value getData(mlir::ImplicitLocOpBuilder &b, llvm::StringRef bytes);

  /// The same without a copy, for bytes that live as long as the context.
  mlir::Value getLastingData(mlir::ImplicitLocOpBuilder &b,
                             llvm::StringRef bytes);

  /// A pointer to `text` as a C string.
  mlir::Value getString(mlir::ImplicitLocOpBuilder &b, const llvm::Twine &text);

  mlir::SymbolTable &getSymbols() { return symbols; }

private:
  mlir::Value getGlobal(mlir::ImplicitLocOpBuilder &b, mlir::Attribute contents,
                        size_t bytes);

  mlir::ModuleOp module;
  mlir::SymbolTable symbols;
  llvm::DenseMap<mlir::Attribute, mlir::Operation *> constants;
  llvm::DenseMap<const char *, mlir::Attribute> borrowed;
};

mlir::Value getI64(mlir::ImplicitLocOpBuilder &b, int64_t number);

/// Stack space for a `type`, taken once even in a loop.
mlir::Value allocateOnStack(mlir::ImplicitLocOpBuilder &b, mlir::Type type);

/// The start of the buffer of `memref`, as an index.
mlir::Value getAddress(mlir::ImplicitLocOpBuilder &b, mlir::Value memref,
                       bool isForKernel = false);

/// A strided memref, as `i64` values.
struct HostArray {
  HostArray(mlir::ImplicitLocOpBuilder &b, mlir::Value memref,
            bool isForKernel = false);

  mlir::Value getPointer(mlir::ImplicitLocOpBuilder &b) const;

  /// A pointer to the numbers of an ArrayNumbers.
  mlir::Value describe(mlir::ImplicitLocOpBuilder &b) const;

  int64_t elementBytes;
  /// The address of the first element.
  mlir::Value first;
  llvm::SmallVector<mlir::Value> sizes;
  /// In bytes.
  llvm::SmallVector<mlir::Value> strides;
};

/// `name` with everything that C or PTX forbids in a name replaced.
std::string toIdentifier(llvm::StringRef name);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HOST_RUNTIMECALLS_H
