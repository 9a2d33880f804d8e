//===- SharedMemory.h - The tiles of a block --------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_SIMULATOR_SHAREDMEMORY_H
#define HEDDLE_LIB_SIMULATOR_SHAREDMEMORY_H

#include "Ordering.h"

#include <map>

namespace heddle::sim {

class Warp;

struct TileAccess {
  mlir::Operation *op;
  const Warp *warp;
  int64_t offset;
  TileType type;
  /// When it is over.
  Stamp end;
  /// For a write: its share, of several that together fill the tile.
  std::optional<int64_t> share;
};

/// Holds each tile as a plain row-major matrix, whatever its layout.
class SharedMemory {
public:
  /// The tile's elements, or null after an error.
  float *access(const TileAccess &access);

private:
  struct Tile {
    TileType type;
    std::vector<float> elements;
  };

  std::map<int64_t, Tile> tiles;
  /// The latest read and write of each tile by each warp.
  std::vector<TileAccess> history;
};

} // namespace heddle::sim

#endif // HEDDLE_LIB_SIMULATOR_SHAREDMEMORY_H
