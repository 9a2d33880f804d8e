//===- Region.h - Whether two arrays share memory ---------------*- C++ -*-===//
//
// The compiler asks this about views of one buffer, and the runtime about the
// caller's pointers.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_REGION_H
#define HEDDLE_RUNTIME_REGION_H

#include <cstdint>

namespace heddle {

/// `lines` runs of `lineBytes` bytes, each `pitch` bytes after the last.
struct MemoryRegion {
  int64_t start = 0;
  int64_t lines = 0;
  int64_t pitch = 0;
  int64_t lineBytes = 0;

  int64_t end() const { return start + (lines - 1) * pitch + lineBytes; }
};

/// Exact for contiguous regions and for blocks of one matrix. Otherwise true
/// whenever the address ranges meet.
inline bool mayOverlap(const MemoryRegion &a, const MemoryRegion &b) {
  if (a.lines == 0 || b.lines == 0 || a.end() <= b.start || b.end() <= a.start)
    return false;
  int64_t pitch = a.lines > 1 ? a.pitch : b.pitch;
  if (pitch == 0 || (b.lines > 1 && b.pitch != pitch))
    return true;
  int64_t shift = ((b.start - a.start) % pitch + pitch) % pitch;
  return shift < a.lineBytes || shift + b.lineBytes > pitch;
}

} // namespace heddle

#endif // HEDDLE_RUNTIME_REGION_H
