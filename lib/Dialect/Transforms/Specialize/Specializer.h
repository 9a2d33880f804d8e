//===- Specializer.h - Builds the launch for one GEMM -----------*- C++ -*-===//

#ifndef HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_SPECIALIZER_H
#define HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_SPECIALIZER_H

#include "Tiling.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace heddle {

/// An array with a scale for each block of the GEMM's operand number `factor`.
struct ScaleArray {
  mlir::Value array;
  unsigned factor;
  ScaleBlocks blocks;
};

/// Replaces the scaled factors of `gemm` with their sources.
llvm::SmallVector<ScaleArray> takeBlockScales(IntBuilder &host, GemmLike gemm);

class Specializer {
public:
  /// The factors of `gemm` are already swapped, and merged along `wraps`, and
  /// `problem` describes them so.
  Specializer(GemmLike gemm, GemmProblem problem, const Schedule &schedule,
              Wraps wraps)
      : host(gemm.getLoc(), gemm), gemm(gemm), problem(std::move(problem)),
        schedule(schedule), wraps(wraps),
        sumType(getSumType(gemm.getLhs().getType().getElementType())),
        blockScales(takeBlockScales(host, gemm)),
        tiling(createTiling(host, gemm, schedule)),
        hasSums(this->problem.k != 0 && this->problem.outerK != 0),
        traits(getTraits(schedule.family)) {}

  LaunchOp build(const Chip &chip);

private:
  using Value = mlir::Value;
  using ValueRange = mlir::ValueRange;
  using Values = llvm::SmallVector<Value>;

  // Specialize.cpp: the launch.
  TileType getTileType(Value factor, bool isLhs);
  void buildChannel();
  Value enterWork(RoleBuilder &b, int64_t teams = 1);
  /// What stands for some operands of the GEMM during `work`.
  Values use(RoleBuilder &b, const Work &work, mlir::OperandRange operands);
  /// Which matrix of a factor `work` reads. Stacked groups share one.
  Values getBatch(const Work &work, bool isLhs) const {
    return problem.stacks(isLhs) ? Values() : work.tile.batch;
  }

  // Producer.cpp: loading.
  void fillSlot(RoleBuilder &b, const Work &work, Value step);

  void buildProducer();

  // Consumer.cpp: multiplying and storing.
  Values multiply(RoleBuilder &b, Value slot, ValueRange addends);
  static Values finish(RoleBuilder &b, ValueRange sums, Value slot,
                       int64_t pending);
  void passTurn(RoleBuilder &b);
  Values buildSums(RoleBuilder &b, const Work &work, int64_t peeled = 1,
                   llvm::function_ref<void(int64_t)> meanwhile = nullptr);
  Values buildSelfFedSums(RoleBuilder &b, const Work &work);
  static Values getOrigin(const Work &work);
  StoreOp createStore(RoleBuilder &b, ValueRange sums, ValueRange inputs,
                      const Work &work);
  void store(RoleBuilder &b, ValueRange sums, const Work &work);
  void join(RoleBuilder &b, const Work &work);
  void storeSplit(RoleBuilder &b, ValueRange sums, const Work &work);
  void buildConsumer();

  // LateStores.cpp: storing under the next tile's products.
  llvm::SmallVector<llvm::SmallVector<mlir::Type>> getKeptTypes();
  Values keepNothing(RoleBuilder &b);
  Values keep(RoleBuilder &b, ValueRange sums, const Work &work);
  void storeRun(RoleBuilder &b, ValueRange kept, int64_t run, Work work);
  void buildLateConsumer(RoleBuilder &b);

  // TensorMemory.cpp: a role that multiplies, and one that stores.
  void buildMultiplier(ChannelOp sums);
  void buildTensorMemoryRoles();

  // Steps.cpp: K loops whose threads work between products.
  Values promote(RoleBuilder &b, ValueRange totals, ValueRange sums,
                 ValueRange scales);
  int64_t countIterationSteps() const;
  Values buildSteppedSums(RoleBuilder &b, const Work &work);

  // Prologue.cpp: a lhs that is computed from bytes.
  DequantizeOp getPrologue() {
    return gemm.getLhs().getDefiningOp<DequantizeOp>();
  }
  TileType getBytesTileType();
  AccumulatorType getLhsType();
  Values loadPrologueScales(RoleBuilder &b, const Work &work, Value k);
  Value applyPrologue(RoleBuilder &b, Value numbers, ValueRange scales);
  Value clearPastEnd(RoleBuilder &b, Value lhs, Value k);
  /// As multiply, for the step at `k`.
  Values multiplyDequantized(RoleBuilder &b, Value slot, ValueRange scales,
                             Value k, ValueRange addends);

  // Scales.cpp: scales in registers.
  /// The scales of a tile at depth `k`, as vectors of 32-bit words.
  Values loadScales(RoleBuilder &b, const Work &work, const ScaleArray &scales,
                    Value k);
  /// In the body of a map, the scale of its element. The elements of those
  /// vectors are taken from the front of `words`.
  Value pickScale(RoleBuilder &b, const ScaleArray &scales, ValueRange &words);
  Values loadBlockScales(RoleBuilder &b, const Work &work, Value k);
  /// `totals` plus the scaled `products` of one step.
  Values addScaled(RoleBuilder &b, ValueRange totals, ValueRange products,
                   ValueRange scales);

  // RowReductions.cpp: epilogues that reduce.
  void allocatePartials();
  /// Takes the reductions out of `store`, which has the GEMM's whole epilogue.
  void splitOffReductions(RoleBuilder &b, StoreOp store);
  void combinePartials(const Chip &chip);

  AccumulatorType getAccumulatorType(int64_t pieces = 1) {
    return AccumulatorType::get(
        host.getContext(), schedule.tile.m, schedule.tile.n / pieces, sumType,
        schedule.family, schedule.consumers.m, schedule.consumers.n);
  }
  /// With block scales, the sums of integers are floats, and a step's are not.
  AccumulatorType getProductType() {
    return getAccumulatorType().reshape(
        schedule.tile.m, schedule.tile.n,
        getSumType(gemm.getLhs().getType().getElementType()));
  }
  Values getZeros(RoleBuilder &b) {
    return Values(problem.products, ZeroOp::create(b, getAccumulatorType()));
  }

  IntBuilder host;
  GemmLike gemm;
  GemmProblem problem;
  Schedule schedule;
  Wraps wraps;
  /// That of the sums which the epilogue gets.
  mlir::Type sumType;
  llvm::SmallVector<ScaleArray> blockScales;
  std::unique_ptr<Tiling> tiling;
  /// False if K is known to be 0.
  bool hasSums;
  FamilyTraits traits;
  LaunchOp launch;
  ChannelOp ring;
  /// For the partial sums of a split.
  Value workspace;
  /// The columns of the product, as an index, and for each output that is a
  /// reduction, the array that gets a column for each tile of those.
  Value columns;
  llvm::MapVector<size_t, Value> partials;
};

} // namespace heddle

#endif // HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_SPECIALIZER_H
