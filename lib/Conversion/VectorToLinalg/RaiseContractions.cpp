//===- RaiseContractions.cpp - vector.contract as linalg ------------------===//
//
// The vectors that lead to a vector.transfer_write become linalg ops on the
// arrays that they were read from, at the place of the write.
//
//===----------------------------------------------------------------------===//

#include "heddle/Conversion/Buffers.h"
#include "heddle/Conversion/Passes.h"
#include "heddle/Dialect/Utils/Remarks.h"
#include "heddle/Dialect/Utils/Walk.h"
#include "lib/Conversion/HostOps.h"
#include "lib/Conversion/LinalgToHeddle/Loops.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

namespace heddle {
#define GEN_PASS_DEF_RAISECONTRACTIONSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

using namespace heddle;
using namespace mlir;

static bool isVector(Value value) { return isa<VectorType>(value.getType()); }

static bool isElementwise(Operation *op) {
  return OpTrait::hasElementwiseMappableTraits(op) &&
         op->getNumResults() == 1 && isMemoryEffectFree(op);
}

/// The sizes of what `transfer` touches, in each dimension of its array.
static SmallVector<int64_t> getExtents(VectorTransferOpInterface transfer) {
  SmallVector<int64_t> extents(transfer.getShapedType().getRank(), 1);
  for (auto [expr, size] :
       llvm::zip_equal(transfer.getPermutationMap().getResults(),
                       transfer.getVectorType().getShape()))
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      extents[dim.getPosition()] = size;
  return extents;
}

static bool isInBounds(VectorTransferOpInterface transfer) {
  using Bounds = ValueBoundsConstraintSet;
  for (auto [number, expr] :
       llvm::enumerate(transfer.getPermutationMap().getResults())) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    if (!dim || transfer.isDimInBounds(number))
      continue;
    AffineExpr end = getAffineDimExpr(0, transfer.getContext()) +
                     transfer.getVectorType().getDimSize(number);
    Value start = transfer.getIndices()[dim.getPosition()];
    if (!Bounds::compare(
            Bounds::Variable(AffineMap::get(1, 0, end), ValueRange(start)),
            Bounds::LE,
            Bounds::Variable(transfer.getBase(), dim.getPosition())))
      return false;
  }
  return true;
}

static bool haveSameElements(VectorTransferOpInterface x,
                             VectorTransferOpInterface y) {
  return x.getBase() == y.getBase() && x.getVectorType() == y.getVectorType() &&
         x.getPermutationMap() == y.getPermutationMap() &&
         llvm::equal(x.getIndices(), y.getIndices(), [](Value i, Value j) {
           return isEqualConstantIntOrValue(i, j);
         });
}

/// The vector that `sums` starts from, before all contractions that add to it.
static Value findStart(Value sums) {
  if (auto product = sums.getDefiningOp<vector::ContractionOp>())
    return findStart(product.getAcc());
  if (auto loop = sums.getDefiningOp<scf::ForOp>())
    return findStart(loop.getInitArgs().front());
  return sums;
}

namespace {

/// The ops that a written vector is computed by.
struct Chain {
  explicit Chain(vector::TransferWriteOp write);

  SetVector<Operation *> ops;
  SmallVector<Operation *> products;
  /// The reads of memory that the write may change.
  SmallVector<vector::TransferReadOp> overwritten;
  /// Why they cannot become linalg ops, or empty.
  std::string obstacle;

private:
  void check(VectorTransferOpInterface transfer);
  void add(Value vector);
  void addLoop(scf::ForOp loop);
  void addRead(vector::TransferReadOp read);

  vector::TransferWriteOp write;
};

/// An array, and where in it each element of a vector is.
struct Operand {
  Value array;
  AffineMap map;
};

class Raiser {
public:
  explicit Raiser(vector::TransferWriteOp write)
      : write(write), b(write.getLoc(), write) {}
  void run(const Chain &chain);

private:
  Operand getSlice(VectorTransferOpInterface transfer);
  Operand getOperand(Value vector);
  /// These return the array of `target` after they have written to it.
  Value compute(Value vector, const Operand &target);
  Value computeElements(Value vector, const Operand &target);
  Value computeProduct(vector::ContractionOp product, Operand target);
  Value computeLoop(scf::ForOp loop, Operand target);
  Value buildGeneric(Location location, ArrayRef<Operand> inputs,
                     const Operand &output,
                     ArrayRef<utils::IteratorType> iterators,
                     function_ref<Value(ValueRange)> buildBody);

  vector::TransferWriteOp write;
  ImplicitLocOpBuilder b;
  /// From the scalars in a loop to those in its copy.
  IRMapping scalars;
  Operand destination;
  DenseMap<Value, Operand> temporaries;
  /// Those that have yet to be freed.
  SmallVector<Value> allocations;
};

} // namespace

