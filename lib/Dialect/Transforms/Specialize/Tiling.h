//===- Tiling.h - The tiles of a GEMM, and their order ----------*- C++ -*-===//

#ifndef HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_TILING_H
#define HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_TILING_H

#include "RoleBuilder.h"

namespace heddle {

/// Where a block's tile starts.
struct Tile {
  llvm::SmallVector<mlir::Value> batch;
  mlir::Value row;
  mlir::Value column;
};

/// Where one step of the sums starts.
struct Depth {
  llvm::SmallVector<mlir::Value> outer;
  mlir::Value k;
};

/// Counts the tiles on the host, and walks them in a role. The counts are
/// constants as far as the sizes are.
class Tiling {
public:
  Tiling(IntBuilder &host, GemmOp gemm, const Schedule &schedule);

  /// The clusters that the whole result takes, as an index.
  mlir::Value getClusters() const { return clusters; }

  /// The steps along K. A dynamic count is at least 1, as loads from an empty
  /// array read zeros.
  mlir::Value getSteps() const { return steps; }

  /// Continues in a loop over this block's tiles.
  Tile enterTiles(RoleBuilder &b, bool persistent) const;

  Depth getDepth(RoleBuilder &b, mlir::Value step) const;

private:
  Schedule schedule;
  llvm::SmallVector<mlir::Value> batch;
  llvm::SmallVector<mlir::Value> outerK;
  mlir::Value rows;
  mlir::Value columns;
  mlir::Value stepsOfRun;
  mlir::Value steps;
  mlir::Value tiles;
  mlir::Value clusters;
};

} // namespace heddle

#endif // HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_TILING_H
