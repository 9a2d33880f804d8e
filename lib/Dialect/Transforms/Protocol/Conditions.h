//===- Conditions.h - What a branch tells about a path ----------*- C++ -*-===//
//
// The flag of an i1 is its value. That of a wider integer says whether it is
// above its base: its first value for an induction variable, and 0 for any
// other, which is taken to be a count.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_DIALECT_TRANSFORMS_PROTOCOL_CONDITIONS_H
#define HEDDLE_LIB_DIALECT_TRANSFORMS_PROTOCOL_CONDITIONS_H

#include "SlotState.h"

namespace heddle {

using States = std::vector<SlotState>;

/// The states in which `condition` may have this `outcome`, knowing that.
States assume(const States &states, mlir::Value condition, bool outcome);

/// The same for whether `count` is above 0. That tells nothing if it is an
/// induction variable.
States assumePositive(const States &states, mlir::Value count, bool outcome);

} // namespace heddle

#endif // HEDDLE_LIB_DIALECT_TRANSFORMS_PROTOCOL_CONDITIONS_H
