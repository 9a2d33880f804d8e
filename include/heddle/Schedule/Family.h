//===- Family.h - The families of matrix instructions -----------*- C++ -*-===//

#ifndef HEDDLE_SCHEDULE_FAMILY_H
#define HEDDLE_SCHEDULE_FAMILY_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace heddle {

enum class Family : uint8_t { Wgmma, MmaSync, Fma };

/// The shape of one warpgroup MMA: 64 rows, 8 to 256 columns, 32 bytes of K.
constexpr int64_t kWgmmaRows = 64;
constexpr int64_t kWgmmaColumnStep = 8;
constexpr int64_t kWgmmaMaxColumns = 256;
constexpr int64_t kWgmmaDepthBytes = 32;

/// A consumer is the unit that holds one part of a tile's sums.
struct FamilyTraits {
  llvm::StringRef name;
  int64_t warpsPerConsumer;
  /// A part's rows and columns, and a tile's depth, are multiples of these.
  int64_t rowStep;
  int64_t columnStep;
  int64_t depthStep;
  int64_t maxColumns;
  int64_t operandBytes;
  /// Whether a producer warpgroup loads the tiles, or the consumers do.
  bool hasProducer;
};

inline FamilyTraits getTraits(Family family) {
  switch (family) {
  case Family::Wgmma:
    return {"wgmma",          4, kWgmmaRows, kWgmmaColumnStep, 16,
            kWgmmaMaxColumns, 2, true};
  case Family::MmaSync:
    return {"mma_sync", 1, 16, 16, 16, 256, 2, false};
  default:
    return {"fma", 1, 16, 8, 8, 256, 4, false};
  }
}

} // namespace heddle

#endif // HEDDLE_SCHEDULE_FAMILY_H
