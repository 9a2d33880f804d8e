//===- Checks.cpp - Checking the arguments of a call ----------------------===//

#include "Call.h"
#include "heddle/Runtime/Array.h"

#include <algorithm>
#include <cinttypes>

using namespace heddle;

void heddleAssert(int64_t condition, const char *text) {
  if (!condition)
    Call::current().fail(kInvalidArgument, "assertion failed: %s", text);
}

/// Whether the sizes and strides are not negative, and span less than any
/// address space, so that no arithmetic on them overflows.
static bool hasSoundSizes(ArrayNumbers array) {
  constexpr double limit = 0x1p56;
  double span = 0;
  double elements = 1;
  for (int64_t dim = 0; dim < array.rank(); ++dim) {
    if (array.size(dim) < 0 || (array.stride(dim) < 0 && !array.isEmpty()))
      return false;
    span += double(array.size(dim) - 1) * double(array.stride(dim));
    elements *= double(array.size(dim));
  }
  return elements == 0 || (span < limit && elements < limit);
}

void heddleCheckArray(const char *name, const int64_t *numbers, int64_t offset,
                      int64_t alignment, int64_t written) {
  Call &call = Call::current();
  ArrayNumbers array(numbers);
  if (!hasSoundSizes(array))
    call.fail(kInvalidArgument,
              "%s has a size or stride that is negative or too large", name);
  if (!call.isRunning() || array.isEmpty())
    return;
  call.someArray = array.first();
  if (array.first() == 0)
    call.fail(kInvalidArgument, "%s is a null pointer", name);
  else if ((array.first() - offset) % alignment != 0)
    call.fail(
        kInvalidArgument,
        "%s is misaligned: its buffer must start on a multiple of %" PRId64
        " bytes, and its first element is at %#" PRIx64,
        name, alignment, array.first());
  else if (written && mayOverlapItself(array))
    call.fail(kInvalidArgument, "the output %s has elements that may overlap",
              name);
}

void heddleCheckDisjoint(const char *name, const int64_t *array,
                         const char *otherName, const int64_t *other,
                         int64_t sameIsFine) {
  Call &call = Call::current();
  ArrayNumbers a(array);
  ArrayNumbers b(other);
  if (call.isRunning() && !(sameIsFine && a.isSame(b)) && mayOverlap(a, b))
    call.fail(kInvalidArgument, "the output %s overlaps %s", name, otherName);
}

/// In the order of their addresses, an array can only meet those that start
/// before it ends.
void heddleCheckAllDisjoint(NamedArray *arrays, int64_t count) {
  if (!Call::current().isRunning())
    return;
  auto getStart = [](const NamedArray &named) {
    return ArrayNumbers(named.array).first();
  };
  std::sort(arrays, arrays + count,
            [&](auto &x, auto &y) { return getStart(x) < getStart(y); });
  for (NamedArray *low = arrays; low != arrays + count; ++low) {
    ArrayNumbers array(low->array);
    int64_t end = array.first() + array.elementBytes();
    for (int64_t dim = 0; dim < array.rank() && !array.isEmpty(); ++dim)
      end += (array.size(dim) - 1) * array.stride(dim);
    for (NamedArray *high = low + 1;
         high != arrays + count && getStart(*high) < end; ++high) {
      auto [output, other] =
          high->written ? std::pair{high, low} : std::pair{low, high};
      if (output->written)
        heddleCheckDisjoint(output->name, output->array, other->name,
                            other->array, 0);
    }
  }
}

void heddleCheckResultSize(const char *name, int64_t dim, int64_t given,
                           int64_t size) {
  Call &call = Call::current();
  if (call.code != kSuccess)
    return;
  if (size < 0)
    call.fail(kInvalidArgument, "%s would have a negative size", name);
  else if (call.querying)
    *call.sizes++ = size;
  else if (given != size)
    call.fail(kInvalidArgument,
              "dimension %" PRId64 " of %s must be %" PRId64 ", not %" PRId64,
              dim, name, size, given);
}
