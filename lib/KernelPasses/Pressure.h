//===- Pressure.h - How many registers code keeps live ----------*- C++ -*-===//

#ifndef HEDDLE_LIB_KERNELPASSES_PRESSURE_H
#define HEDDLE_LIB_KERNELPASSES_PRESSURE_H

#include "mlir/Analysis/Liveness.h"
#include "mlir/IR/SymbolTable.h"

#include <map>

namespace heddle {

/// Estimates, in 32-bit registers, the values of a function that are live at
/// once.
class Pressure {
public:
  /// A kernel's arguments are constants, and take no registers.
  Pressure(mlir::Operation *function, bool isKernel, unsigned callDepth = 0);

  /// The most that is live at an op directly in `block`, or in what that calls.
  int64_t getPeak(mlir::Block *block) const { return peaks.lookup(block); }

private:
  /// The scalars of a value. Putting aggregates together and taking them apart
  /// moves nothing, so those ops share their operands' cells.
  using Cells = std::vector<unsigned>;
  class LiveSet;

  void addCells(mlir::Type type, bool isFree, Cells &cells);
  const Cells &getCells(mlir::Value value);
  int64_t getCalleePeak(mlir::Operation *op);
  void scan(mlir::Block &block, LiveSet live);

  mlir::Operation *function;
  bool isKernel;
  unsigned callDepth;
  mlir::Liveness liveness;
  llvm::DenseMap<mlir::Block *, int64_t> peaks;
  std::map<void *, Cells> valueCells;
  /// Cell 0 is for constants, which take no register.
  std::vector<int64_t> cellBits{0};
  llvm::DenseMap<mlir::Operation *, int64_t> calleePeaks;
};

} // namespace heddle

#endif // HEDDLE_LIB_KERNELPASSES_PRESSURE_H
