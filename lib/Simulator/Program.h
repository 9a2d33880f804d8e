//===- Program.h - Regions as lists of instructions -------------*- C++ -*-===//

#ifndef HEDDLE_LIB_SIMULATOR_PROGRAM_H
#define HEDDLE_LIB_SIMULATOR_PROGRAM_H

#include "Scalars.h"

#include <functional>
#include <map>

namespace heddle::sim {

struct Instruction {
  static constexpr int64_t kNext = -1;

  mlir::Operation *op;
  /// Works on a thread's cells, and returns where to go on. If it is null, the
  /// thread runs `op` in its own way.
  std::function<int64_t(Cell *)> run;
};

/// A region with jumps in place of `scf` ops, so that a thread can stop
/// anywhere.
using Code = std::vector<Instruction>;

/// The code of one function, with a place among a thread's cells for each
/// value.
class Program {
public:
  explicit Program(mlir::Operation *function);

  const Code &getCode(mlir::Region &region);
  unsigned locate(mlir::Value value) const { return places.at(value); }
  size_t countCells() const { return places.size(); }

private:
  void append(mlir::Block &block, Code &code);
  void append(mlir::Operation *op, Code &code);
  void appendScalar(mlir::OpResult result, ScalarFunction function, Code &code);
  void appendMoves(mlir::Operation *op, mlir::ValueRange targets,
                   mlir::ValueRange sources, Code &code);
  /// Appends `body`, with a jump over it unless `enters`.
  void appendGuarded(mlir::Operation *op, std::function<bool(Cell *)> enters,
                     Code &code, llvm::function_ref<void()> body);
  std::function<bool(Cell *)> isTrue(mlir::Value condition) const;

  llvm::DenseMap<mlir::Value, unsigned> places;
  std::map<mlir::Region *, Code> codes;
};

} // namespace heddle::sim

#endif // HEDDLE_LIB_SIMULATOR_PROGRAM_H
