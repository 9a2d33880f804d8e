//===- ThreadValues.h - What each thread computes ---------------*- C++ -*-===//
//
// Constant propagation for all threads of a block at once. Each thread has its
// own index, so each has its own constants and its own reachable edges.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CHECK_ANALYSIS_THREADVALUES_H
#define HEDDLE_LIB_CHECK_ANALYSIS_THREADVALUES_H

#include "lib/Check/Model.h"

#include <bitset>
#include <set>

namespace heddle {

constexpr int64_t kMaxThreads = 1024;
using Threads = std::bitset<kMaxThreads>;

/// A value in every thread.
struct Lanes {
  /// The threads that may have computed it, and those where it is a constant.
  Threads defined;
  Threads known;
  /// One number for all threads, or one for each.
  llvm::SmallVector<uint64_t, 1> numbers{0};
  /// The numbers derive from addresses in shared memory, which are made up.
  /// They tell barriers apart, but decide no branch.
  bool isAddress = false;

  uint64_t operator[](size_t thread) const {
    return numbers[numbers.size() == 1 ? 0 : thread];
  }

  /// The number that all of `threads` agree on, if they do.
  std::optional<uint64_t> getCommon(const Threads &threads) const;
};

class ThreadValues {
public:
  ThreadValues(llvm::Function &kernel, const BlockShape &shape);

  int64_t getThreadCount() const { return threadCount; }

  /// The threads that may run `block`, or go from it to `next`.
  Threads getThreads(const llvm::BasicBlock *block) const {
    return blocks.lookup(block);
  }
  Threads getThreads(const llvm::BasicBlock *block,
                     const llvm::BasicBlock *next) const {
    return edges.lookup({block, next});
  }

  Lanes get(const llvm::Value *value) const;

private:
  Lanes makeUnknown() const { return {all, {}}; }
  Lanes makeConstant(uint64_t number) const { return {all, all, {number}}; }
  Lanes evaluateMarker(const llvm::CallInst &call) const;
  Lanes evaluateAddress(const llvm::GEPOperator &address) const;
  Lanes evaluate(const llvm::User &user) const;
  Lanes getConstant(const llvm::Constant &constant) const;
  bool join(Lanes &into, const Lanes &other, const Threads &where) const;
  void visit(const llvm::BasicBlock &block);
  void enqueue(const llvm::BasicBlock *block);

  const llvm::DataLayout &layout;
  BlockShape shape;
  int64_t threadCount;
  Threads all;
  llvm::DenseMap<const llvm::BasicBlock *, Threads> blocks;
  llvm::DenseMap<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>,
                 Threads>
      edges;
  llvm::DenseMap<const llvm::Value *, Lanes> values;
  mutable llvm::DenseMap<const llvm::Value *, uint64_t> addresses;
  /// How many more values may differ between threads. This bounds the memory.
  mutable int64_t budget = 100'000;

  std::vector<const llvm::BasicBlock *> order;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> positions;
  std::set<unsigned> worklist;
};

} // namespace heddle

#endif // HEDDLE_LIB_CHECK_ANALYSIS_THREADVALUES_H