Chain::Chain(vector::TransferWriteOp write) : write(write) {
  check(write);
  add(write.getVector());
  for (vector::TransferReadOp read : overwritten)
    if (!haveSameElements(read, write))
      obstacle = "its result may overlap what it reads";
}

void Chain::check(VectorTransferOpInterface transfer) {
  if (transfer.getMask() || isa<vector::MaskOp>(transfer->getParentOp()))
    obstacle = "a transfer has a mask";
  else if (transfer.getVectorType().isScalable() ||
           isa<VectorType>(transfer.getShapedType().getElementType()))
    obstacle = "a transfer is scalable, or of an array of vectors";
  else if (!isInBounds(transfer))
    obstacle = "a transfer may be out of bounds";
  else if (isa<TensorType>(transfer.getShapedType()) !=
           isa<TensorType>(write.getShapedType()))
    obstacle = "it works on both tensors and memrefs";
}

void Chain::addRead(vector::TransferReadOp read) {
  check(read);
  if (!obstacle.empty() || isa<TensorType>(read.getShapedType()))
    return;
  Operation *op = write->getBlock()->findAncestorOpInBlock(*read);
  while (op && op != write && !mayWrite(op, read.getBase()))
    op = op->getNextNode();
  if (op != write)
    obstacle = "what it reads may change before its result is written";
  if (getOverlap(read.getBase(), write.getBase()) != Overlap::No)
    overwritten.push_back(read);
}

void Chain::addLoop(scf::ForOp loop) {
  Value sums = loop.getYieldedValues().front();
  add(loop.getInitArgs().front());
  bool onlySums = loop->getNumResults() == 1 &&
                  loop.getRegionIterArg(0).hasOneUse() &&
                  findStart(sums) == loop.getRegionIterArg(0) &&
                  wouldOpBeTriviallyDead(loop);
  if (!onlySums)
    obstacle = "it is in a loop that does more than add products";
  add(sums);
}

void Chain::add(Value vector) {
  Operation *op = vector.getDefiningOp();
  if (!op && !ops.contains(vector.getParentBlock()->getParentOp()))
    obstacle = "an operand is a block argument, and not read from an array";
  if (!op || !ops.insert(op))
    return;
  if (auto read = dyn_cast<vector::TransferReadOp>(op))
    return addRead(read);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return addLoop(loop);
  if (auto product = dyn_cast<vector::ContractionOp>(op)) {
    products.push_back(op);
    if (product.getKind() != vector::CombiningKind::ADD ||
        !isVector(product.getAcc()))
      obstacle = "it does not add up into a vector";
  } else if (SplatElementsAttr splat;
             !matchPattern(vector, m_Constant(&splat)) && !isElementwise(op) &&
             !isa<vector::BroadcastOp, vector::TransposeOp>(op)) {
    obstacle = ("a '" + op->getName().getStringRef() +
                "' lies between it and its transfers")
                   .str();
  }
  for (Value operand : llvm::make_filter_range(op->getOperands(), isVector))
    add(operand);
}

Operand Raiser::getSlice(VectorTransferOpInterface transfer) {
  SmallVector<int64_t> extents = getExtents(transfer);
  Operand slice{
      scalars.lookupOrDefault(transfer.getBase()),
      inverseAndBroadcastProjectedPermutation(transfer.getPermutationMap())};
  SmallVector<OpFoldResult> offsets;
  for (Value index : transfer.getIndices())
    offsets.push_back(getAsOpFoldResult(scalars.lookupOrDefault(index)));
  if (transfer.getShapedType().getShape() == ArrayRef(extents))
    return slice;
  SmallVector<OpFoldResult> sizes =
      getAsIndexOpFoldResult(b.getContext(), extents);
  SmallVector<OpFoldResult> strides(sizes.size(), b.getIndexAttr(1));
  if (isa<TensorType>(slice.array.getType()))
    slice.array =
        tensor::ExtractSliceOp::create(b, slice.array, offsets, sizes, strides);
  else
    slice.array =
        memref::SubViewOp::create(b, slice.array, offsets, sizes, strides);
  return slice;
}

