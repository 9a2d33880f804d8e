//===- Tiles.cpp - What a loop's counters cover ---------------------------===//
#include "Untiler.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace heddle;
using namespace mlir;
using Kind = Formulas::Kind;

Untiler::Untiler(LoopLikeOpInterface loop, ImplicitLocOpBuilder &b)
    : loop(loop), body(loop.getLoopRegions().front()->front()), b(b),
      formulas(loop, b), tiles(formulas.getCounters().size()) {
  body.walk([&](OffsetSizeAndStrideOpInterface slice) {
    for (auto [offset, size] :
         llvm::zip(slice.getMixedOffsets(), slice.getMixedSizes()))
      if (std::optional<unsigned> counter = findCounter(offset);
          counter && !tiles[*counter])
        tiles[*counter] =
            findTile(*counter, formulas.get(offset), formulas.get(size));
  });
}

std::nullptr_t Untiler::fail(const Twine &reason) {
  if (obstacle.empty())
    obstacle = reason.str();
  return nullptr;
}

bool Untiler::hasWideTiles() const {
  return llvm::any_of(tiles, [](const std::optional<Tile> &tile) {
    return tile && tile->size != 1;
  });
}

bool Untiler::hasAllCounters(const Labels &labels) const {
  return llvm::all_of(llvm::seq<unsigned>(tiles.size()), [&](unsigned counter) {
    return llvm::count(labels, counter) == 1;
  });
}

std::optional<unsigned> Untiler::findCounter(OpFoldResult offset) {
  for (unsigned counter = 0; counter < tiles.size(); ++counter)
    if (formulas.get(offset).isFunctionOfDim(counter))
      return counter;
  return std::nullopt;
}

/// The size that `expr` is where it is not negative.
static AffineExpr dropClamp(const Formulas &formulas, AffineExpr expr) {
  std::optional<Formulas::Symbol> max = formulas.getSymbol(expr);
  if (!max || max->kind != Kind::Max || max->choices.size() != 2)
    return expr;
  if (max->choices[0] == 0)
    return max->choices[1];
  return max->choices[1] == 0 ? max->choices[0] : expr;
}

/// A loop whose end is before its start covers nothing.
AffineExpr Untiler::clampToZero(AffineExpr length) {
  std::optional<Formulas::Symbol> symbol = formulas.getSymbol(length);
  bool isSize = symbol && symbol->kind == Kind::Size;
  // An inner loop covers the size of a slice around it.
  if (symbol && symbol->value && !formulas.isInside(symbol->value))
    for (Operation *user : symbol->value.getUsers())
      if (auto slice = dyn_cast<OffsetSizeAndStrideOpInterface>(user))
        isSize |= !loop->isAncestor(user) &&
                  llvm::is_contained(slice.getSizes(), symbol->value);
  return isSize
             ? length
             : formulas.choose(Kind::Max, {b.getAffineConstantExpr(0), length});
}

std::optional<Untiler::Tile>
Untiler::findTile(unsigned number, AffineExpr offset, AffineExpr size) {
  const Formulas::Counter &counter = formulas.getCounters()[number];
  AffineExpr variable = b.getAffineDimExpr(number);
  auto at = [&](int64_t value) {
    return offset.replace(variable, b.getAffineConstantExpr(value));
  };
  AffineExpr scale = formulas.simplify(at(1) - at(0));
  if (!formulas.isInvariant(scale) ||
      !formulas.isInvariant(offset - variable * scale))
    return std::nullopt;
  AffineExpr shift = formulas.simplify((variable - counter.first) * scale);
  AffineExpr step = formulas.simplify(counter.step * scale);
  AffineExpr reach = formulas.simplify(counter.trips * step);
  if (formulas.areEqual(size, step))
    return Tile{shift, size, clampToZero(reach)};

  // The last tile may be cut short, by what is left of the array.
  std::optional<Formulas::Symbol> min =
      formulas.getSymbol(dropClamp(formulas, size));
  if (!min || min->kind != Kind::Min || min->choices.size() != 2)
    return std::nullopt;
  if (!formulas.areEqual(min->choices[0], step))
    std::swap(min->choices[0], min->choices[1]);
  AffineExpr length =
      formulas.simplify(dropClamp(formulas, min->choices[1]) + shift);
  if (!formulas.areEqual(min->choices[0], step) ||
      !formulas.isInvariant(length))
    return std::nullopt;
  bool reachesEnd = formulas.areEqual(counter.trips, length.ceilDiv(step)) ||
                    formulas.areEqual(step, length.ceilDiv(counter.trips));
  if (!reachesEnd)
    length = formulas.choose(Kind::Min, {length, reach});
  return Tile{shift, size, clampToZero(length)};
}

Labels Untiler::getLabels(OffsetSizeAndStrideOpInterface slice) {
  llvm::SmallBitVector dropped = getDroppedDims(slice);
  Labels labels;
  for (auto [dim, offset] : llvm::enumerate(slice.getMixedOffsets()))
    if (!dropped[dim])
      labels.push_back(findCounter(offset));
  return labels;
}

std::optional<Untiler::Window>
Untiler::getWindow(OffsetSizeAndStrideOpInterface slice, const Labels &labels) {
  llvm::SmallBitVector dropped = getDroppedDims(slice);
  Window window;
  for (size_t dim = 0; dim < dropped.size(); ++dim) {
    AffineExpr offset = formulas.get(slice.getMixedOffsets()[dim]);
    AffineExpr size = formulas.get(slice.getMixedSizes()[dim]);
    AffineExpr stride = formulas.get(slice.getMixedStrides()[dim]);
    std::optional<unsigned> label =
        dropped[dim] ? std::nullopt : labels[window.shape.size()];
    bool isTile = label && tiles[*label] && stride == 1 &&
                  formulas.areEqual(size, tiles[*label]->size);
    // From 0 on, it takes a tile of what is a tile already.
    bool passesOn = isTile && offset == 0;
    if (isTile && !passesOn)
      offset = formulas.simplify(offset - tiles[*label]->shift);
    if (isTile)
      size = tiles[*label]->extent;
    if ((label && !isTile) || !formulas.isInvariant(offset) ||
        !formulas.isInvariant(size) || !formulas.isInvariant(stride)) {
      fail("its slices are not tiles that follow one another");
      return std::nullopt;
    }
    window.offsets.push_back(offset);
    window.sizes.push_back(size);
    window.strides.push_back(stride);
    window.labels.push_back(passesOn ? label : std::nullopt);
    auto constant = dyn_cast<AffineConstantExpr>(size);
    if (!dropped[dim])
      window.shape.push_back(constant ? constant.getValue()
                                      : ShapedType::kDynamic);
  }
  return window;
}

bool Untiler::isWhole(const Window &window, Value array) {
  if (window.shape.size() != window.sizes.size())
    return false;
  for (auto [dim, size] : llvm::enumerate(window.sizes))
    if (window.offsets[dim] != 0 || window.strides[dim] != 1 ||
        !formulas.areEqual(size, formulas.getSize(array, int64_t(dim))))
      return false;
  return true;
}

std::optional<Labels> heddle::applyMap(AffineMap map, const Labels &loops) {
  Labels labels;
  for (AffineExpr result : map.getResults()) {
    auto plain = dyn_cast<AffineDimExpr>(result);
    labels.push_back(plain ? loops[plain.getPosition()] : std::nullopt);
    for (auto [loop, label] : llvm::enumerate(loops))
      if (!plain && label && result.isFunctionOfDim(loop))
        return std::nullopt;
  }
  return labels;
}
