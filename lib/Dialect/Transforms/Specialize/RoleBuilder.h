//===- RoleBuilder.h - Building the body of a role --------------*- C++ -*-===//

#ifndef HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_ROLEBUILDER_H
#define HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_ROLEBUILDER_H

#include "heddle/Dialect/IR/Ops.h"
#include "heddle/Dialect/Utils/IntBuilder.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

namespace heddle {

/// Adds a role to a launch, and builds its body.
class RoleBuilder : public IntBuilder {
public:
  RoleBuilder(LaunchOp launch, llvm::StringRef name, int64_t warpgroups,
              std::optional<int64_t> registers, int64_t teams = 1)
      : IntBuilder(launch.getLoc(), launch.getContext()) {
    setInsertionPointToEnd(launch.getBody());
    role = RoleOp::create(*this, name, warpgroups, mlir::ValueRange(),
                          registers ? getI64IntegerAttr(*registers) : nullptr,
                          StagingAttr(), teams);
    createBlock(&role.getBodyRegion());
  }

  /// What stands for the host's `value` in the role: a capture, or a constant.
  Value use(Value value) {
    mlir::TypedAttr constant;
    if (matchPattern(value, mlir::m_Constant(&constant)))
      return mlir::arith::ConstantOp::create(*this, constant);
    return capture(value);
  }

  Value capture(Value value) {
    auto known = llvm::find(role.getCaptures(), value);
    if (known != role.getCaptures().end())
      return role.getBody()->getArgument(known - role.getCaptures().begin());
    role.getCapturesMutable().append(value);
    return role.getBody()->addArgument(value.getType(), getLoc());
  }

  /// The host's value number `index` of `values`.
  Value pick(Value index, mlir::ValueRange values) {
    mlir::OpFoldResult first = getAsOpFoldResult(values.front());
    if (llvm::all_of(values, [&](Value value) {
          return getAsOpFoldResult(value) == first;
        }))
      return use(values.front());
    return PickOp::create(*this, values.front().getType(), index,
                          llvm::map_to_vector(values, [&](Value value) {
                            return capture(value);
                          }));
  }

  /// A variable of each thread, which is 0 at the role's start.
  Value addVariable() {
    InsertionGuard guard(*this);
    setInsertionPointToStart(role.getBody());
    return createVariable(0);
  }

  /// Starts a loop in steps of `step`, and continues in its body.
  Value enterLoop(Operand begin, Operand end, Operand step) {
    Value first = i32(begin);
    Value last = i32(end);
    auto loop = mlir::scf::ForOp::create(*this, first, last, i32(step));
    setInsertionPointToStart(loop.getBody());
    return loop.getInductionVar();
  }

private:
  RoleOp role;
};

} // namespace heddle

#endif // HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_ROLEBUILDER_H