Operand Raiser::getOperand(Value vector) {
  auto type = cast<VectorType>(vector.getType());
  if (auto read = vector.getDefiningOp<vector::TransferReadOp>())
    return getSlice(read);
  if (auto transpose = vector.getDefiningOp<vector::TransposeOp>()) {
    Operand source = getOperand(transpose.getVector());
    AffineMap order = AffineMap::getPermutationMap(transpose.getPermutation(),
                                                   b.getContext());
    return {source.array, source.map.compose(inversePermutation(order))};
  }
  if (auto broadcast = vector.getDefiningOp<vector::BroadcastOp>();
      broadcast && isVector(broadcast.getSource())) {
    ArrayRef<int64_t> shape =
        cast<VectorType>(broadcast.getSourceType()).getShape();
    SmallVector<AffineExpr> indices;
    for (auto [dim, size] : llvm::enumerate(shape))
      indices.push_back(
          size == 1 ? b.getAffineConstantExpr(0)
                    : b.getAffineDimExpr(type.getRank() - shape.size() + dim));
    Operand source = getOperand(broadcast.getSource());
    return {source.array, source.map.compose(AffineMap::get(
                              type.getRank(), 0, indices, b.getContext()))};
  }
  if (auto known = temporaries.find(vector); known != temporaries.end())
    return known->second;
  Operand temporary{{}, b.getMultiDimIdentityMap(type.getRank())};
  if (isa<TensorType>(write.getShapedType()))
    temporary.array =
        tensor::EmptyOp::create(b, type.getShape(), type.getElementType());
  else
    temporary.array = allocations.emplace_back(memref::AllocOp::create(
        b, MemRefType::get(type.getShape(), type.getElementType())));
  temporary.array = compute(vector, temporary);
  return temporaries[vector] = temporary;
}

Value Raiser::buildGeneric(Location location, ArrayRef<Operand> inputs,
                           const Operand &output,
                           ArrayRef<utils::IteratorType> iterators,
                           function_ref<Value(ValueRange)> buildBody) {
  SmallVector<Value> arrays;
  SmallVector<AffineMap> maps;
  for (const Operand &input : inputs) {
    arrays.push_back(input.array);
    maps.push_back(input.map);
  }
  maps.push_back(output.map);
  SmallVector<Type> results;
  if (isa<TensorType>(output.array.getType()))
    results.push_back(output.array.getType());
  auto op = linalg::GenericOp::create(
      b, location, results, arrays, output.array, maps, iterators,
      [&](OpBuilder &, Location, ValueRange elements) {
        linalg::YieldOp::create(b, buildBody(elements));
      });
  return results.empty() ? output.array : op.getResult(0);
}

Value Raiser::computeElements(Value vector, const Operand &target) {
  // The ops that go into the body, after their operands, and what they read.
  SetVector<Value> steps;
  SetVector<Value> leaves;
  auto collect = [&](Value value, auto &self) -> void {
    Operation *op = value.getDefiningOp();
    if (!isVector(value) || steps.contains(value))
      return;
    if (!isElementwise(op) && !matchPattern(op, m_Constant()) &&
        !(isa<vector::BroadcastOp>(op) && !isVector(op->getOperand(0)))) {
      leaves.insert(value);
      return;
    }
    for (Value operand : op->getOperands())
      self(operand, self);
    steps.insert(value);
  };
  collect(vector, collect);

  SmallVector<Operand> inputs =
      llvm::map_to_vector(leaves, [&](Value leaf) { return getOperand(leaf); });
  SmallVector<utils::IteratorType> iterators(target.map.getNumDims(),
                                             utils::IteratorType::parallel);
  auto buildBody = [&](ValueRange elements) {
    IRMapping mapping = scalars;
    mapping.map(leaves.getArrayRef(), elements.drop_back());
    for (Value step : steps) {
      Operation *op = step.getDefiningOp();
      if (SplatElementsAttr splat; matchPattern(step, m_Constant(&splat)))
        mapping.map(step, arith::ConstantOp::create(
                              b, splat.getSplatValue<TypedAttr>()));
      else if (isa<vector::BroadcastOp>(op))
        mapping.map(step, mapping.lookupOrDefault(op->getOperand(0)));
      else
        b.clone(*op, mapping)->getResult(0).setType(getElementTypeOrSelf(step));
    }
    return mapping.lookup(vector);
  };
  return buildGeneric(vector.getLoc(), inputs, target, iterators, buildBody);
}

Value Raiser::computeProduct(vector::ContractionOp product, Operand target) {
  target.array = compute(product.getAcc(), target);
  SmallVector<AffineMap> maps = product.getIndexingMapsArray();
  target.map = target.map.compose(maps.back());
  SmallVector<Operand> factors;
  for (size_t side : {0, 1}) {
    Value factor = product->getOperand(side);
    // The contraction widens in just this way.
    while (
        isa_and_present<arith::ExtFOp, arith::ExtSIOp>(factor.getDefiningOp()))
      factor = factor.getDefiningOp()->getOperand(0);
    Operand operand = getOperand(factor);
    factors.push_back({operand.array, operand.map.compose(maps[side])});
  }
  auto iterators = llvm::map_to_vector(
      product.getIteratorTypesArray(), [](vector::IteratorType type) {
        return type == vector::IteratorType::reduction
                   ? utils::IteratorType::reduction
                   : utils::IteratorType::parallel;
      });
  return buildGeneric(
      product.getLoc(), factors, target, iterators, [&](ValueRange elements) {
        Value sum = elements.back();
        auto widen = [&](Value x) {
          return convertScalarToDtype(b, b.getLoc(), x, sum.getType(), false);
        };
        Value x = widen(elements[0]);
        Value y = widen(elements[1]);
        ArithBuilder math(b, b.getLoc());
        return math.add(sum, math.mul(x, y));
      });
}

