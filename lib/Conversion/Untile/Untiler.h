//===- Untiler.h - A loop over tiles as whole arrays ------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_UNTILE_UNTILER_H
#define HEDDLE_LIB_CONVERSION_UNTILE_UNTILER_H
#include "Formulas.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace heddle {

/// For each dimension of an array, or loop of an op, the counter that moves it
/// from tile to tile.
using Labels = llvm::SmallVector<std::optional<unsigned>, 4>;

/// Rebuilds the body of one loop on whole arrays. The whole of a value is the
/// array of which it is, in every trip, that trip's tile. Null means that there
/// is none, and `obstacle` then says why.
class Untiler {
public:
  /// The new ops go to `b`, which has to end up before the loop.
  Untiler(mlir::LoopLikeOpInterface loop, mlir::ImplicitLocOpBuilder &b);

  /// What the loop's results become.
  mlir::FailureOr<llvm::SmallVector<mlir::Value>> run();

  /// Whether some slice moves through an array in steps of more than one.
  bool hasWideTiles() const;

  std::string obstacle;

private:
  /// The intervals that a counter visits, one right after the other.
  struct Tile {
    /// From the start of the first.
    mlir::AffineExpr shift;
    mlir::AffineExpr size;
    /// The length of all together.
    mlir::AffineExpr extent;
  };

  /// All tiles of a slice. `labels` are those of the array that it is part of.
  struct Window {
    llvm::SmallVector<mlir::AffineExpr> offsets, sizes, strides;
    llvm::SmallVector<int64_t> shape;
    Labels labels;
    bool operator==(const Window &other) const {
      return offsets == other.offsets && sizes == other.sizes &&
             strides == other.strides && shape == other.shape;
    }
  };

  std::nullptr_t fail(const llvm::Twine &reason);

  // Tiles.cpp: what the counters cover.
  std::optional<unsigned> findCounter(mlir::OpFoldResult offset);
  std::optional<Tile> findTile(unsigned counter, mlir::AffineExpr offset,
                               mlir::AffineExpr size);
  mlir::AffineExpr clampToZero(mlir::AffineExpr length);
  /// Those of the smaller array of `slice`.
  Labels getLabels(mlir::OffsetSizeAndStrideOpInterface slice);
  std::optional<Window> getWindow(mlir::OffsetSizeAndStrideOpInterface slice,
                                  const Labels &labels);
  bool isWhole(const Window &window, mlir::Value array);
  bool hasAllCounters(const Labels &labels) const;

  // Whole.cpp: values.
  mlir::Value getWhole(mlir::Value value, const Labels &labels);
  mlir::Value buildWhole(mlir::Value value, const Labels &labels);
  mlir::Value buildSlice(mlir::OffsetSizeAndStrideOpInterface slice,
                         const Labels &labels);
  mlir::Value buildUniform(mlir::Value value, const Labels &labels);
  mlir::Value buildElementwise(mlir::OpResult result, const Labels &labels);
  /// `init`, if given, stands for that of `op`.
  mlir::Operation *buildLinalg(mlir::linalg::LinalgOp op, const Labels &loops,
                               mlir::Value init = {});
  llvm::SmallVector<mlir::OpFoldResult>
  build(llvm::ArrayRef<mlir::AffineExpr> exprs);
  mlir::Value extract(mlir::Value array, const Window &window);
  mlir::Value insert(mlir::Value part, mlir::Value array, const Window &window);

  // Results.cpp: loops on tensors.
  mlir::Value buildResult(mlir::BlockArgument carried);
  mlir::Value buildSum(mlir::Value sum, mlir::Value start, mlir::Value carried,
                       const std::optional<Window> &window);
  mlir::OffsetSizeAndStrideOpInterface findInsertion(mlir::BlockArgument to);
  bool readsOwnTile(mlir::OffsetSizeAndStrideOpInterface slice,
                    mlir::BlockArgument carried);

  // Effects.cpp: loops on memrefs.
  mlir::LogicalResult buildEffects();
  Labels findLabels(mlir::Value memref);
  Labels findLoopLabels(mlir::Operation *op);

  mlir::LoopLikeOpInterface loop;
  mlir::Block &body;
  mlir::ImplicitLocOpBuilder &b;
  Formulas formulas;
  llvm::SmallVector<std::optional<Tile>> tiles;
  llvm::DenseMap<mlir::Value,
                 llvm::SmallVector<std::pair<Labels, mlir::Value>, 1>>
      wholes;
  llvm::SmallVector<std::tuple<mlir::Value, Window, mlir::Value>, 0> slices;
  /// Of the memrefs that the body allocates.
  llvm::DenseMap<mlir::Value, Labels> localLabels;
};

/// The labels of an operand with this `map`, if it has no arithmetic on a loop
/// that is tiled.
std::optional<Labels> applyMap(mlir::AffineMap map, const Labels &loops);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_UNTILE_UNTILER_H
