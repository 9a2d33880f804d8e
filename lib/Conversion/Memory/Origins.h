//===- Origins.h - Where the arrays of host code come from ------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_MEMORY_ORIGINS_H
#define HEDDLE_LIB_CONVERSION_MEMORY_ORIGINS_H
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"

namespace heddle {

enum class Place : uint8_t {
  Host,
  Device,
  /// Managed or registered memory, which both can touch.
  Shared,
  Unknown
};

/// Follows arrays back through views, branches, loops and calls.
class Origins {
public:
  explicit Origins(mlir::ModuleOp module);

  /// The allocations, constants and arguments that `array` may be a view of.
  /// With a `scope`, the search stops at calls and at what is defined outside.
  llvm::SetVector<mlir::Value> find(mlir::Value array,
                                    mlir::Operation *scope = nullptr) const;

  Place getPlace(mlir::Value origin) const;

  /// The function that `op` calls, if it is a call and that has a body.
  mlir::Operation *getCallee(mlir::Operation *op) const;

private:
  llvm::SmallVector<mlir::Value> getSources(mlir::Value array,
                                            bool crossesCalls) const;

  llvm::DenseMap<mlir::Operation *, mlir::Operation *> callees;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Operation *>> calls;
  llvm::DenseSet<mlir::Value> registered;
};

/// The tensors and memrefs that `op` hands to a kernel.
llvm::SmallVector<mlir::Value> getKernelArrays(mlir::Operation *op);

/// Those whose elements `op` reads or writes where it stands, or frees with the
/// host's allocator.
llvm::SmallVector<mlir::Value> getTouchedArrays(mlir::Operation *op);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_MEMORY_ORIGINS_H
