//===- Limits.h - Bounds on inputs ------------------------------*- C++ -*-===//

#ifndef HEDDLE_RESOURCES_LIMITS_H
#define HEDDLE_RESOURCES_LIMITS_H

#include <cstddef>

namespace heddle {

/// How deep brackets may nest in any file that is read.
constexpr size_t kMaxNesting = 256;

} // namespace heddle

#endif // HEDDLE_RESOURCES_LIMITS_H
