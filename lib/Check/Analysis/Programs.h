//===- Programs.h - What each group of threads synchronizes on --*- C++ -*-===//
//
// Threads of a warpgroup that take the same branches form a group. Its program
// keeps only setmaxnreg, barriers, and the unknown branches that decide them.
// Waits on memory are not steps; they sit on the edges between steps.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CHECK_ANALYSIS_PROGRAMS_H
#define HEDDLE_LIB_CHECK_ANALYSIS_PROGRAMS_H

#include "Conditions.h"

namespace heddle {

struct Edge {
  unsigned target = 0;
  /// The waits that the group is sure to meet on the way.
  llvm::SmallVector<const llvm::CallInst *, 1> waits;
  /// A wait or a branch, if the group may meet further waits.
  const llvm::Instruction *possibleWait = nullptr;

  bool hasWaits() const { return !waits.empty() || possibleWait; }
};

struct Step {
  enum class Kind : uint8_t {
    Start,
    Increase,
    Decrease,
    BarrierSync,
    BarrierArrive,
    ClusterArrive,
    ClusterWait,
    /// A branch that goes the same way in the whole block.
    Choice,
    /// Something that the analysis cannot follow.
    Opaque,
    Exit,
    /// A loop without end and without steps.
    Spin,
    Trap,
  };

  bool setsRegisters() const {
    return kind == Kind::Increase || kind == Kind::Decrease;
  }

  Kind kind = Kind::Start;
  const llvm::Instruction *instruction = nullptr;
  /// A register count, or a barrier's number and its threads (0 for all).
  int64_t number = 0;
  int64_t threads = 0;
  Condition condition;
  /// For a branch, the edge on which it is taken comes first.
  llvm::SmallVector<Edge, 2> edges;

  /// Whether this step or a later one may set the count.
  bool setsRegistersLater = false;
  /// A decrease at this step or a later one, if there is one.
  const llvm::Instruction *laterDecrease = nullptr;
};

struct Group {
  Threads threads;
  unsigned warpgroup = 0;
  /// Begins with the Start.
  std::vector<Step> steps;
};

/// The groups of a prepared kernel, or nothing if there are too many.
std::optional<std::vector<Group>> buildPrograms(llvm::Function &kernel,
                                                const ThreadValues &values);

} // namespace heddle

#endif // HEDDLE_LIB_CHECK_ANALYSIS_PROGRAMS_H
