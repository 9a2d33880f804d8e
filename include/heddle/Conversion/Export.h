//===- Export.h - C entry points --------------------------------*- C++ -*-===//

#ifndef HEDDLE_CONVERSION_EXPORT_H
#define HEDDLE_CONVERSION_EXPORT_H

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace heddle {

/// An argument or a result of an exported function.
struct Parameter {
  enum class Access : uint8_t { Read, Write, Unknown };

  std::string name;
  /// A strided memref or a scalar.
  mlir::Type type;
  Access access = Access::Read;

  /// The dimensions whose sizes, and whose strides, follow an array's pointer.
  llvm::SmallVector<int64_t> getPassedSizes() const;
  llvm::SmallVector<int64_t> getPassedStrides() const;
  /// The names of what C passes for it: itself, and then those sizes and
  /// strides.
  llvm::SmallVector<std::string> getInputNames() const;
};

/// A function's entry point takes `arguments`, then `results`, then a stream.
struct Signature {
  std::string name;
  std::string symbol;
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;
  /// If a result has dynamic sizes: the entry point that takes `arguments`, and
  /// then where to write those sizes.
  std::string sizesSymbol;
  /// The entry point that takes a stream, and loads the module's kernels and
  /// constants ahead of the first call.
  std::string loadSymbol;
};

/// Does the work of `heddle-export-functions`, and returns what it exported.
mlir::FailureOr<std::vector<Signature>> exportFunctions(mlir::ModuleOp module);

/// The type in which a scalar crosses the C interface.
mlir::Type getCScalarType(mlir::Type scalar);

} // namespace heddle

#endif // HEDDLE_CONVERSION_EXPORT_H
