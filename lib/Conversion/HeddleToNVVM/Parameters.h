//===- Parameters.h - Host values within a kernel ---------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HEDDLETONVVM_PARAMETERS_H
#define HEDDLE_LIB_CONVERSION_HEDDLETONVVM_PARAMETERS_H

#include "heddle/Dialect/Utils/IntBuilder.h"
#include "lib/Conversion/Host/Launch.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace heddle {

/// The parameters of a kernel, which are added as its code asks for them.
class Parameters {
public:
  explicit Parameters(mlir::LLVM::LLVMFuncOp function) : function(function) {}

  mlir::Value get(const KernelParameter &parameter);
  mlir::Value getScalar(IntBuilder &b, mlir::Value value) {
    return fromStorage(b, get({value}), value.getType());
  }
  llvm::ArrayRef<KernelParameter> getAll() const { return all; }

  /// Makes the function a kernel of `threads` threads with these parameters.
  void declare(int64_t threads);

private:
  mlir::LLVM::LLVMFuncOp function;
  llvm::SmallVector<KernelParameter> all;
};

/// A memref of the host. What its type leaves dynamic comes in parameters.
class KernelArray {
public:
  KernelArray(Parameters &parameters, mlir::Value memref)
      : parameters(parameters), memref(memref) {}

  mlir::MemRefType getType() const {
    return mlir::cast<mlir::MemRefType>(memref.getType());
  }

  /// An i32.
  mlir::Value getSize(IntBuilder &b, int64_t dim) const;
  /// In bytes, as an i64.
  mlir::Value getStride(IntBuilder &b, int64_t dim) const;
  mlir::Value getAddress(IntBuilder &b, mlir::ValueRange indices) const;
  /// Whether `indices`, of the first dimensions, are within their sizes.
  mlir::Value isInside(IntBuilder &b, mlir::ValueRange indices) const;
  mlir::Value getTensorMap(const TensorMapBox &box) const;
  /// Decides what mayBeBulkStorable leaves open.
  mlir::Value isBulkStorable(IntBuilder &b) const;

private:
  Parameters &parameters;
  mlir::Value memref;
};

/// The scalars as a vector of their storage type.
mlir::Value packVector(IntBuilder &b, mlir::ValueRange scalars);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HEDDLETONVVM_PARAMETERS_H
