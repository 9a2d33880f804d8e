//===- Specializer.h - Builds the launch for one GEMM -----------*- C++ -*-===//

#ifndef HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_SPECIALIZER_H
#define HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_SPECIALIZER_H

#include "Tiling.h"
#include "heddle/Dialect/IR/ArrayLayout.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace heddle {

class Specializer {
public:
  Specializer(GemmOp gemm, const Schedule &schedule)
      : host(gemm.getLoc(), gemm), gemm(gemm), problem(gemm.getProblem()),
        schedule(schedule), tiling(host, gemm, schedule),
        steps(mlir::getConstantIntValue(tiling.getSteps())),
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

  // Producer.cpp: loading.
  void fillSlot(RoleBuilder &b, const Tile &tile, Value step);

  void buildProducer();

  // Consumer.cpp: multiplying and storing.
  Values multiply(RoleBuilder &b, Value slot, ValueRange addends);
  void passTurn(RoleBuilder &b);
  Values buildSums(RoleBuilder &b, const Work &work);
  Values buildPromotedSums(RoleBuilder &b, const Work &work);
  Values buildSelfFedSums(RoleBuilder &b, const Work &work);
  void store(RoleBuilder &b, ValueRange sums, const Tile &tile);
  void storeSplit(RoleBuilder &b, ValueRange sums, const Work &work);
  void buildConsumer();

  AccumulatorType getAccumulatorType(int64_t pieces = 1) {
    return AccumulatorType::get(
        host.getContext(), schedule.tile.m, schedule.tile.n / pieces,
        getSumType(gemm.getLhs().getType().getElementType()),
        static_cast<MmaFamily>(schedule.family), schedule.consumers.m,
        schedule.consumers.n);
  }
  Values getZeros(RoleBuilder &b) {
    return Values(problem.products, ZeroOp::create(b, getAccumulatorType()));
  }

  IntBuilder host;
  GemmOp gemm;
  GemmProblem problem;
  Schedule schedule;
  Tiling tiling;
  /// The steps along K, if they are static.
  std::optional<int64_t> steps;
  FamilyTraits traits;
  LaunchOp launch;
  ChannelOp ring;
  /// For the partial sums of a split.
  Value workspace;
};

} // namespace heddle

#endif // HEDDLE_LIB_DIALECT_TRANSFORMS_SPECIALIZE_SPECIALIZER_H
