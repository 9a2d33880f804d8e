// A driver with two devices that prints what it is asked to do. It refuses the
// tensor maps and launches that cuda.h forbids, and says why.
//
// Device i has the context 0x100 + i, the stream 0x200 + i, and the memory from
// (i + 1) << 40 on. The environment sets the rest:
//   MOCK_CAPABILITY  the compute capability
//   MOCK_FAIL        a function that fails
//   MOCK_NO_POOLS    the devices have no stream-ordered memory
//   MOCK_CAPTURING   another thread captures a graph in global mode
//   MOCK_GREEN       the multiprocessors of the context

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ContextBase = 0x100, StreamBase = 0x200 };
enum {
  InvalidValue = 1,
  NotSupported = 801,
  DuringCapture = 900,
  MockError = 999
};
enum { Multiprocessors = 100, RelaxedCapture = 2 };

static _Thread_local uintptr_t current, outer;
static _Thread_local int captureMode;

typedef struct {
  uintptr_t context;
  int allowedShared;
} Function;

static int readSetting(const char *name, int usual) {
  const char *text = getenv(name);
  return text ? (int)strtol(text, NULL, 10) : usual;
}

static int getCapability(void) { return readSetting("MOCK_CAPABILITY", 90); }

static int getSharedLimit(void) {
  switch (getCapability()) {
  case 75:
    return 64 << 10;
  case 80:
  case 87:
    return 163 << 10;
  case 86:
  case 89:
  case 120:
    return 99 << 10;
  default:
    return 227 << 10;
  }
}

