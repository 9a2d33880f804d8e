//===- Memory.cpp - Scratch memory, constants and copies ------------------===//

#include "Call.h"

#include <atomic>
#include <cstdlib>

using namespace heddle;

struct heddle::Allocation {
  void *pointer;
  Allocation *next;
};

void *heddleAllocate(int64_t bytes) {
  Call &call = Call::current();
  if (bytes < 0)
    call.fail(kInvalidArgument, "a temporary array has a negative size");
  if (bytes <= 0 || !call.enterContext())
    return nullptr;
  auto *allocation = static_cast<Allocation *>(malloc(sizeof(Allocation)));
  if (!allocation) {
    call.fail(kDriverError, "out of host memory");
    return nullptr;
  }
  if (!call.check(call.driver->cuMemAllocAsync(&allocation->pointer, bytes,
                                               call.stream),
                  "allocate scratch memory")) {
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

void *heddlePlaceResult(void *result, int64_t resultBytes, int64_t bytes) {
  return bytes == resultBytes ? result : heddleAllocate(bytes);
}

namespace {
/// Constants stay on the device for good, as a captured graph may refer to
/// them.
struct Constant {
  Constant *next;
  unsigned long long contextId;
  const void *data;
  void *copy;
};
} // namespace

static std::atomic<Constant *> constants;

static void *findConstant(const Call &call, const void *data) {
  for (Constant *known = constants.load(); known; known = known->next)
    if (known->data == data && known->contextId == call.contextId)
      return known->copy;
  return nullptr;
}

void *heddleGetConstant(const void *data, int64_t bytes) {
  Call &call = Call::current();
  if (bytes == 0 || !call.enterContext())
    return nullptr;
  if (void *copy = findConstant(call, data))
    return copy;
  const cuda::Driver &driver = *call.driver;
  SetUp setUp(driver);
  void *copy = findConstant(call, data);
  const char *what = "copy a constant to the device";
  if (copy || !call.check(driver.cuMemAlloc_v2(&copy, bytes), what))
    return copy;

  // A stream of its own keeps the copy out of a graph that is being captured.
  cuda::Handle stream = nullptr;
  if (call.check(driver.cuStreamCreate(&stream, cuda::kStreamNonBlocking),
                 what)) {
    call.check(driver.cuMemcpyHtoDAsync_v2(copy, data, bytes, stream), what);
    call.check(driver.cuStreamSynchronize(stream), what);
    driver.cuStreamDestroy_v2(stream);
  }
  auto *constant = call.isRunning()
                       ? static_cast<Constant *>(malloc(sizeof(Constant)))
                       : nullptr;
  if (!constant) {
    call.fail(kDriverError, "out of host memory");
    driver.cuMemFree_v2(copy);
    return nullptr;
  }
  *constant = {constants.load(), call.contextId, data, copy};
  constants.store(constant);
  return copy;
}
