//===- LateStores.cpp - Stores under the next tile's products -------------===//
//
// A large tile leaves no registers for a second team, but it does for a copy of
// itself in 16 bits. A consumer carries that copy into its next tile, and
// stores a run of its columns while each of the first steps is multiplied.
//
//===----------------------------------------------------------------------===//

#include "Specializer.h"

#include "heddle/Dialect/IR/EpilogueCost.h"
#include "mlir/IR/IRMapping.h"

using namespace heddle;
using namespace mlir;

/// The types of what is kept: for each matrix, its runs of columns.
SmallVector<SmallVector<Type>> Specializer::getKeptTypes() {
  SmallVector<Type> elements;
  if (!keepsSums(problem, schedule))
    elements.push_back(getElementTypeOrSelf(gemm.getOutputs().front()));
  else
    for (Value sum :
         gemm.getEpilogue().getArguments().take_front(problem.products))
      elements.push_back(findRounding(sum)->getResult(0).getType());
  SmallVector<SmallVector<Type>> types;
  for (Type element : elements) {
    SmallVector<Type> &runs = types.emplace_back();
    for (int64_t left = schedule.tile.n; left > 0; left -= kLateColumns)
      runs.push_back(getAccumulatorType().reshape(
          schedule.tile.m, std::min(left, kLateColumns), element));
  }
  return types;
}

SmallVector<Value> Specializer::keepNothing(RoleBuilder &b) {
  auto zero = [&](Type element) {
    return Values{arith::ConstantOp::create(b, b.getZeroAttr(element))};
  };
  Values kept;
  for (ArrayRef<Type> runs : getKeptTypes())
    for (Type run : runs)
      kept.append(b.map(run, {}, [&](ValueRange) {
        return zero(cast<AccumulatorType>(run).getElementType());
      }));
  return kept;
}

SmallVector<Value> Specializer::keep(RoleBuilder &b, ValueRange sums,
                                     const Work &work) {
  Values kept;
  for (auto [number, runs] : llvm::enumerate(getKeptTypes())) {
    Type type = getAccumulatorType().reshape(
        schedule.tile.m, schedule.tile.n,
        cast<AccumulatorType>(runs.front()).getElementType());
    IRMapping mapping;
    Value whole;
    if (!keepsSums(problem, schedule)) {
      auto map = MapOp::create(b, type, sums, use(b, work, gemm.getInputs()),
                               getOrigin(work));
      gemm.getEpilogue().cloneInto(&map.getBody(), mapping);
      whole = map.getResult(0);
    } else {
      Value sum = gemm.getEpilogue().getArgument(number);
      whole = b.map(type, sums[number], [&](ValueRange x) -> Values {
                 mapping.map(sum, x[0]);
                 return b.clone(*findRounding(sum), mapping)->getResults();
               }).front();
    }
    llvm::append_range(kept, CutOp::create(b, runs, whole).getRuns());
  }
  return kept;
}

void Specializer::storeRun(RoleBuilder &b, ValueRange kept, int64_t run,
                           Work work) {
  Values own;
  for (size_t index = run; index < kept.size();
       index += countLateRuns(schedule))
    own.push_back(kept[index]);
  work.tile.column = b.add(work.tile.column, run * kLateColumns);
  if (!keepsSums(problem, schedule)) {
    StoreOp op = createStore(b, own, /*inputs=*/{}, work);
    b.fill(op.getEpilogue(), own, [](ValueRange x) { return Values(x); });
    return;
  }
  StoreOp op = createStore(b, own, use(b, work, gemm.getInputs()), work);
  IRMapping mapping;
  gemm.getEpilogue().cloneInto(&op.getEpilogue(), mapping);
  for (Value sum : op.getEpilogue().getArguments().take_front(own.size())) {
    Operation *rounding = findRounding(sum);
    sum.setType(rounding->getResult(0).getType());
    rounding->replaceAllUsesWith(ValueRange(sum));
    rounding->erase();
  }
}

/// The loop carries the number of the work that is kept, or -1, and its runs.
void Specializer::buildLateConsumer(RoleBuilder &b) {
  auto withKept = [&](Value index, Values kept) {
    kept.insert(kept.begin(), index);
    return kept;
  };
  auto storeRuns = [&](ValueRange carried, int64_t first, int64_t end) {
    Value index = carried.front();
    Value isKept =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ne, index, b.i32(-1));
    // This is the same for every run, and so is computed once.
    Work earlier = tiling->getWork(b, b.select(isKept, index, 0));
    b.when(isKept, [&] {
      for (int64_t run = first; run < end; ++run)
        storeRun(b, carried.drop_front(), run, earlier);
    });
  };

  Value first = ClusterIdOp::create(b);
  Value wave = NumClustersOp::create(b);
  Value end = tiling->countWork(b);
  Values nothing = withKept(b.i32(-1), keepNothing(b));
  auto loop = scf::ForOp::create(b, first, end, wave, nothing);
  b.setInsertionPointToStart(loop.getBody());
  Value index = loop.getInductionVar();
  Work work = tiling->getWork(b, index);
  join(b, work);
  Values sums = buildSums(b, work, countLateRuns(schedule), [&](int64_t run) {
    storeRuns(loop.getRegionIterArgs(), run, run + 1);
  });
  if (workspace) {
    auto branch =
        scf::IfOp::create(b, loop.getResultTypes(), b.equal(work.parts, 1),
                          /*withElseRegion=*/true);
    scf::YieldOp::create(b, branch.getResults());
    b.setInsertionPointToStart(branch.elseBlock());
    storeSplit(b, sums, work);
    b.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(b, withKept(b.i32(-1), keepNothing(b)));
    b.setInsertionPointToStart(branch.thenBlock());
  }
  scf::YieldOp::create(b, withKept(index, keep(b, sums, work)));
  b.setInsertionPointAfter(loop);
  storeRuns(loop.getResults(), 0, countLateRuns(schedule));
}
