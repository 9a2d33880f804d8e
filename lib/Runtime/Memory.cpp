//===- Memory.cpp - Scratch memory, copies and tensor maps ----------------===//

#include "Call.h"

#include <cstdlib>
#include <cstring>

using namespace heddle;

struct heddle::Allocation {
  void *pointer;
  Allocation *next;
};

void *heddleAllocate(int64_t bytes) {
  Call &call = Call::current();
  if (bytes == 0 || !call.enterContext())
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

void heddleEncodeTensorMap(void *map, void *first, const int64_t *description) {
  Call &call = Call::current();
  if (!call.enterContext())
    return;
  constexpr int maxRank = 5;
  auto elementBytes = static_cast<unsigned>(description[0]);
  auto lineBytes = static_cast<unsigned>(description[1]);
  auto rank = static_cast<unsigned>(description[3]);
  unsigned box[maxRank] = {lineBytes / elementBytes,
                           static_cast<unsigned>(description[2]), 1, 1, 1};
  const unsigned steps[maxRank] = {1, 1, 1, 1, 1};
  uint64_t sizes[maxRank];
  uint64_t strides[maxRank];
  for (unsigned dim = 0; dim < rank; ++dim) {
    sizes[dim] = description[4 + 2 * dim];
    strides[dim] = description[5 + 2 * dim];
  }

  // The driver numbers its unsigned types and its swizzles by their size.
  int type = __builtin_ctz(elementBytes);
  int swizzle = __builtin_ctz(lineBytes / 16);
  alignas(128) char encoded[kTensorMapBytes];
  cuda::Result result = call.driver->cuTensorMapEncodeTiled(
      encoded, type, rank, first, sizes, strides + 1, box, steps,
      /*interleave=*/0, swizzle, cuda::kPromoteTo256Bytes, /*fillWithNaN=*/0);
  // On a GPU without tensor maps, the launch has the better error to give.
  constexpr int firstWithTensorMaps = 90;
  if (result == 0)
    memcpy(map, encoded, sizeof encoded);
  else if (call.getCapability() >= firstWithTensorMaps)
    call.check(result, "encode a tensor map");
}
