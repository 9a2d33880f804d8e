//===- Ordering.h - What is known to have happened --------------*- C++ -*-===//
//
// A race is two accesses of which neither is known to be over when the other
// starts. That does not depend on the order in which warps happened to run.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_SIMULATOR_ORDERING_H
#define HEDDLE_LIB_SIMULATOR_ORDERING_H

#include "heddle/Dialect/IR/Ops.h"

namespace heddle::sim {

/// Event number `time`, from 1, of a source: a warp, its MMAs, its groups of
/// loads, or the phases of a barrier.
struct Stamp {
  unsigned source;
  uint32_t time;
};

/// A vector clock: the latest event of each source that is surely over.
class Clock {
public:
  uint32_t get(unsigned source) const {
    return source < times.size() ? times[source] : 0;
  }
  bool knows(Stamp stamp) const { return get(stamp.source) >= stamp.time; }
  void learn(Stamp stamp) {
    times.resize(std::max<size_t>(times.size(), stamp.source + 1));
    times[stamp.source] = std::max(times[stamp.source], stamp.time);
  }
  void learn(const Clock &other) {
    for (auto [source, time] : llvm::enumerate(other.times))
      learn({unsigned(source), time});
  }

private:
  std::vector<uint32_t> times;
};

/// A barrier that counts its phases. It also stands for one side of a channel's
/// stage.
struct Barrier {
  /// The end of the current phase.
  Stamp getCompletion() const { return {source, uint32_t(phases + 1)}; }

  void arrive(const Clock &clock) {
    gathered.learn(clock);
    ++arrived;
    addBytes(0);
  }
  /// Announces bytes, or lands them if negative.
  void addBytes(int64_t more) {
    bytes += more;
    if (arrived < arrivals || bytes != 0)
      return;
    gathered.learn(getCompletion());
    published = gathered;
    arrived = 0;
    ++phases;
  }

  std::string name;
  /// The roles whose ops arrive here.
  llvm::SmallVector<RoleOp> signallers;
  int64_t arrivals = 0;
  unsigned source = 0;

  int64_t phases = 0;
  int64_t arrived = 0;
  int64_t bytes = 0;
  Clock gathered;
  /// What a waiter learns.
  Clock published;
};

} // namespace heddle::sim

#endif // HEDDLE_LIB_SIMULATOR_ORDERING_H
