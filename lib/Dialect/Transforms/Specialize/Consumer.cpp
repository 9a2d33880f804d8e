//===- Consumer.cpp - The role that multiplies and stores -----------------===//

#include "Specializer.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"

using namespace heddle;
using namespace mlir;

/// Starts every product of `slot`, on top of `addends` if there are any.
SmallVector<Value> Specializer::multiply(RoleBuilder &b, Value slot,
                                         ValueRange addends) {
  Value lhs = ViewOp::create(b, ring.getTileType(0), slot, 0);
  Values sums;
  for (int64_t i = 0; i < problem.products; ++i) {
    Value rhs = ViewOp::create(b, ring.getTileType(i + 1), slot, i + 1);
    sums.push_back(MmaOp::create(b, getProductType(), lhs, rhs,
                                 addends.empty() ? Value() : addends[i]));
  }
  return sums;
}

/// Waits until only `pending` products are running, and gives `slot` back.
SmallVector<Value> Specializer::finish(RoleBuilder &b, ValueRange sums,
                                       Value slot, int64_t pending) {
  SmallVector<Value> done =
      MmaWaitOp::create(b, sums.getTypes(), sums, pending).getResults();
  ReleaseOp::create(b, slot);
  return done;
}

void Specializer::passTurn(RoleBuilder &b) {
  if (schedule.teams > 1)
    PassTurnOp::create(b, ring.getSymName());
}

/// The K loop. Its first step is peeled, which spares clearing the sums. So
/// are as many as are `peeled`, and `meanwhile` runs under each.
SmallVector<Value>
Specializer::buildSums(RoleBuilder &b, const Work &work, int64_t peeled,
                       function_ref<void(int64_t)> meanwhile) {
  // A step waits only for the one before it, and releases that one's slot, so
  // the tensor cores always have work. With one stage that would deadlock.
  bool overlap = schedule.stages > 1;
  auto step = [&](Value, ValueRange carried) {
    Value slot = WaitOp::create(b, ring.getSymName(), /*ahead=*/nullptr);
    Values sums = multiply(b, slot, carried.take_front(problem.products));
    if (!overlap)
      return finish(b, sums, slot, 0);
    if (!carried.empty())
      sums = finish(b, sums, carried.back(), problem.products);
    sums.push_back(slot);
    return sums;
  };
  Values carried;
  for (int64_t number = 0; number < peeled; ++number) {
    carried = step({}, carried);
    if (meanwhile)
      meanwhile(number);
  }
  carried = b.repeat(peeled, work.steps, carried, step);
  // The next team starts while this one's last products run.
  passTurn(b);
  if (!overlap)
    return carried;
  return finish(b, ValueRange(carried).drop_back(), carried.back(), 0);
}

/// The K loop of consumers that load their own tiles. They stay one slot short
/// of a full ring ahead. Loads past the end read nothing, so no step is
/// special.
SmallVector<Value> Specializer::buildSelfFedSums(RoleBuilder &b,
                                                 const Work &work) {
  int64_t lead = schedule.stages - 1;
  for (int64_t step = 0; step < lead; ++step)
    fillSlot(b, work, b.i32(step));
  return b.repeat(
      0, work.steps, getZeros(b), [&](Value step, ValueRange carried) {
        auto fill = [&] { fillSlot(b, work, b.add(step, lead)); };
        // After the wait, one barrier serves both it and the acquire.
        if (lead == 0)
          fill();
        Value slot =
            WaitOp::create(b, ring.getSymName(),
                           lead > 1 ? b.getI64IntegerAttr(lead - 1) : nullptr);
        if (lead == 1)
          fill();
        Values sums = multiply(b, slot, carried);
        // If the ring can spare a step, the loads issue behind the products and
        // do not hold them up.
        if (lead > 1)
          fill();
        ReleaseOp::create(b, slot);
        return sums;
      });
}

SmallVector<Value> Specializer::getOrigin(const Work &work) {
  Values indices(work.tile.batch);
  indices.append({work.tile.row, work.tile.column});
  return indices;
}

/// A store whose epilogue is still empty.
StoreOp Specializer::createStore(RoleBuilder &b, ValueRange sums,
                                 ValueRange inputs, const Work &work) {
  Values outputs = use(b, work, gemm.getOutputs());
  auto hasBatch = [](Type type) {
    auto array = dyn_cast<MemRefType>(type);
    return array && array.getRank() > 2;
  };
  Values indices = getOrigin(work);
  if (llvm::none_of(inputs.getTypes(), hasBatch) &&
      llvm::none_of(ValueRange(outputs).getTypes(), hasBatch))
    indices = {work.tile.row, work.tile.column};
  auto op =
      StoreOp::create(b, sums, indices, inputs, outputs,
                      problem.isStacked ? work.endRow : Value(),
                      schedule.evictFirst.results, wraps.rows, wraps.columns);
  op.setEndsColumns(problem.stacksColumns);
  return op;
}

