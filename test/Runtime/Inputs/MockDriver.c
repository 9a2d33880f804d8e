// A driver with two devices that prints what it is asked to do. MOCK_CAPABILITY
// sets their compute capability, and MOCK_FAIL names a function that fails.
// Device i has the context 0x100 + i, the stream 0x200 + i, and the memory from
// (i + 1) << 40 on.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ContextBase = 0x100, StreamBase = 0x200, MockError = 999 };

static _Thread_local uintptr_t current, outer;

static int outcome(const char *function) {
  const char *failing = getenv("MOCK_FAIL");
  return failing && strcmp(failing, function) == 0 ? MockError : 0;
}

#define ANSWER(where, value) return *(where) = (value), outcome(__func__)

static int device(void) { return (int)(current - ContextBase); }

int cuInit(unsigned flags) { return outcome(__func__); }
int cuGetErrorString(int error, const char **text) {
  ANSWER(text, "mock failure");
}
int cuDeviceGet(int *result, int ordinal) { ANSWER(result, ordinal); }
int cuCtxGetDevice(int *result) { ANSWER(result, device()); }
int cuCtxGetCurrent(uintptr_t *result) { ANSWER(result, current); }
int cuCtxSetCurrent(uintptr_t context) { ANSWER(&current, context); }
int cuCtxGetId(uintptr_t context, uint64_t *id) { ANSWER(id, context); }
int cuThreadExchangeStreamCaptureMode(int *mode) { return 0; }
int cuFuncSetAttribute(void *function, int name, int value) { return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int ordinal) {
  const char *text = getenv("MOCK_CAPABILITY");
  int capability = text ? (int)strtol(text, NULL, 10) : 90;
  if (attribute == 16)
    ANSWER(value, 100);
  ANSWER(value, attribute == 75 ? capability / 10 : capability % 10);
}

int cuDevicePrimaryCtxRetain(uintptr_t *context, int ordinal) {
  ANSWER(context, ContextBase + ordinal);
}

int cuStreamGetCtx(uintptr_t stream, uintptr_t *context) {
  ANSWER(context, stream - StreamBase + ContextBase);
}

int cuPointerGetAttribute(int *ordinal, int attribute, uintptr_t pointer) {
  ANSWER(ordinal, attribute == 9 ? (int)(pointer >> 40) - 1 : 0);
}

int cuCtxPushCurrent_v2(uintptr_t context) {
  outer = current;
  ANSWER(&current, context);
}

int cuCtxPopCurrent_v2(uintptr_t *context) {
  *context = current;
  ANSWER(&current, outer);
}

int cuMemAllocAsync(uintptr_t *pointer, size_t bytes, uintptr_t stream) {
  printf("allocate %zu bytes on stream %#lx\n", bytes, stream);
  ANSWER(pointer, 0xabc000);
}

int cuDeviceGetMemPool(uintptr_t *pool, int ordinal) { ANSWER(pool, 0x400); }
int cuMemPoolGetAttribute(void *pool, int name, uint64_t *value) {
  ANSWER(value, 0);
}
int cuMemPoolSetAttribute(void *pool, int name, uint64_t *value) { return 0; }
int cuStreamGetCaptureInfo_v2(uintptr_t stream, int *status) {
  ANSWER(status, 0);
}
int cuUserObjectCreate(void) { return MockError; }
int cuGraphRetainUserObject(void) { return MockError; }

int cuMemFreeAsync(uintptr_t pointer, uintptr_t stream) {
  printf("free %#lx on stream %#lx\n", pointer, stream);
  return 0;
}

int cuMemcpyDtoDAsync_v2(void *to, void *from, size_t bytes, void *stream) {
  printf("copy %zu bytes\n", bytes);
  return 0;
}

int cuMemAlloc_v2(uintptr_t *pointer, size_t bytes) {
  ANSWER(pointer, 0xabc000);
}
int cuMemFree_v2(uintptr_t pointer) { return 0; }
int cuMemAllocManaged(uintptr_t *pointer) { ANSWER(pointer, 0xdef000); }
int cuMemsetD16Async(void) { return 0; }
int cuMemsetD32Async(void) { return 0; }
int cuMemHostRegister_v2(void) { return 0; }
int cuMemHostUnregister(void) { return 0; }
int cuMemcpyAsync(void *to, void *from, size_t bytes, void *stream) {
  printf("transfer %zu bytes\n", bytes);
  return outcome(__func__);
}
int cuStreamCreate(uintptr_t *stream, unsigned flags) { ANSWER(stream, 0x300); }
int cuStreamSynchronize(uintptr_t stream) { return 0; }
int cuStreamDestroy_v2(uintptr_t stream) { return 0; }

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream) {
  printf("upload %zu bytes\n", bytes);
  return outcome(__func__);
}

int cuModuleLoadData(uintptr_t *module, const char *image) {
  printf("load %s on device %d\n",
         memcmp(image, "\177ELF", 4) ? "PTX" : "cubin", device());
  ANSWER(module, current);
}

int cuModuleGetFunction(uintptr_t *function, uintptr_t module,
                        const char *name) {
  ANSWER(function, module);
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void *function,
                                                int threads, size_t shared) {
  ANSWER(blocks, 1);
}

int cuOccupancyMaxActiveClusters(int *clusters, void *function, void *config) {
  ANSWER(clusters, 47 - device());
}

// The map holds its arguments, so that two can be compared.
int cuTensorMapEncodeTiled(uint64_t *map, int type, unsigned rank,
                           uint64_t address, const uint64_t *sizes,
                           const uint64_t *strides, const unsigned *box,
                           const unsigned *steps, int interleave, int swizzle,
                           int promotion, int fill) {
  if ((uintptr_t)map % 64 || rank > 5)
    return MockError;
  memset(map, 0, 128);
  map[0] = type | rank << 8 | swizzle << 12 | promotion << 16 |
           interleave << 20 | fill << 24;
  for (unsigned dim = 0; dim < rank; ++dim) {
    map[1 + 3 * dim] = sizes[dim];
    map[2 + 3 * dim] = dim ? strides[dim - 1] : address;
    map[3 + 3 * dim] = box[dim] | steps[dim] << 16;
  }
  return outcome(__func__);
}

struct LaunchConfig {
  unsigned grid[3], block[3], shared;
  uintptr_t stream;
};

// A test may set this to look at each launch.
void (*mockOnLaunch)(const struct LaunchConfig *, void **);

int cuLaunchKernelEx(const struct LaunchConfig *config, uintptr_t function,
                     void **parameters) {
  if (function != current)
    return MockError;
  if (mockOnLaunch)
    mockOnLaunch(config, parameters);
  printf("launch %u x %u on device %d, stream %#lx\n", config->grid[0],
         config->block[0], device(), config->stream);
  return outcome(__func__);
}
