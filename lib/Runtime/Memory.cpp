//===- Memory.cpp - Scratch memory and copies -----------------------------===//

#include "Blocks.h"

using namespace heddle;

struct heddle::Allocation {
  void *pointer;
  /// Null if the memory is from the device's pool.
  Block *block;
  bool isCaptured;
  Allocation *next;
};

/// What all graphs together get as blocks of their own. The driver shares any
/// more among graphs, through nodes that allocate. Those keep the next kernel
/// from starting early, and the graph from being instantiated twice.
constexpr int64_t kGraphBytes = 32 << 20;
/// What the device's pool keeps. By default it returns everything at each
/// synchronization, and the next call has to map its memory anew.
constexpr uint64_t kKeptBytes = 256 << 20;

bool Call::hasMemoryPool() {
  static thread_local unsigned long long prepared;
  static thread_local bool exists;
  if (prepared == contextId + 1)
    return exists;
  prepared = contextId + 1;
  SetUp setUp(*driver);
  int device = 0;
  cuda::Handle pool = nullptr;
  exists = driver->cuCtxGetDevice(&device) == 0 &&
           driver->cuDeviceGetMemPool(&pool, device) == 0;
  // Should any of this fail, calls are only slower.
  uint64_t kept = 0;
  if (exists &&
      driver->cuMemPoolGetAttribute(pool, cuda::kPoolReleaseThreshold, &kept) ==
          0 &&
      kept < kKeptBytes) {
    kept = kKeptBytes;
    driver->cuMemPoolSetAttribute(pool, cuda::kPoolReleaseThreshold, &kept);
  }
  return exists;
}

static void findMemory(Call &call, Allocation &allocation, int64_t bytes) {
  const cuda::Driver &driver = *call.driver;
  int status = 0;
  uint64_t capture = 0;
  cuda::Handle graph = nullptr;
  if (!call.check(driver.cuStreamGetCaptureInfo_v2(
                      call.stream, &status, &capture, &graph, nullptr, nullptr),
                  "query the stream"))
    return;
  bool hasPool = call.hasMemoryPool();
  allocation.isCaptured = status == cuda::kCaptureActive;
  if (allocation.isCaptured)
    allocation.block = takeGraphBlock(call, bytes, capture, graph,
                                      hasPool ? kGraphBytes : INT64_MAX);
  else if (!hasPool)
    allocation.block = takeStreamBlock(call, bytes);
  if (allocation.block) {
    allocation.pointer = allocation.block->pointer;
  } else if (call.isRunning()) {
    BesideCapture beside(driver);
    call.check(driver.cuMemAllocAsync(&allocation.pointer, bytes, call.stream),
               "allocate scratch memory");
  }
}

void *heddleAllocate(int64_t bytes) {
  Call &call = Call::current();
  if (bytes < 0)
    call.fail(kInvalidArgument, "a temporary array has a negative size");
  if (bytes <= 0 || !call.enterContext())
    return nullptr;
  auto *allocation = call.create<Allocation>();
  if (allocation)
    findMemory(call, *allocation, bytes);
  if (!allocation || !call.isRunning()) {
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
  if (allocation->block) {
    giveBack(call, *allocation->block);
  } else {
    BesideCapture beside(*call.driver);
    call.check(call.driver->cuMemFreeAsync(allocation->pointer, call.stream),
               "free scratch memory");
  }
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
  if (!copy)
    return nullptr;
  BesideCapture beside(*call.driver);
  if (call.allocations->isCaptured)
    call.fail(kInvalidArgument,
              "code compiled with --copy-tables cannot be captured in a graph");
  else
    call.check(
        call.driver->cuMemcpyHtoDAsync_v2(copy, data, bytes, call.stream),
        "copy the tensor maps");
  return copy;
}

void *heddlePlaceResult(void *result, int64_t resultBytes, int64_t bytes) {
  return bytes == resultBytes ? result : heddleAllocate(bytes);
}