void Specializer::store(RoleBuilder &b, ValueRange sums, const Work &work) {
  StoreOp op = createStore(b, sums, use(b, work, gemm.getInputs()), work);
  IRMapping mapping;
  gemm.getEpilogue().cloneInto(&op.getEpilogue(), mapping);
  if (problem.reduces)
    splitOffReductions(b, op);
}

void Specializer::join(RoleBuilder &b, const Work &work) {
  if (workspace)
    b.when(b.less(1, work.parts), [&] {
      JoinOp::create(b, b.use(workspace), work.part, work.parts,
                     countPieces(schedule));
    });
}

/// Adds up and stores the runs of columns at which this part arrives last.
void Specializer::storeSplit(RoleBuilder &b, ValueRange sums,
                             const Work &work) {
  int64_t pieces = countPieces(schedule);
  Value won = ContributeOp::create(b, sums, b.use(workspace), work.part,
                                   work.parts, pieces);
  Type type = won.getType();
  auto loop = scf::WhileOp::create(b, type, won);
  b.createBlock(&loop.getBefore(), {}, type, b.getLoc());
  Value left = loop.getBeforeArguments().front();
  scf::ConditionOp::create(b, b.less(0, left), left);
  b.createBlock(&loop.getAfter(), {}, type, b.getLoc());
  left = loop.getAfterArguments().front();
  b.setInsertionPoint(scf::YieldOp::create(b, b.mask(left, b.sub(left, 1))));

  Value number = math::CountTrailingZerosOp::create(b, left);
  Value column = b.mul(number, schedule.tile.n / pieces);
  auto totals = GatherOp::create(
      b, SmallVector<Type>(sums.size(), getAccumulatorType(pieces)),
      b.use(workspace), work.part, work.parts, column, schedule.split);
  Work piece = work;
  piece.tile.column = b.add(work.tile.column, column);
  store(b, totals.getResults(), piece);
}

void Specializer::buildConsumer() {
  int64_t warps =
      schedule.teams * schedule.consumers.size() * traits.warpsPerConsumer;
  RoleBuilder b(launch, "compute", warps / kWarpsPerWarpgroup,
                schedule.consumerRegisters, schedule.teams);
  if (schedule.lateStores)
    return buildLateConsumer(b);
  Value index = enterWork(b, schedule.teams);
  Work work = tiling->getWork(b, index);
  if (schedule.teams > 1) {
    Value earlier = b.div(index, NumClustersOp::create(b).getResult());
    TakeTurnOp::create(b, ring.getSymName(),
                       b.mul(b.min(earlier, schedule.teams - 1), work.steps));
  }
  // Many tiles of groups hang over an edge, and idle tensor cores draw no
  // power.
  if (work.endRow && hasSums && !problem.stacksColumns) {
    Value row = b.add(work.tile.row,
                      FirstRowOp::create(b, getAccumulatorType()).getResult());
    auto branch =
        scf::IfOp::create(b, b.less(row, work.endRow), /*withElseRegion=*/true);
    b.setInsertionPointToStart(branch.elseBlock());
    b.repeat(0, work.steps, {}, [&](Value, ValueRange) {
      ReleaseOp::create(
          b, WaitOp::create(b, ring.getSymName(), /*ahead=*/nullptr));
      return Values();
    });
    passTurn(b);
    b.setInsertionPointToStart(branch.thenBlock());
  }
  join(b, work);
  Values sums;
  if (!hasSums)
    sums = getZeros(b);
  else if (!traits.hasProducer)
    sums = buildSelfFedSums(b, work);
  else if (problem.prologue || problem.promotes ||
           !getAccumulatorType().isAsynchronous())
    sums = buildSteppedSums(b, work);
  else
    sums = buildSums(b, work);
  // A vector store would tie the sums of plain multiply-adds to adjacent
  // registers, and the assembler could not keep them out of their operands'
  // banks. It sees through a copy, but not through this.
  if (problem.factors == Factors::F32 && traits.hasProducer)
    for (auto [sum, zero] : llvm::zip_equal(sums, getZeros(b)))
      sum = AddOp::create(b, sum, zero);
  auto storeWhole = [&] { store(b, sums, work); };
  if (workspace)
    b.when(b.equal(work.parts, 1), storeWhole,
           [&] { storeSplit(b, sums, work); });
  else
    storeWhole();
}
