//===- LaunchData.h - What it takes to launch kernels -----------*- C++ -*-===//

#ifndef HEDDLE_LAUNCHDATA_LAUNCHDATA_H
#define HEDDLE_LAUNCHDATA_LAUNCHDATA_H

#include "heddle/Conversion/Export.h"
#include "heddle/LaunchData/Expression.h"

#include <variant>

namespace heddle {

/// The arguments of cuTensorMapEncodeTiled, and where among a kernel's
/// parameters its result goes. If the condition is 0, the kernel does not use
/// the map.
struct TensorMapData {
  int64_t offset = 0;
  Expression condition;
  Expression dataType;
  Expression address;
  std::vector<Expression> sizes;
  /// In bytes, from the second dimension on.
  std::vector<Expression> strides;
  std::vector<Expression> box;
  int64_t swizzle = 0;
  int64_t l2Promotion = 0;
};

struct LaunchStep {
  /// Some bytes of the kernel's parameters.
  struct Range {
    int64_t offset;
    int64_t bytes;
  };
  struct Field : Range {
    Expression value;
  };

  std::string kernel;
  std::array<Expression, 3> grid;
  std::array<Expression, 3> block;
  std::array<Expression, 3> cluster{1, 1, 1};
  Expression sharedBytes;
  bool persistent = false;
  bool cooperative = false;
  bool earlyStart = false;
  int64_t parameterBytes = 0;
  std::vector<Range> parameters;
  std::vector<Field> fields;
  std::vector<TensorMapData> tensorMaps;
};

/// Device memory, whose address later steps know by `name`.
struct AllocateStep {
  std::string name;
  Expression bytes;
  /// Of a constant.
  std::optional<std::string> contents;
};

struct CopyStep {
  Expression target;
  Expression source;
  Expression bytes;
};

/// The inputs are wrong.
struct FailStep {
  std::string message;
};

/// What a call does, if the condition is not 0.
struct CallStep {
  Expression condition;
  std::variant<LaunchStep, AllocateStep, CopyStep, FailStep> action;
};

struct FunctionLaunches {
  std::string name;
  /// The parameters of its C entry point, without the stream.
  std::vector<std::string> inputs;
  std::vector<CallStep> steps;
};

/// Works out what an entry point of `module`, whose host code is in the LLVM
/// dialect, would ask of the runtime.
mlir::FailureOr<FunctionLaunches> describeLaunches(mlir::ModuleOp module,
                                                   const Signature &signature);

llvm::json::Value toJSON(const CallStep &step);

} // namespace heddle

#endif // HEDDLE_LAUNCHDATA_LAUNCHDATA_H
