//===- TensorMaps.cpp - Describing arrays to the copy engine --------------===//

#include "Call.h"
#include "heddle/Runtime/Array.h"

#include <cstring>

using namespace heddle;

constexpr int64_t kPieceBytes = 16;

void heddleEncodeTensorMap(void *map, const int64_t *numbers, int64_t lineBytes,
                           int64_t lines, int64_t flags) {
  Call &call = Call::current();
  if ((flags & kTensorMapUnused) || !call.enterContext())
    return;
  ArrayNumbers array(numbers);
  // A map cannot be empty. One of a single zero reads the same.
  static const char zeros[kPieceBytes] = {};
  bool empty = array.isEmpty();
  int64_t first =
      empty ? reinterpret_cast<intptr_t>(heddleGetConstant(zeros, sizeof zeros))
            : array.first();

  bool flat = array.rank() > kMaxTensorMapRank;
  int64_t rank = flat ? 3 : array.rank();
  uint64_t sizes[kMaxTensorMapRank] = {1, 1, 1, 1, 1};
  // The stride of a single line is never used, but has to look valid.
  uint64_t strides[kMaxTensorMapRank] = {0, kPieceBytes, kPieceBytes,
                                         kPieceBytes, kPieceBytes};
  for (int64_t dim = 0; dim < array.rank() && !empty; ++dim) {
    if (flat && dim >= 2) {
      sizes[2] += (array.size(dim) - 1) * array.stride(dim) / kPieceBytes;
    } else if (array.size(dim) > 1) {
      sizes[dim] = array.size(dim);
      strides[dim] = array.stride(dim);
    }
  }
  if (flat && sizes[2] > INT32_MAX)
    return call.fail(kInvalidArgument, "%s", kTooWideMessage);

  const unsigned box[kMaxTensorMapRank] = {
      static_cast<unsigned>(lineBytes / array.elementBytes()),
      static_cast<unsigned>(lines), 1, 1, 1};
  const unsigned steps[kMaxTensorMapRank] = {1, 1, 1, 1, 1};
  int type = flags & kTensorMapTf32 ? kDriverTypeTf32
                                    : getDriverType(array.elementBytes());
  // The driver numbers its swizzles by their size.
  int swizzle = __builtin_ctzll(lineBytes / kPieceBytes);
  alignas(128) char encoded[kTensorMapBytes];
  cuda::Result result = call.driver->cuTensorMapEncodeTiled(
      encoded, type, static_cast<unsigned>(rank), first, sizes, strides + 1,
      box, steps,
      /*interleave=*/0, swizzle, kDriverL2Promotion, /*fillWithNaN=*/0);
  // On a GPU without tensor maps, the launch has the better error to give.
  constexpr int firstWithTensorMaps = 90;
  if (result == 0)
    memcpy(map, encoded, sizeof encoded);
  else if (call.getCapability() >= firstWithTensorMaps)
    call.check(result, "encode a tensor map");
}
