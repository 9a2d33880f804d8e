//===- Warp.h - One warp of a role ------------------------------*- C++ -*-===//

#ifndef HEDDLE_LIB_SIMULATOR_WARP_H
#define HEDDLE_LIB_SIMULATOR_WARP_H

#include "Launch.h"

namespace heddle::sim {

/// A warp's rows of an accumulator, as wide as its consumer's part.
struct Sums {
  std::vector<double> values;
  /// The number of the warp's MMA that they wait for, or 0.
  uint32_t mma = 0;
};

/// A warp of a role that runs on all its threads, or the one thread of another.
class Warp : public Thread {
public:
  Warp(Launch &launch, Cluster &cluster, int64_t rank, RoleOp role,
       int64_t index);

  Step resume();
  /// The op that it is blocked at, or null once it has ended.
  mlir::Operation *getCurrentOp() const {
    return next < code.size() ? code[next].op : nullptr;
  }
  /// For messages: this warp, and those that make it `count`.
  std::string getName(int64_t count = 1) const;
  std::string describeWait() const;

  RoleOp role;
  /// Its block's place in the cluster.
  const int64_t rank;
  Clock clock;
  /// Rises whenever it has done something that another warp could see.
  int64_t progress = 0;

private:
  /// The window of a copy, and the tile that it goes to.
  struct Load {
    mlir::Operation *op;
    mlir::Value source;
    mlir::ValueRange indices;
    int64_t offset;
    TileType tile;
    bool clipped = false;
  };

  /// The role's place in a channel, counted from the kernel's start.
  struct Cursor {
    int64_t acquired = 0;
    int64_t waited = 0;
    int64_t turns = 0;
    /// The slots that it has yet to commit or to release, with the ops that
    /// took them.
    std::map<int64_t, mlir::Operation *> held;
  };

  enum class Side : uint8_t { Full, Empty, Turn };

  // Warp.cpp
  Step execute(mlir::Operation *op) override;
  std::optional<Step> executeQuery(mlir::Operation *op);
  ThreadBlock &getBlock(int64_t peer) { return cluster.blocks[peer]; }
  int64_t getBlockId() const;
  int64_t getPosition(int64_t axis) const;
  /// The ranks that differ from its own along just one of `axes`, and its own.
  llvm::SmallVector<int64_t> getPeers(llvm::ArrayRef<int64_t> axes) const;
  Stamp now() const { return {source, clock.get(source)}; }
  mlir::LogicalResult touch(mlir::Operation *op, const Array &array,
                            llvm::ArrayRef<int64_t> indices, bool writes);

  // Barriers.cpp
  std::optional<Step> executeBarrierOp(mlir::Operation *op);
  Barrier &getBarrier(int64_t peer, const ThreadBlock::BarrierKey &key,
                      llvm::function_ref<void(Barrier &)> setUp);
  Barrier *findBarrier(mlir::Operation *op, mlir::FlatSymbolRefAttr name,
                       mlir::Value index, int64_t peer);
  /// With `afterProducts`, whoever waits there learns that they are over.
  mlir::LogicalResult arrive(mlir::Operation *op, Barrier &barrier,
                             bool afterProducts = false);
  Step waitUntil(const Barrier &barrier, bool isOpen);
  Step syncRole(mlir::Operation *op, std::optional<uint64_t> pending);
  mlir::LogicalResult checkTilePlace(mlir::Operation *op, int64_t offset,
                                     TileType tile);

  // Channels.cpp
  std::optional<Step> executeChannelOp(mlir::Operation *op);
  Barrier &getSide(ChannelOp channel, Side side, int64_t index, int64_t peer);
  /// Whether that side counts for both blocks of a pair, in the first.
  bool isPaired(ChannelOp channel, Side side) const;
  /// The number under which it takes turns.
  int64_t getTurnTaker() const;
  Step takeSlot(mlir::Operation *op);
  mlir::LogicalResult checkHeld(mlir::Operation *op, mlir::Value slot,
                                std::optional<bool> acquired);
  mlir::LogicalResult giveUpSlot(mlir::Operation *op);
  mlir::LogicalResult copy(CopyOp op);
  mlir::LogicalResult checkNothingHeld();

