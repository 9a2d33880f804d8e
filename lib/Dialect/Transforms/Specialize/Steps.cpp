//===- Steps.cpp - K loops whose threads work between products ------------===//
//
// In each step, the threads compute the lhs, or add the step's sums to their
// totals, or do the multiply-adds themselves. Meanwhile another consumer has
// the tensor cores. Scales come from global memory, so they are loaded some
// steps ahead, just after a product has started.
//
// If registers allow, an iteration has several steps, and the threads' work on
// one runs under the product of the next. No product stays in flight from one
// iteration to the next, or ptxas would serialize them all.
//
//===----------------------------------------------------------------------===//

#include "Specializer.h"

using namespace heddle;
using namespace mlir;

/// `totals` plus the `sums` of a step.
SmallVector<Value> Specializer::promote(RoleBuilder &b, ValueRange totals,
                                        ValueRange sums, ValueRange scales) {
  if (problem.scales)
    return addScaled(b, totals, sums, scales);
  Values added;
  for (auto [total, sum] : llvm::zip_equal(totals, sums))
    added.push_back(AddOp::create(b, total, sum));
  return added;
}

/// The steps of an iteration. The more there are, the rarer it is that a
/// consumer adds to its totals with no product of its own running.
int64_t Specializer::countIterationSteps() const {
  if (!pairsSteps(problem, schedule))
    return 1;
  // Given registers to spare, ptxas puts the additions of a long iteration off
  // until it spills.
  constexpr int64_t fullPart = 64 * 128;
  int64_t part = problem.products * schedule.tile.m * schedule.tile.n /
                 schedule.consumers.size();
  if (!problem.promotes || problem.prologue || part < fullPart)
    return 2;
  // Eight are a little faster, but spill with most clusters.
  constexpr int64_t most = 4;
  return problem.k % (most * schedule.tile.k) == 0 ? most : 2;
}

SmallVector<Value> Specializer::buildSteppedSums(RoleBuilder &b,
                                                 const Work &work) {
  int64_t steps = countIterationSteps();
  // Two steps' sums leave few registers for scales. A prologue's go into those
  // of the scales that it has just used.
  int64_t lead = problem.promotes ? 1 : steps;
  Value start = b.mul(work.firstStep, schedule.tile.k);
  auto getDepth = [&](Value iteration, int64_t step) {
    return b.mad(b.mad(iteration, steps, step), schedule.tile.k, start);
  };
  // Those of the prologue, and then those of the blocks.
  size_t ofPrologue = 0;
  size_t perStep = 0;
  auto loadStepScales = [&](Value iteration, int64_t step) {
    Values scales = loadPrologueScales(b, work, getDepth(iteration, step));
    ofPrologue = scales.size();
    scales.append(loadBlockScales(b, work, getDepth(iteration, step)));
    perStep = scales.size();
    return scales;
  };

  auto iterate = [&](Value iteration, ValueRange carried) {
    Values totals(carried.take_front(problem.products));
    Values scales(carried.drop_front(problem.products));
    auto getScales = [&](int64_t step) {
      return ValueRange(scales).slice(step * perStep, perStep);
    };
    Values slots;
    SmallVector<Values, 2> sums;
    auto addStep = [&](int64_t step, int64_t pending) {
      totals = promote(b, totals, finish(b, sums[step], slots[step], pending),
                       getScales(step).drop_front(ofPrologue));
    };
    for (int64_t step = 0; step < steps; ++step) {
      Value slot = WaitOp::create(b, ring.getSymName(), /*ahead=*/nullptr);
      Values addends;
      if (!problem.promotes)
        addends = step == 0 ? totals : sums.back();
      slots.push_back(slot);
      if (problem.prologue)
        sums.push_back(
            multiplyDequantized(b, slot, getScales(step).take_front(ofPrologue),
                                getDepth(iteration, step), addends));
      else
        sums.push_back(multiply(b, slot, addends));
      scales.append(loadStepScales(iteration, step + lead));
      if (problem.promotes && step > 0)
        addStep(step - 1, /*pending=*/problem.products);
    }

    if (problem.promotes) {
      addStep(steps - 1, /*pending=*/0);
    } else {
      totals = finish(b, sums.back(), slots.front(), /*pending=*/0);
      for (Value slot : llvm::drop_begin(slots))
        ReleaseOp::create(b, slot);
    }
    llvm::append_range(totals, ArrayRef(scales).drop_front(steps * perStep));
    return totals;
  };

  Values carried = getZeros(b);
  for (int64_t step = 0; step < lead; ++step)
    carried.append(loadStepScales(b.i32(0), step));
  carried = b.repeat(0, b.div(work.steps, steps), carried, iterate);
  passTurn(b);
  carried.truncate(problem.products);
  return carried;
}