Value Raiser::computeLoop(scf::ForOp loop, Operand target) {
  target.array = compute(loop.getInitArgs().front(), target);
  bool isTensor = isa<TensorType>(target.array.getType());
  auto copy = scf::ForOp::create(
      b, loop.getLoc(), scalars.lookupOrDefault(loop.getLowerBound()),
      scalars.lookupOrDefault(loop.getUpperBound()),
      scalars.lookupOrDefault(loop.getStep()),
      isTensor ? ValueRange(target.array) : ValueRange());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(copy.getBody());
  scalars.map(loop.getInductionVar(), copy.getInductionVar());
  for (Operation &op : loop.getBody()->without_terminator())
    if (llvm::none_of(op.getResults(), isVector))
      b.clone(op, scalars);
  // What is computed in here cannot be used after the loop.
  DenseMap<Value, Operand> outer = temporaries;
  size_t allocated = allocations.size();
  Value sums =
      compute(loop.getYieldedValues().front(),
              {isTensor ? copy.getRegionIterArg(0) : target.array, target.map});
  temporaries = outer;
  while (allocations.size() > allocated)
    memref::DeallocOp::create(b, allocations.pop_back_val());
  if (!isTensor)
    return target.array;
  scf::YieldOp::create(b, sums);
  return copy.getResult(0);
}

Value Raiser::compute(Value vector, const Operand &target) {
  // Only the sums of a loop are block arguments.
  if (isa<BlockArgument>(vector))
    return target.array;
  if (auto product = vector.getDefiningOp<vector::ContractionOp>())
    return computeProduct(product, target);
  if (auto loop = vector.getDefiningOp<scf::ForOp>())
    return computeLoop(loop, target);
  auto read = vector.getDefiningOp<vector::TransferReadOp>();
  if (read && target.array == destination.array &&
      haveSameElements(read, write))
    return target.array;
  return computeElements(vector, target);
}

void Raiser::run(const Chain &chain) {
  destination = getSlice(write);
  Value vector = write.getVector();
  // Sums can grow where they are written if nothing else reads there.
  bool isInPlace =
      llvm::all_of(chain.overwritten, [&](vector::TransferReadOp read) {
        return read.getResult() == findStart(vector) && read->hasOneUse();
      });
  Value result = isInPlace ? compute(vector, destination)
                           : computeElements(vector, destination);
  if (auto slice = destination.array.getDefiningOp<tensor::ExtractSliceOp>();
      slice && destination.array != write.getBase())
    result = tensor::InsertSliceOp::create(
        b, result, write.getBase(), slice.getMixedOffsets(),
        slice.getMixedSizes(), slice.getMixedStrides());
  if (write->getNumResults() > 0)
    write->getResult(0).replaceAllUsesWith(result);
  for (Value array : allocations)
    memref::DeallocOp::create(b, array);
}

namespace {

struct RaiseContractions
    : heddle::impl::RaiseContractionsPassBase<RaiseContractions> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<vector::TransferWriteOp> writes;
    // A nest can be untiled only if its fills and epilogues are raised too.
    DenseSet<Operation *> besideProducts;
    walkHostOps(getOperation(), [&](Operation *op) {
      if (auto write = dyn_cast<vector::TransferWriteOp>(op))
        writes.push_back(write);
      if (isa<LoopLikeOpInterface>(op) &&
          !op->getParentOfType<LoopLikeOpInterface>() &&
          containsOp<vector::ContractionOp>(op))
        op->walk([&](vector::TransferWriteOp write) {
          besideProducts.insert(write);
        });
      return WalkResult::advance();
    });
    DenseMap<Operation *, std::string> obstacles;
    for (vector::TransferWriteOp write : writes) {
      Chain chain(write);
      for (Operation *product : chain.products)
        obstacles[product] = chain.obstacle;
      if (!chain.obstacle.empty() ||
          (chain.products.empty() && !besideProducts.contains(write)))
        continue;
      Raiser(write).run(chain);
      eraseWithDeadInputs(write, /*suspects=*/{}, /*keepsLoops=*/false);
    }

    getOperation().walk([&](vector::ContractionOp product) {
      std::string reason = obstacles.lookup(product);
      if (isInKernel(product))
        reason = "it is inside a kernel";
      else if (reason.empty())
        reason = "its result goes elsewhere than to a 'vector.transfer_write'";
      if (failed(reportNotTaken(product, reason, requireGemm)))
        signalPassFailure();
    });
  }
};

} // namespace