  // Loads.cpp
  /// Loads share number `share` of `shares` into the block `peer`.
  mlir::LogicalResult loadShare(const Load &load, int64_t share, int64_t shares,
                                int64_t peer, Stamp end);
  mlir::LogicalResult
  loadInBulk(const Load &load, std::optional<uint64_t> multicast,
             llvm::function_ref<Barrier &(int64_t peer)> getSignal);

  // Accumulators.cpp
  std::optional<Step> executeAccumulatorOp(mlir::Operation *op);
  /// Which rows and columns of an accumulator the warp holds.
  struct Part {
    /// The rows of the accumulator that the warp's sums stand for.
    llvm::SmallVector<int64_t> rows;
    int64_t consumerRow;
    int64_t firstColumn;
    int64_t columns;

    size_t size() const { return rows.size() * columns; }
  };
  Part getPart(AccumulatorType type) const;
  const Sums *getLanded(mlir::Operation *op, mlir::Value accumulator);
  void setSums(mlir::Value result, Sums sums);
  mlir::LogicalResult multiply(MmaLike op);
  /// The element of an array for the place `at`, or a scalar.
  mlir::FailureOr<Scalar> readInput(mlir::Operation *op, mlir::Value input,
                                    llvm::ArrayRef<int64_t> at);
  /// Whether it is the first of the warps that hold the same part of a vector.
  bool isFirstHolder(AccumulatorType type) const;
  mlir::LogicalResult store(StoreOp op);

  // TensorMemory.cpp
  std::optional<Step> executeTensorOp(mlir::Operation *op);
  /// The blocks that its products, and their arrivals, reach.
  llvm::SmallVector<int64_t> getProductBlocks() const;
  /// The sums of `tile` in the block `peer`, or null after an error.
  std::vector<double> *accessSums(mlir::Operation *op, mlir::Value tile,
                                  int64_t peer, Stamp end);
  mlir::LogicalResult multiplyInto(MmaIntoOp op);
  mlir::LogicalResult fetch(FetchOp op);

  // Compute.cpp
  mlir::LogicalResult map(MapOp op);
  mlir::LogicalResult cut(CutOp op);
  mlir::LogicalResult decode(DecodeOp op);
  Step reduce(ReduceLinesOp op);

  // Splits.cpp
  /// A workspace, a part, the number of parts, and that of pieces.
  using Split = std::tuple<const Storage *, int64_t, int64_t, uint64_t>;
  template <typename Op>
  Split getSplit(Op op);
  /// The block of its rank in part `other`, given its `own` part.
  int64_t getBlockOfPart(int64_t other, mlir::Value own);
  template <typename Op>
  mlir::LogicalResult writeSums(Op op);
  /// The first block of the split that has not written its sums.
  template <typename Op>
  std::optional<int64_t> findMissingBlock(Op op);
  Step share(ShareOp op);
  mlir::LogicalResult join(JoinOp op);
  mlir::LogicalResult contribute(ContributeOp op);
  mlir::LogicalResult gather(GatherOp op);

  Launch &launch;
  Cluster &cluster;
  const Code &code;
  size_t next = 0;
  /// Its number among all warps, in its role, and in its team.
  const uint32_t id;
  const int64_t index;
  const int64_t teamWarps;

  /// Itself, its MMAs and its groups of loads as sources of events.
  const unsigned source;
  const unsigned mmaSource;
  const unsigned loadSource;
  uint32_t mmas = 0;
  uint32_t loadGroups = 0;

  llvm::MapVector<mlir::Operation *, Cursor> cursors;
  /// Whether it has done the first half of an op that signals and then waits.
  bool hasSignalled = false;
  int64_t roleSyncs = 0;
  llvm::SmallVector<Split> joined;
  /// What it is blocked on: a barrier, or else the sums of another block.
  const Barrier *awaited = nullptr;
  int64_t awaitedBlock = 0;
};

} // namespace heddle::sim

#endif // HEDDLE_LIB_SIMULATOR_WARP_H
