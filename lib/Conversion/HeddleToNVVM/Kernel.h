//===- Kernel.h - The kernel being built ------------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_CONVERSION_HEDDLETONVVM_KERNEL_H
#define HEDDLE_LIB_CONVERSION_HEDDLETONVVM_KERNEL_H

#include "Parameters.h"
#include "heddle/Dialect/IR/Ops.h"

namespace heddle {

/// What the lowering of every role of one launch shares.
class Kernel {
public:
  Kernel(const Chip &chip, LaunchOp launch, mlir::LLVM::LLVMFuncOp function,
         unsigned waitLimitMs)
      : chip(chip), launch(launch), function(function), parameters(function),
        waitLimitMs(waitLimitMs) {}

  /// A pointer `offset` bytes into the block's shared memory.
  mlir::Value getShared(IntBuilder &b, mlir::Value offset) const;
  mlir::Value getBarrier(IntBuilder &b, mlir::FlatSymbolRefAttr barriers,
                         mlir::Value index);

  int64_t getClusterBlocks(int64_t axis) {
    return launch.getClusterShape()[axis];
  }
  /// How far apart the ranks of neighbours along `axis` are.
  int64_t getRankStride(int64_t axis) {
    return axis == 0 ? 1 : getClusterBlocks(0);
  }
  mlir::Value getClusterRank(IntBuilder &b);
  mlir::Value getClusterPosition(IntBuilder &b, int64_t axis);

  const Chip &chip;
  LaunchOp launch;
  mlir::LLVM::LLVMFuncOp function;
  Parameters parameters;
  unsigned waitLimitMs;
  /// The start of shared memory.
  mlir::Value shared;
  /// Whether wgmma reads tiles, and whether any are of f32.
  bool hasWgmma = false;
  bool multipliesTf32 = false;
  /// Whether the copy engine writes tiles.
  bool loadsInBulk = false;
};

/// What the lowering of one role's ops needs to know.
struct Role {
  Kernel &kernel;
  RoleOp op;
  /// Whether all threads run the body, or only an elected one.
  bool collective = false;
  /// The thread's place in its team. The assembler can tell that `warp` is the
  /// same in all lanes, and keeps what follows from it in uniform registers.
  mlir::Value warp;
  mlir::Value lane;
  /// A variable that holds the staging buffer to use next.
  mlir::Value nextStagingBuffer;
  /// The hardware barrier that is this role's own.
  int64_t barrierNumber = 0;
  mlir::Value team = {};
  /// Whether its threads read tiles themselves, and not through wgmma.
  bool readsByLanes = false;

  int64_t getTeamWarps() {
    return op.getTeamWarpgroups() * kernel.chip.warpsPerWarpgroup;
  }
  int64_t getThreads() {
    return int64_t(op.getWarpgroups()) * kernel.chip.warpgroupSize();
  }

  llvm::SmallVector<mlir::Value> getHostValues(mlir::ValueRange captures);
  /// The array that the role captures, or picks, as `memref`.
  KernelArray getArray(mlir::Value memref);
};

/// Whether this is the one lane that the warp elects, the same every time.
mlir::Value electLane(IntBuilder &b);

/// Orders this thread's accesses to shared memory before those of the copy
/// engine and of wgmma.
void fenceForAsyncUnits(IntBuilder &b);

/// Inline PTX with a result of `type`, or none. It has side effects unless it
/// has a result and leaves memory alone.
mlir::Value buildAssembly(IntBuilder &b, mlir::Type type, llvm::StringRef text,
                          llvm::StringRef constraints,
                          mlir::ValueRange operands);

/// The cache policy operand of a bulk copy, or null for the default.
mlir::Value getCacheHint(IntBuilder &b, bool evictFirst);

/// Forbids LLVM and ptxas to unroll `loop`.
void keepRolled(mlir::scf::ForOp loop);

/// The mask of all lanes of a warp.
inline mlir::Value getAllLanes(IntBuilder &b) { return b.i32(-1); }

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_HEDDLETONVVM_KERNEL_H