#define REQUIRE(rule)                                                          \
  if (!(rule))                                                                 \
  return fprintf(stderr, "%s needs %s\n", __func__, #rule), InvalidValue

#define UNLESS_CAPTURING()                                                     \
  if (getenv("MOCK_CAPTURING") && captureMode != RelaxedCapture)               \
  return printf("%s ruins the capture\n", __func__), DuringCapture

#define WITH_POOLS()                                                           \
  if (getenv("MOCK_NO_POOLS"))                                                 \
  return NotSupported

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

int cuThreadExchangeStreamCaptureMode(int *mode) {
  int before = captureMode;
  captureMode = *mode;
  ANSWER(mode, before);
}

int cuFuncSetAttribute(Function *function, int name, int value) {
  REQUIRE(value <= getSharedLimit());
  ANSWER(&function->allowedShared, value);
}

int cuDeviceGetAttribute(int *value, int attribute, int ordinal) {
  if (attribute == 16)
    ANSWER(value, Multiprocessors);
  if (attribute == 97)
    ANSWER(value, getSharedLimit());
  ANSWER(value, attribute == 75 ? getCapability() / 10 : getCapability() % 10);
}

int cuCtxGetDevResource(uintptr_t context, unsigned *resource, int type) {
  ANSWER(resource + 24, readSetting("MOCK_GREEN", Multiprocessors));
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
  WITH_POOLS();
  UNLESS_CAPTURING();
  printf("allocate %zu bytes on stream %#lx\n", bytes, stream);
  static uintptr_t used;
  if (getenv("MOCK_DISTINCT"))
    used += (bytes + 255) / 256 * 256 + (1 << 20);
  ANSWER(pointer, 0xabc000 + used);
}

int cuDeviceGetMemPool(uintptr_t *pool, int ordinal) {
  WITH_POOLS();
  ANSWER(pool, 0x400);
}
int cuMemPoolGetAttribute(void *pool, int name, uint64_t *value) {
  ANSWER(value, 0);
}
int cuMemPoolSetAttribute(void *pool, int name, uint64_t *value) { return 0; }
int cuStreamGetCaptureInfo_v2(uintptr_t stream, int *status) {
  ANSWER(status, 0);
}
int cuUserObjectCreate(void) { return MockError; }
int cuGraphRetainUserObject(void) { return MockError; }

int cuDriverGetVersion(int *version) {
  const char *chosen = getenv("MOCK_VERSION");
  *version = chosen ? (int)strtol(chosen, NULL, 10) : 13000;
  return 0;
}

int cuMemFreeAsync(uintptr_t pointer, uintptr_t stream) {
  UNLESS_CAPTURING();
  printf("free %#lx on stream %#lx\n", pointer, stream);
  return 0;
}

int cuMemcpyDtoDAsync_v2(void *to, void *from, size_t bytes, void *stream) {
  printf("copy %zu bytes\n", bytes);
  return 0;
}

int cuMemAlloc_v2(uintptr_t *pointer, size_t bytes) {
  UNLESS_CAPTURING();
  if (getenv("MOCK_NO_POOLS"))
    printf("allocate %zu bytes for good\n", bytes);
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
int cuStreamGetId(uintptr_t stream, uint64_t *id) { ANSWER(id, stream); }
int cuEventCreate(uintptr_t *event, unsigned flags) { ANSWER(event, 0x500); }
int cuEventRecord(uintptr_t event, uintptr_t stream) { return 0; }
int cuEventQuery(uintptr_t event) { return 0; }
int cuStreamSynchronize(uintptr_t stream) { return 0; }
int cuStreamDestroy_v2(uintptr_t stream) { return 0; }

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream) {
  printf("upload %zu bytes\n", bytes);
  return outcome(__func__);
}

int cuModuleLoadData(uintptr_t *module, const char *image) {
  UNLESS_CAPTURING();
  printf("load %s on device %d\n",
         memcmp(image, "\177ELF", 4) ? "PTX" : "cubin", device());
  ANSWER(module, current);
}

int cuModuleGetFunction(Function **function, uintptr_t module,
                        const char *name) {
  *function = malloc(sizeof(Function));
  **function = (Function){module, 48 << 10};
  return outcome(__func__);
}

int cuModuleGetFunctionCount(unsigned *count, uintptr_t module) {
  ANSWER(count, 1);
}

int cuModuleEnumerateFunctions(Function **functions, unsigned count,
                               uintptr_t module) {
  return cuModuleGetFunction(functions, module, "");
}

int cuFuncLoad(Function *function) {
  puts("load a function");
  return outcome(__func__);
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
  // Those of the types up to TFLOAT32_FTZ, in the order of CUtensorMapDataType.
  static const unsigned typeBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  REQUIRE((uintptr_t)map % 64 == 0);
  REQUIRE(type >= 0 && type < 13);
  REQUIRE(rank >= 1 && rank <= 5);
  REQUIRE(address != 0 && address % 16 == 0);
  REQUIRE(interleave == 0 && swizzle >= 0 && swizzle <= 3);
  REQUIRE(promotion >= 0 && promotion <= 3 && fill == 0);
  for (unsigned dim = 0; dim < rank; ++dim) {
    REQUIRE(sizes[dim] >= 1 && sizes[dim] <= 1ULL << 32);
    REQUIRE(box[dim] >= 1 && box[dim] <= 256);
    REQUIRE(steps[dim] >= 1 && steps[dim] <= 8);
    REQUIRE(dim == 0 || strides[dim - 1] % 16 == 0);
    REQUIRE(dim == 0 || strides[dim - 1] < 1ULL << 40);
  }
  unsigned lineBytes = box[0] * typeBytes[type];
  REQUIRE(lineBytes % 16 == 0);
  REQUIRE(swizzle == 0 || lineBytes <= 16U << swizzle);
  // The driver takes narrower boxes, but Heddle's fill their swizzle. One that
  // does not has the wrong type.
  REQUIRE(lineBytes == 16U << swizzle);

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

struct LaunchAttribute {
  uint64_t id;
  unsigned value[16];
};

struct LaunchConfig {
  unsigned grid[3], block[3], shared;
  uintptr_t stream;
  const struct LaunchAttribute *attributes;
  unsigned attributeCount;
};

enum { Cooperative = 2, ClusterShape = 4, Programmatic = 6 };

static int checkAttribute(const struct LaunchConfig *config,
                          const struct LaunchAttribute *attribute) {
  const unsigned *grid = config->grid;
  const unsigned *value = attribute->value;
  if (attribute->id == Cooperative) {
    // One block fits on each multiprocessor.
    REQUIRE(grid[0] * grid[1] * grid[2] <=
            (unsigned)readSetting("MOCK_GREEN", Multiprocessors));
    puts("wait for the whole grid");
    return 0;
  }
  REQUIRE(attribute->id == ClusterShape || attribute->id == Programmatic);
  REQUIRE(getCapability() >= 90);
  if (attribute->id == ClusterShape) {
    REQUIRE(value[0] * value[1] * value[2] <= 8);
    for (int axis = 0; axis < 3; ++axis) {
      REQUIRE(value[axis] >= 1 && grid[axis] % value[axis] == 0);
    }
  }
  return 0;
}

// A test may set this to look at each launch.
void (*mockOnLaunch)(const struct LaunchConfig *, void **);

int cuLaunchKernelEx(const struct LaunchConfig *config, Function *function,
                     void **parameters) {
  const unsigned *grid = config->grid;
  const unsigned *block = config->block;
  REQUIRE(function->context == current);
  REQUIRE(grid[0] >= 1 && grid[0] <= INT32_MAX);
  REQUIRE(grid[1] >= 1 && grid[1] <= 65535 && grid[2] >= 1 && grid[2] <= 65535);
  uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
  REQUIRE(threads >= 1 && threads <= 1024 && block[2] <= 64);
  REQUIRE(config->shared <= (unsigned)function->allowedShared);
  for (unsigned index = 0; index < config->attributeCount; ++index)
    if (checkAttribute(config, &config->attributes[index]))
      return InvalidValue;
  if (mockOnLaunch)
    mockOnLaunch(config, parameters);
  printf("launch %u x %u on device %d, stream %#lx\n", grid[0], block[0],
         device(), config->stream);
  return outcome(__func__);
}
