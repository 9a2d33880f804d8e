//===- Runtime.h - What compiled host code calls ----------------*- C++ -*-===//
//
// Upstream's launch calls return nothing, so the status lives in the thread.
// After the first failure of a call, every function here does nothing.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_RUNTIME_H
#define HEDDLE_RUNTIME_RUNTIME_H

#include <cstddef>
#include <cstdint>

namespace heddle {

/// The codes of a status, which the generated C header repeats.
enum StatusCode : uint8_t {
  kSuccess = 0,
  kInvalidArgument = 1,
  kNoDriver = 2,
  kWrongGpu = 3,
  kDriverError = 4,
};

struct Status {
  int64_t code;
  /// Valid until this thread's next call.
  const char *message;
};

constexpr int64_t kTensorMapBytes = 128;

/// Shrinks the grid to the clusters that the device holds at once.
constexpr int64_t kLaunchPersistent = 1;

/// What a compiled library hands to mgpuModuleLoad. A cubin follows the header,
/// and then, unless the cubin is for one architecture only, PTX with a NUL.
struct ImageHeader {
  /// Major version times ten plus minor version.
  int64_t capability;
  int64_t cubinBytes;
  int64_t ptxBytes;
};

} // namespace heddle

extern "C" {

void heddleBeginCall(void *stream);
heddle::Status heddleEndCall();
void *heddleGetStream();

void heddleAssert(int64_t condition, const char *message);
/// Checks an array whose first element is `offset` bytes into its buffer.
void heddleCheckPointer(const char *name, const void *first, int64_t offset);
/// Checks that an output shares no memory with another array. The numbers are
/// those of a MemoryRegion.
void heddleCheckDisjoint(const char *name, const void *first, int64_t lines,
                         int64_t pitch, int64_t lineBytes,
                         const char *otherName, const void *otherFirst,
                         int64_t otherLines, int64_t otherPitch,
                         int64_t otherLineBytes);

/// Stream-ordered memory. What is not freed before is freed when the call ends.
void *heddleAllocate(int64_t bytes);
void heddleFree(void *pointer);
void heddleCopy(void *target, const void *source, int64_t bytes);

/// `description` holds the element's bytes, the box's bytes per line and its
/// lines, the rank, and then a size and a byte stride for each dimension,
/// contiguous one first.
void heddleEncodeTensorMap(void *map, void *first, const int64_t *description);
/// Applies to this thread's next launch.
void heddleSetLaunchFlags(int64_t flags);

// What upstream turns gpu.binary and gpu.launch_func into.
void *mgpuModuleLoad(const void *image, size_t bytes);
void mgpuModuleUnload(void *module);
void *mgpuModuleGetFunction(void *module, const char *name);
void mgpuLaunchKernel(void *kernel, intptr_t gridX, intptr_t gridY,
                      intptr_t gridZ, intptr_t blockX, intptr_t blockY,
                      intptr_t blockZ, int32_t sharedBytes, void *stream,
                      void **parameters, void **extra, size_t parameterCount);
void mgpuLaunchClusterKernel(void *kernel, intptr_t clusterX, intptr_t clusterY,
                             intptr_t clusterZ, intptr_t gridX, intptr_t gridY,
                             intptr_t gridZ, intptr_t blockX, intptr_t blockY,
                             intptr_t blockZ, int32_t sharedBytes, void *stream,
                             void **parameters, void **extra);
}

#endif // HEDDLE_RUNTIME_RUNTIME_H
