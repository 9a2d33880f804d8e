//===- Upstream.cpp - What upstream's GPU ops become ----------------------===//
//
// Only libHeddleRuntime has these. Every stream that the code asks for is the
// thread's own, on which Heddle's launches are too. So all work stays in order,
// and an event has nothing to do.
//
//===----------------------------------------------------------------------===//

#include "Call.h"

#include <algorithm>

using namespace heddle;

namespace {
/// A ranked memref. Its sizes and then its strides follow.
struct Descriptor {
  char *allocated;
  char *aligned;
  int64_t offset;
};
} // namespace

/// Calls the driver's `function` in the stream's context, unless the call has
/// failed.
template <typename Function, typename... Arguments>
static void ask(const char *what, Function cuda::Driver::*function,
                Arguments... arguments) {
  Call &call = Call::current();
  if (!call.enterContext())
    return;
  BesideCapture beside(*call.driver);
  call.check((call.driver->*function)(arguments...), what);
}

static bool hasMemoryPool() {
  Call &call = Call::current();
  return call.enterContext() && call.hasMemoryPool();
}

extern "C" {

void mgpuSetDefaultDevice(int32_t ordinal) {
  const char *what = "change the device";
  if (Call::current().isOpen)
    return Call::current().fail(kInvalidArgument, "cannot %s within a call",
                                what);
  int device = 0;
  cuda::Handle context = nullptr;
  ask(what, &cuda::Driver::cuDeviceGet, &device, ordinal);
  ask(what, &cuda::Driver::cuDevicePrimaryCtxRetain, &context, device);
  ask(what, &cuda::Driver::cuCtxSetCurrent, context);
}

void *mgpuStreamCreate() { return heddleGetStream(); }
void mgpuStreamDestroy(void *) {}
void mgpuStreamSynchronize(void *stream) {
  ask("finish the work on the GPU", &cuda::Driver::cuStreamSynchronize, stream);
}

void *mgpuEventCreate() { return heddleGetStream(); }
void mgpuEventDestroy(void *) {}
void mgpuEventRecord(void *, void *) {}
void mgpuStreamWaitEvent(void *, void *) {}
void mgpuEventSynchronize(void *event) { mgpuStreamSynchronize(event); }

/// Unlike scratch memory, this outlives the call.
void *mgpuMemAlloc(uint64_t bytes, void *, bool isHostShared) {
  void *pointer = nullptr;
  const char *what = "allocate device memory";
  if (bytes > 0 && isHostShared)
    ask(what, &cuda::Driver::cuMemAllocManaged, &pointer, bytes,
        cuda::kAttachGlobal);
  else if (bytes > 0 && !hasMemoryPool())
    ask(what, &cuda::Driver::cuMemAlloc_v2, &pointer, bytes);
  else if (bytes > 0)
    ask(what, &cuda::Driver::cuMemAllocAsync, &pointer, bytes,
        heddleGetStream());
  return pointer;
}

void mgpuMemFree(void *pointer, void *) {
  if (!pointer)
    return;
  const char *what = "free device memory";
  int isManaged = 0;
  ask(what, &cuda::Driver::cuPointerGetAttribute, &isManaged,
      cuda::kPointerIsManaged, reinterpret_cast<intptr_t>(pointer));
  if (isManaged || !hasMemoryPool())
    ask(what, &cuda::Driver::cuMemFree_v2, pointer);
  else
    ask(what, &cuda::Driver::cuMemFreeAsync, pointer, heddleGetStream());
}

void mgpuMemcpy(void *target, void *source, size_t bytes, void *stream) {
  if (bytes > 0)
    ask("copy an array", &cuda::Driver::cuMemcpyAsync, target, source, bytes,
        stream);
}

void mgpuMemset16(void *target, uint16_t value, size_t count, void *stream) {
  ask("fill an array", &cuda::Driver::cuMemsetD16Async, target, value, count,
      stream);
}

void mgpuMemset32(void *target, uint32_t value, size_t count, void *stream) {
  ask("fill an array", &cuda::Driver::cuMemsetD32Async, target, value, count,
      stream);
}

void mgpuMemHostRegisterMemRef(int64_t rank, Descriptor *memref,
                               int64_t elementBytes) {
  const auto *sizes = reinterpret_cast<const int64_t *>(memref + 1);
  int64_t span = 1;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (sizes[dim] == 0)
      return;
    span += (sizes[dim] - 1) * sizes[rank + dim];
  }
  ask("register host memory", &cuda::Driver::cuMemHostRegister_v2,
      memref->aligned + memref->offset * elementBytes, span * elementBytes, 0);
}

void mgpuMemHostUnregisterMemRef(int64_t rank, Descriptor *memref,
                                 int64_t elementBytes) {
  const auto *sizes = reinterpret_cast<const int64_t *>(memref + 1);
  if (std::count(sizes, sizes + rank, 0) == 0)
    ask("unregister host memory", &cuda::Driver::cuMemHostUnregister,
        memref->aligned + memref->offset * elementBytes);
}
}
