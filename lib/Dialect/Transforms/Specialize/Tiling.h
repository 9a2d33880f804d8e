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

/// A tile, or the part of its sums that one cluster computes.
struct Work {
  Tile tile;
  mlir::Value firstStep;
  mlir::Value steps;
  /// Under a split: among how many clusters this tile is divided, and which one
  /// this is.
  mlir::Value parts;
  mlir::Value part;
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

  /// How many pieces of work there are for the clusters of the launch.
  mlir::Value countWork(RoleBuilder &b) const;
  Work getWork(RoleBuilder &b, mlir::Value index) const;
  Depth getDepth(RoleBuilder &b, mlir::Value step) const;

private:
  /// The tiles of the full waves, and the parts of each tile after those.
  std::pair<mlir::Value, mlir::Value> getSplit(RoleBuilder &b) const;
  Tile getTile(RoleBuilder &b, mlir::Value index) const;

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
