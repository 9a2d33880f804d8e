//===- Traits.h - Which threads run an op -----------------------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_IR_TRAITS_H
#define HEDDLE_DIALECT_IR_TRAITS_H

#include "mlir/IR/OpDefinition.h"

namespace heddle {

namespace detail {
mlir::LogicalResult verifyInRole(mlir::Operation *op);
} // namespace detail

/// The op runs on the GPU, somewhere within a `heddle.role`.
template <typename Op>
struct InRole : mlir::OpTrait::TraitBase<Op, InRole> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return detail::verifyInRole(op);
  }
};

/// All threads of the role run the op together.
template <typename Op>
struct Collective : mlir::OpTrait::TraitBase<Op, Collective> {};

/// Exactly one thread of the role runs the op.
template <typename Op>
struct SingleThread : mlir::OpTrait::TraitBase<Op, SingleThread> {};

} // namespace heddle

#endif // HEDDLE_DIALECT_IR_TRAITS_H
