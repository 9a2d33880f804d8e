//===- Blocks.cpp - Scratch memory outside the pool -----------------------===//

#include "Blocks.h"

using namespace heddle;

static Block *graphBlocks;
static Block *streamBlocks;

static Block *createBlock(Call &call, Block *&list, int64_t bytes) {
  auto *block = call.create<Block>();
  if (!block || !call.check(call.driver->cuMemAlloc_v2(&block->pointer, bytes),
                            "allocate scratch memory")) {
    free(block);
    return nullptr;
  }
  sem_init(&block->released, 0, 0);
  block->bytes = bytes;
  block->contextId = call.contextId;
  block->next = list;
  list = block;
  return block;
}

/// The smallest block of the call's context that is large enough and `isFree`.
template <typename Predicate>
static Block *findBlock(const Call &call, Block *list, int64_t bytes,
                        Predicate isFree) {
  Block *best = nullptr;
  for (Block *block = list; block; block = block->next)
    if (block->contextId == call.contextId && block->bytes >= bytes &&
        !block->taken && (!best || block->bytes < best->bytes) &&
        isFree(*block))
      best = block;
  return best;
}

static bool isReleased(Block &block) {
  int posts = 0;
  sem_getvalue(&block.released, &posts);
  return posts > 0;
}

static int64_t countLivingBytes(const Call &call) {
  int64_t bytes = 0;
  for (Block *block = graphBlocks; block; block = block->next)
    if (block->contextId == call.contextId && !isReleased(*block))
      bytes += block->bytes;
  return bytes;
}

static void releaseWithGraph(Call &call, Block &block, cuda::Handle graph) {
  // The C library's function outlives this library, which may be unloaded
  // first.
  auto release =
      reinterpret_cast<void (*)(void *)>(reinterpret_cast<intptr_t>(sem_post));
  cuda::Handle object = nullptr;
  const char *what = "give scratch memory to the graph";
  if (call.check(call.driver->cuUserObjectCreate(&object, &block.released,
                                                 release, 1, /*noSync=*/1),
                 what))
    call.check(
        call.driver->cuGraphRetainUserObject(graph, object, 1, /*move=*/1),
        what);
}

Block *heddle::takeGraphBlock(Call &call, int64_t bytes, uint64_t capture,
                              cuda::Handle graph, int64_t budget) {
  // The driver gives a large block whole pages, and they all count.
  constexpr int64_t page = 2 << 20;
  if (bytes > page / 2)
    bytes = (bytes + page - 1) / page * page;
  SetUp setUp(*call.driver);
  Block *block = findBlock(call, graphBlocks, bytes, [&](Block &own) {
    return own.capture == capture && own.stream == call.stream;
  });
  if (!block) {
    int64_t room = budget - countLivingBytes(call);
    block = findBlock(call, graphBlocks, bytes, [&](Block &old) {
      return old.bytes <= room && isReleased(old);
    });
    if (block)
      sem_trywait(&block->released);
    else if (bytes <= room)
      block = createBlock(call, graphBlocks, bytes);
    if (!block)
      return nullptr;
    block->capture = capture;
    block->stream = call.stream;
    releaseWithGraph(call, *block, graph);
  }
  block->taken = true;
  return block;
}

Block *heddle::takeStreamBlock(Call &call, int64_t bytes) {
  const cuda::Driver &driver = *call.driver;
  SetUp setUp(driver);
  const char *what = "allocate scratch memory without a memory pool";
  // A destroyed stream's handle may be reused while its work still runs.
  unsigned long long streamId = 0;
  if (!call.check(driver.cuStreamGetId
                      ? driver.cuStreamGetId(call.stream, &streamId)
                      : cuda::kNotSupported,
                  what))
    return nullptr;
  Block *block = findBlock(call, streamBlocks, bytes, [&](Block &old) {
    return old.lastUse &&
           (old.streamId == streamId || driver.cuEventQuery(old.lastUse) == 0);
  });
  if (!block) {
    // Sizes that keep growing must not leave a block behind at each call.
    int64_t step = 1;
    while (step <= bytes / 8)
      step *= 2;
    block = createBlock(call, streamBlocks, (bytes + step - 1) / step * step);
    if (!block || !call.check(driver.cuEventCreate(&block->lastUse,
                                                   cuda::kEventWithoutTiming),
                              what))
      return nullptr;
  }
  block->streamId = streamId;
  block->taken = true;
  return block;
}

void heddle::giveBack(Call &call, Block &block) {
  if (!block.lastUse ||
      call.check(call.driver->cuEventRecord(block.lastUse, call.stream),
                 "free scratch memory"))
    block.taken = false;
}
