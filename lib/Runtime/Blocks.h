//===- Blocks.h - Scratch memory outside the pool ---------------*- C++ -*-===//

#ifndef HEDDLE_LIB_RUNTIME_BLOCKS_H
#define HEDDLE_LIB_RUNTIME_BLOCKS_H

#include "Call.h"

#include <atomic>
#include <semaphore.h>

namespace heddle {

/// Device memory that the runtime keeps for good, and lends to one graph or one
/// stream at a time.
struct Block {
  Block *next;
  void *pointer;
  int64_t bytes;
  unsigned long long contextId;
  /// Whether a call has it.
  std::atomic<bool> taken;

  /// Of a graph's: the capture and its stream. The semaphore is posted when the
  /// graph is gone.
  uint64_t capture;
  cuda::Handle stream;
  sem_t released;

  /// Of a stream's: that stream, and the end of its last use there.
  unsigned long long streamId;
  cuda::Handle lastUse;
};

/// A block for the `graph` that is being captured. If the blocks of all living
/// graphs would then hold more than `budget` bytes, there is none.
Block *takeGraphBlock(Call &call, int64_t bytes, uint64_t capture,
                      cuda::Handle graph, int64_t budget);

/// A block for the call's stream, on a device without memory pools.
Block *takeStreamBlock(Call &call, int64_t bytes);

/// Lets later work in the call's stream have `block`.
void giveBack(Call &call, Block &block);

} // namespace heddle

#endif // HEDDLE_LIB_RUNTIME_BLOCKS_H
