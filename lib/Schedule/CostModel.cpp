//===- CostModel.cpp - How long a schedule takes --------------------------===//

#include "heddle/Schedule/CostModel.h"

#include <algorithm>

using namespace heddle;

int64_t heddle::estimateResidentClusters(const Chip &chip,
                                         const Schedule &schedule) {
  // A cluster stays within one group of multiprocessors. Groups hold whole
  // pairs, so only larger clusters strand some.
  int64_t usable = chip.throughput.multiprocessors;
  if (schedule.cluster.size() > 2)
    usable = usable * 10 / 11;
  return usable / schedule.cluster.size() * schedule.minBlocks;
}

int64_t heddle::countStagingBuffers(const Chip &chip,
                                    const GemmProblem &problem,
                                    const Schedule &schedule) {
  int64_t warps = schedule.teams * schedule.consumers.size() *
                  getTraits(schedule.family).warpsPerConsumer;
  return countStagingBuffers(chip, getRingDemand(problem, schedule), warps,
                             schedule.minBlocks);
}

ScheduleModel heddle::getModel(const Chip &chip, const GemmProblem &given,
                               const Schedule &schedule) {
  std::optional<GemmProblem> swapped;
  const GemmProblem &problem =
      schedule.swap ? swapped.emplace(given.transposed()) : given;
  ScheduleModel model{};
  auto set = [](int32_t &field, int64_t value) { field = int32_t(value); };
  set(model.tileM, schedule.tile.m);
  set(model.tileN, schedule.tile.n);
  set(model.tileK, schedule.tile.k);
  set(model.clusterM, schedule.cluster.m);
  set(model.clusterN, schedule.cluster.n);
  set(model.consumersM, schedule.consumers.m);
  set(model.consumersN, schedule.consumers.n);
  set(model.stages, schedule.stages);
  set(model.teams, schedule.teams);
  model.split = int16_t(schedule.split);
  model.lhsOverlaps = int8_t(problem.lhsRepeats && problem.outerK > 1);
  model.rhsOverlaps = int8_t(problem.rhsRepeats && problem.outerK > 1);
  model.swap = int16_t(schedule.swap);
  set(model.lhsSwizzle,
      getSwizzle(problem, schedule, problem.lhsIsKContiguous, true));
  set(model.rhsSwizzle,
      getSwizzle(problem, schedule, problem.rhsIsKContiguous, false));
  set(model.fillsLhs, !problem.lhsIsKContiguous);
  set(model.fillsRhs, !problem.rhsIsKContiguous);
  set(model.stagingBuffers,
      std::max<int64_t>(countStagingBuffers(chip, problem, schedule), 1));
  set(model.residentClusters,
      std::max<int64_t>(estimateResidentClusters(chip, schedule), 1));
  set(model.multiprocessors, chip.throughput.multiprocessors);
  set(model.operandBytes, problem.getOperandBytes());
  set(model.products, problem.products);
  model.promotes = int8_t(problem.scales ? 2 : problem.promotes);
  model.scalesColumns = int8_t(problem.scales && problem.scales->lines.n == 1);
  model.codeBits = int8_t(problem.prologue ? problem.prologue->bits : 0);
  model.pairsSteps = int8_t(pairsSteps(problem, schedule));
  set(model.inputBytes, problem.epilogue.inputBytes);
  set(model.outputBytes, problem.epilogue.outputBytes);
  // After a swap, each element of an input takes a load and an address.
  constexpr int64_t perSwappedByte = 4;
  set(model.instructions,
      problem.epilogue.instructions +
          (schedule.swap ? perSwappedByte * problem.epilogue.inputBytes : 0));
  model.lateRuns = int8_t(countLateRuns(schedule));
  model.keepsSums = int8_t(keepsSums(problem, schedule));
  return model;
}
