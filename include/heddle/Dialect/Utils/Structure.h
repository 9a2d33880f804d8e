//===- Structure.h - Control flow under a type conversion -------*- C++ -*-===//

#ifndef HEDDLE_DIALECT_UTILS_STRUCTURE_H
#define HEDDLE_DIALECT_UTILS_STRUCTURE_H

#include "mlir/Transforms/DialectConversion.h"

namespace heddle {

/// Lets slots, tiles and accumulators change their type in whatever only passes
/// them on: `scf` ops, `arith.select` and `ub.poison`.
void addStructurePatterns(const mlir::TypeConverter &types,
                          mlir::RewritePatternSet &patterns,
                          mlir::ConversionTarget &target);

} // namespace heddle

#endif // HEDDLE_DIALECT_UTILS_STRUCTURE_H
