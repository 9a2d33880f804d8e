//===- Whole.cpp - The arrays that values are tiles of --------------------===//
#include "Untiler.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace heddle;
using namespace mlir;

static bool isTiled(const Labels &labels) {
  return llvm::any_of(labels, [](auto label) { return label.has_value(); });
}

Value Untiler::getWhole(Value value, const Labels &labels) {
  if (!isTiled(labels) && !formulas.isInside(value))
    return value;
  for (auto &[known, whole] : wholes[value])
    if (known == labels)
      return whole;
  // Two copies of a buffer would not see each other's writes.
  if (localLabels.contains(value) && !wholes[value].empty())
    return fail("a buffer is tiled in two ways");
  Value whole = buildWhole(value, labels);
  wholes[value].emplace_back(labels, whole);
  return whole;
}

Value Untiler::buildWhole(Value value, const Labels &labels) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<tensor::CastOp, memref::CastOp>(op) &&
      cast<ShapedType>(op->getOperand(0).getType()).hasRank())
    return getWhole(op->getOperand(0), labels);
  if (isa_and_present<tensor::ExtractSliceOp, memref::SubViewOp>(op))
    return buildSlice(cast<OffsetSizeAndStrideOpInterface>(op), labels);
  if (SplatElementsAttr splat; isa_and_present<tensor::EmptyOp>(op) ||
                               localLabels.contains(value) ||
                               matchPattern(value, m_Constant(&splat)))
    return buildUniform(value, labels);
  if (auto linalg = dyn_cast_if_present<linalg::LinalgOp>(op);
      linalg && linalg.hasPureTensorSemantics()) {
    auto result = cast<OpResult>(value);
    AffineMap map = linalg.getIndexingMapMatchingResult(result);
    Labels loops(linalg.getNumLoops());
    for (auto [expr, label] : llvm::zip_equal(map.getResults(), labels))
      if (auto loop = dyn_cast<AffineDimExpr>(expr))
        loops[loop.getPosition()] = label;
    if (applyMap(map, loops) != labels)
      return fail("an op does not write its tile as a whole");
    Operation *whole = buildLinalg(linalg, loops);
    return whole ? whole->getResult(result.getResultNumber()) : Value();
  }
  if (op && OpTrait::hasElementwiseMappableTraits(op) &&
      isa<RankedTensorType>(value.getType()))
    return buildElementwise(cast<OpResult>(value), labels);
  if (!isTiled(labels) && formulas.isInvariant(value))
    return formulas.hoist(value);
  if (auto carried = dyn_cast<BlockArgument>(value);
      carried && tiles.empty() && loop.getTiedLoopInit(carried))
    return loop.getTiedLoopInit(carried)->get();
  if (op && formulas.isInside(value))
    return fail("it holds a '" + op->getName().getStringRef() + "'");
  return fail("a trip uses an array that is no tile of a larger one");
}

SmallVector<OpFoldResult> Untiler::build(ArrayRef<AffineExpr> exprs) {
  return llvm::map_to_vector(
      exprs, [&](AffineExpr expr) { return formulas.build(expr); });
}

Value Untiler::extract(Value array, const Window &window) {
  if (isWhole(window, array))
    return array;
  for (auto &[source, known, slice] : slices)
    if (source == array && known == window)
      return slice;
  SmallVector<OpFoldResult> offsets = build(window.offsets);
  SmallVector<OpFoldResult> sizes = build(window.sizes);
  SmallVector<OpFoldResult> strides = build(window.strides);
  Value slice;
  if (auto memref = dyn_cast<MemRefType>(array.getType()))
    slice = memref::SubViewOp::create(
        b,
        memref::SubViewOp::inferRankReducedResultType(window.shape, memref,
                                                      offsets, sizes, strides),
        array, offsets, sizes, strides);
  else
    slice = tensor::ExtractSliceOp::create(
        b, cast<RankedTensorType>(array.getType()).clone(window.shape), array,
        offsets, sizes, strides);
  slices.emplace_back(array, window, slice);
  return slice;
}

Value Untiler::insert(Value part, Value array, const Window &window) {
  if (isWhole(window, array))
    return part;
  part = b.createOrFold<tensor::CastOp>(
      cast<RankedTensorType>(part.getType()).clone(window.shape), part);
  return tensor::InsertSliceOp::create(b, part, array, build(window.offsets),
                                       build(window.sizes),
                                       build(window.strides));
}

Value Untiler::buildSlice(OffsetSizeAndStrideOpInterface slice,
                          const Labels &labels) {
  std::optional<Window> window = getWindow(slice, labels);
  if (!window)
    return {};
  Value source = slice->getOperand(0);
  auto carried = dyn_cast<BlockArgument>(source);
  if (OpOperand *init = carried ? loop.getTiedLoopInit(carried) : nullptr)
    source = readsOwnTile(slice, carried)
                 ? init->get()
                 : fail("a trip reads what another one writes");
  else
    source = getWhole(source, window->labels);
  return source ? extract(source, *window) : Value();
}

