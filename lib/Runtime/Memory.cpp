//===- Memory.cpp - Scratch memory, constants and copies ------------------===//

#include "Call.h"

#include <atomic>
#include <cstdlib>
#include <semaphore.h>

using namespace heddle;

namespace {

/// Scratch memory of a graph. A node that allocates would stand between two
/// kernels, and keep the second from starting early.
struct Block {
  Block *next;
  void *pointer;
  int64_t bytes;
  unsigned long long contextId;
  /// The capture and the stream that own it, and whether a call of theirs has
  /// it.
  uint64_t capture;
  cuda::Handle stream;
  std::atomic<bool> taken;
  /// Posted when the graph is gone.
  sem_t released;
};

} // namespace

struct heddle::Allocation {
  void *pointer;
  Block *block;
  Allocation *next;
};

/// Larger arrays are left to the driver, which shares them among graphs.
constexpr int64_t kMaxBlockBytes = 32 << 20;
/// What the device's pool keeps. By default it returns everything at each
/// synchronization, and the next call has to map its memory anew.
constexpr uint64_t kKeptBytes = 256 << 20;

static Block *blocks;

static Block *createBlock(Call &call, int64_t bytes) {
  auto *block = static_cast<Block *>(calloc(1, sizeof(Block)));
  if (!block)
    call.fail(kDriverError, "out of host memory");
  if (!block || !call.check(call.driver->cuMemAlloc_v2(&block->pointer, bytes),
                            "allocate scratch memory")) {
    free(block);
    return nullptr;
  }
  sem_init(&block->released, 0, 0);
  block->bytes = bytes;
  block->contextId = call.contextId;
  block->next = blocks;
  return blocks = block;
}

static Block *takeBlock(Call &call, int64_t bytes, uint64_t capture,
                        cuda::Handle graph) {
  SetUp setUp(*call.driver);
  auto find = [&](auto isFree) {
    Block *block = blocks;
    while (block && !(block->contextId == call.contextId &&
                      block->bytes >= bytes && isFree(*block)))
      block = block->next;
    return block;
  };
  Block *block = find([&](Block &own) {
    return own.capture == capture && own.stream == call.stream &&
           !own.taken.exchange(true);
  });
  if (block)
    return block;
  block = find([](Block &old) { return sem_trywait(&old.released) == 0; });
  if (!block)
    block = createBlock(call, bytes);
  if (!block)
    return nullptr;
  block->capture = capture;
  block->stream = call.stream;
  block->taken = true;
  // The C library's function outlives this library, which may be unloaded
  // first.
  auto release =
      reinterpret_cast<void (*)(void *)>(reinterpret_cast<intptr_t>(sem_post));
  cuda::Handle object = nullptr;
  const char *what = "give scratch memory to the graph";
  if (call.check(call.driver->cuUserObjectCreate(&object, &block->released,
                                                 release, 1, /*noSync=*/1),
                 what))
    call.check(
        call.driver->cuGraphRetainUserObject(graph, object, 1, /*move=*/1),
        what);
  return block;
}

static void keepFreedMemory(Call &call) {
  static thread_local unsigned long long prepared;
  if (prepared == call.contextId + 1)
    return;
  prepared = call.contextId + 1;
  const cuda::Driver &driver = *call.driver;
  SetUp setUp(driver);
  int device = 0;
  cuda::Handle pool = nullptr;
  uint64_t kept = 0;
  // Should any of this fail, calls are only slower.
  if (driver.cuCtxGetDevice(&device) == 0 &&
      driver.cuDeviceGetMemPool(&pool, device) == 0 &&
      driver.cuMemPoolGetAttribute(pool, cuda::kPoolReleaseThreshold, &kept) ==
          0 &&
      kept < kKeptBytes) {
    kept = kKeptBytes;
    driver.cuMemPoolSetAttribute(pool, cuda::kPoolReleaseThreshold, &kept);
  }
}

void *heddleAllocate(int64_t bytes) {
  Call &call = Call::current();
  if (bytes < 0)
    call.fail(kInvalidArgument, "a temporary array has a negative size");
  int status = 0;
  uint64_t capture = 0;
  cuda::Handle graph = nullptr;
  if (bytes <= 0 || !call.enterContext() ||
      !call.check(call.driver->cuStreamGetCaptureInfo_v2(
                      call.stream, &status, &capture, &graph, nullptr, nullptr),
                  "query the stream"))
    return nullptr;
  auto *allocation = static_cast<Allocation *>(calloc(1, sizeof(Allocation)));
  if (!allocation) {
    call.fail(kDriverError, "out of host memory");
  } else if (status == cuda::kCaptureActive && bytes <= kMaxBlockBytes) {
    allocation->block = takeBlock(call, bytes, capture, graph);
    if (allocation->block)
      allocation->pointer = allocation->block->pointer;
  } else {
    keepFreedMemory(call);
    call.check(
        call.driver->cuMemAllocAsync(&allocation->pointer, bytes, call.stream),
        "allocate scratch memory");
  }
  if (!call.isRunning()) {
    free(allocation);
    return nullptr;
  }
  allocation->next = call.allocations;
  call.allocations = allocation;
  return allocation->pointer;
}

/// Frees the allocation that `link` points to, and takes it off the list.
static void release(Call &call, Allocation *&link) {
  Allocation *allocation = link;
  if (allocation->block)
    allocation->block->taken = false;
  else
    call.check(call.driver->cuMemFreeAsync(allocation->pointer, call.stream),
               "free scratch memory");
  link = allocation->next;
  free(allocation);
}

void heddleFree(void *pointer) {
  Call &call = Call::current();
  for (Allocation **link = &call.allocations; *link; link = &(*link)->next)
    if ((*link)->pointer == pointer)
      return release(call, *link);
}

void Call::freeAllocations() {
  while (allocations)
    release(*this, allocations);
}

void heddleCopy(void *target, const void *source, int64_t bytes) {
  Call &call = Call::current();
  if (bytes > 0 && target != source && call.enterContext())
    call.check(
        call.driver->cuMemcpyDtoDAsync_v2(target, source, bytes, call.stream),
        "copy an array");
}

void *heddleUpload(const void *data, int64_t bytes) {
  Call &call = Call::current();
  void *copy = heddleAllocate(bytes);
  if (copy && call.allocations->block)
    call.fail(kInvalidArgument,
              "code compiled with --copy-tables cannot be captured in a graph");
  else if (copy)
    call.check(
        call.driver->cuMemcpyHtoDAsync_v2(copy, data, bytes, call.stream),
        "copy the tensor maps");
  return copy;
}

void *heddlePlaceResult(void *result, int64_t resultBytes, int64_t bytes) {
  return bytes == resultBytes ? result : heddleAllocate(bytes);
}