/// An array whose elements are all alike, or all undefined, can be any size.
Value Untiler::buildUniform(Value value, const Labels &labels) {
  SmallVector<OpFoldResult> sizes;
  for (auto [dim, label] : llvm::enumerate(labels)) {
    AffineExpr size = formulas.getSize(value, int64_t(dim));
    if (label ? !tiles[*label] || !formulas.areEqual(size, tiles[*label]->size)
              : !formulas.isInvariant(size))
      return fail("a temporary array has not the size of a tile");
    sizes.push_back(formulas.build(label ? tiles[*label]->extent : size));
  }
  Type element = getElementTypeOrSelf(value);
  if (isa<MemRefType>(value.getType()))
    return memref::AllocOp::create(b, sizes, element);
  Value empty = tensor::EmptyOp::create(b, sizes, element);
  SplatElementsAttr splat;
  if (!matchPattern(value, m_Constant(&splat)))
    return empty;
  auto scalar = dyn_cast<TypedAttr>(splat.getSplatValue<Attribute>());
  if (!scalar || !arith::ConstantOp::isBuildableWith(scalar, element))
    return fail("it holds a constant that is no number");
  Value number = arith::ConstantOp::create(b, scalar);
  return linalg::FillOp::create(b, number, empty).getResult(0);
}

Value Untiler::buildElementwise(OpResult result, const Labels &labels) {
  Operation *op = result.getOwner();
  SmallVector<Value> operands;
  RankedTensorType shaped;
  for (Value operand : op->getOperands()) {
    auto type = dyn_cast<RankedTensorType>(operand.getType());
    Value whole = getWhole(operand, type ? labels : Labels());
    if (!whole)
      return {};
    if (type && shaped)
      whole = b.createOrFold<tensor::CastOp>(
          shaped.clone(type.getElementType()), whole);
    else if (type)
      shaped = cast<RankedTensorType>(whole.getType());
    operands.push_back(whole);
  }
  SmallVector<Type> types;
  for (Type type : op->getResultTypes())
    types.push_back(shaped.clone(getElementTypeOrSelf(type)));
  return clone(b, op, types, operands)->getResult(result.getResultNumber());
}

Operation *Untiler::buildLinalg(linalg::LinalgOp op, const Labels &loops,
                                Value init) {
  SmallVector<Value> operands;
  SmallVector<Type> types;
  for (OpOperand &operand : op->getOpOperands()) {
    std::optional<Labels> labels =
        applyMap(op.getMatchingIndexingMap(&operand), loops);
    if (!labels)
      return fail("an indexing map computes with a loop that is tiled");
    bool isInit = op.isDpsInit(&operand);
    Value whole = init && isInit ? init : getWhole(operand.get(), *labels);
    if (!whole)
      return nullptr;
    operands.push_back(whole);
    if (isInit && op->getNumResults() > 0)
      types.push_back(whole.getType());
  }

  // Tiling adds the tile's start to each linalg.index.
  llvm::MapVector<Operation *, std::pair<Value, OpFoldResult>> positions;
  SetVector<Operation *> indices;
  op->walk([&](linalg::IndexOp index) { indices.insert(index); });
  for (Operation *index : indices) {
    std::optional<unsigned> label =
        loops[cast<linalg::IndexOp>(index).getDim()];
    if (!label)
      continue;
    for (Operation *user : index->getUsers()) {
      if (!tiles[*label] || !isa<affine::AffineApplyOp, arith::AddIOp>(user))
        return fail("an op uses its position within the tile");
      AffineExpr rest = formulas.get(user->getResult(0)) -
                        formulas.get(index->getResult(0)) -
                        tiles[*label]->shift;
      if (!formulas.isInvariant(rest))
        return fail("an op uses its position within the tile");
      positions[user] = {index->getResult(0), formulas.build(rest)};
    }
  }
  IRMapping mapping;
  bool varies = false;
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    if (positions.contains(use->getOwner()))
      return;
    if (formulas.isInvariant(use->get()))
      mapping.map(use->get(), formulas.hoist(use->get()));
    else
      varies = true;
  });
  if (varies)
    return fail("an op computes with the loop's counter");

  Operation *whole = b.clone(*op, mapping);
  whole->setOperands(operands);
  for (auto [result, type] : llvm::zip_equal(whole->getResults(), types))
    result.setType(type);
  for (auto &[old, position] : positions) {
    Operation *copy = mapping.lookup(old);
    ImplicitLocOpBuilder inner(copy->getLoc(), copy);
    copy->getResult(0).replaceAllUsesWith(inner.createOrFold<arith::AddIOp>(
        mapping.lookup(position.first),
        getValueOrCreateConstantIndexOp(inner, inner.getLoc(),
                                        position.second)));
    copy->erase();
  }
  return whole;
}
