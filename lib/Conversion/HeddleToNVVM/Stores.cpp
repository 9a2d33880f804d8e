//===- Stores.cpp - The epilogue ------------------------------------------===//
//
// Each warp stores its own 16 rows, so warps never wait for each other. It runs
// the epilogue on a strip of columns, writes the results to a swizzled staging
// buffer, and hands that to the copy engine, which also clips at the edges.
// Where the engine cannot write an output, the warp empties the buffer itself.
// The families without a producer store straight from their registers.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "Fragments.h"
#include "heddle/Dialect/IR/ArrayLayout.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include "Epilogue.h"
#include "heddle/Dialect/IR/EpilogueCost.h"
#include "mlir/IR/TypeUtilities.h"

using namespace heddle;
using namespace mlir;

namespace {

/// A lane's results for one output within a strip, as vectors of two, in
/// register order.
using Strip = SmallVector<Value>;

class StoreLowering {
public:
  StoreLowering(StoreOp op, StoreOpAdaptor adaptor, Role &role, IntBuilder &b)
      : op(op), adaptor(adaptor), role(role), b(b),
        type(op.getAccumulatorType()) {}

  void run();

private:
  Value getElement(Value array, Position at);
  Value isInWindow(Value array, Position at);
  Pair loadPair(Value input, Position at);
  void storeDirectly(Value output, ArrayRef<Value> pairs, Position origin);
  SmallVector<Strip> computeStrip(int64_t slab, int64_t first, int64_t columns,
                                  Position origin);
  Value takeStagingBuffer();
  Value getStaged(Value buffer, int64_t width, Value row, Value byte);
  void stage(ArrayRef<Value> pairs, Value buffer, int64_t width);
  void storeInBulk(Value output, Value buffer, int64_t width, Position origin);
  void storeByLanes(Value output, Value buffer, int64_t width, Position origin);
  void storeStrip(Value output, ArrayRef<Value> pairs, Position origin);

  StoreOp op;
  StoreOpAdaptor adaptor;
  Role &role;
  IntBuilder &b;
  AccumulatorType type;
};

} // namespace

/// Whether a lane's two adjacent elements are always one aligned vector.
static bool hasWholePairs(MemRefType array) {
  auto [strides, offset] = array.getStridesAndOffset();
  auto isEven = [](int64_t number) {
    return ShapedType::isStatic(number) && number % 2 == 0;
  };
  return strides.back() == 1 && isEven(offset) &&
         isEven(array.getShape().back()) &&
         (array.getLayout().isIdentity() ||
          llvm::all_of(ArrayRef(strides).drop_back(), isEven));
}

/// `index`, or the last one of the dimension if it is past that.
static Value clamp(IntBuilder &b, const KernelArray &array, int64_t dim,
                   Value index, int64_t run = 1) {
  return b.min(index, b.sub(array.getSize(b, dim), run));
}

/// The address of an element in the window's last two dimensions.
Value StoreLowering::getElement(Value memref, Position at) {
  KernelArray array = role.getArray(memref);
  SmallVector<Value> indices(adaptor.getIndices().drop_back(2));
  for (auto [dim, index] : llvm::enumerate(indices))
    index = clamp(b, array, int64_t(dim), index);
  indices.append({at.row, at.column});
  return array.getAddress(b, indices);
}

Value StoreLowering::isInWindow(Value array, Position at) {
  SmallVector<Value> indices(adaptor.getIndices().drop_back(2));
  indices.append({at.row, at.column});
  return role.getArray(array).isInside(b, indices);
}

/// Positions past the edge read the last element instead, which takes no
/// branch. What comes of them is never stored.
Pair StoreLowering::loadPair(Value input, Position at) {
  auto type = dyn_cast<MemRefType>(input.getType());
  if (!type)
    return {input, input};
  KernelArray array = role.getArray(input);
  Type stored = getStorageType(type.getElementType());
  int64_t last = type.getRank() - 1;
  Value row = clamp(b, array, last - 1, at.row);
  Value both;
  if (hasWholePairs(type))
    both = LLVM::LoadOp::create(
        b, VectorType::get(2, stored),
        getElement(input, {row, clamp(b, array, last, at.column, 2)}),
        2 * getElementBytes(stored));
  Pair pair;
  for (int i : {0, 1}) {
    if (both)
      pair[i] = LLVM::ExtractElementOp::create(b, both, b.i32(i));
    else
      pair[i] = LLVM::LoadOp::create(
          b, stored,
          getElement(input, {row, clamp(b, array, last, b.add(at.column, i))}));
    pair[i] = fromStorage(b, pair[i], type.getElementType());
  }
  return pair;
}

/// Runs the epilogue on `columns` columns of a slab from `first` on. `origin`
/// is where this warp's rows of them start in the outputs.
SmallVector<Strip> StoreLowering::computeStrip(int64_t slab, int64_t first,
                                               int64_t columns,
                                               Position origin) {
  Value row = b.add(origin.row, b.div(role.lane, 4));
  Value column = b.mad(b.rem(role.lane, 4), 2, origin.column);

  SmallVector<Strip> strips(op.getOutputs().size());
  for (int64_t at = 0; at < columns; at += kWgmmaColumnStep)
    for (int64_t half : {0, 1}) {
      SmallVector<Pair> arguments;
      for (Value fragments : adaptor.getAccumulators()) {
        Pair &sums = arguments.emplace_back();
        for (int i : {0, 1})
          sums[i] = LLVM::ExtractValueOp::create(
              b, fragments,
              ArrayRef{slab, getPairRegister(first + at, half) + i});
      }
      for (Value input : op.getInputs())
        arguments.push_back(
            loadPair(input, {b.add(row, 8 * half), b.add(column, at)}));

      for (auto [strip, pair] :
           llvm::zip_equal(strips, inlineForPair(b, op.getEpilogue(), arguments,
                                                 op.isStaged())))
        strip.push_back(packVector(b, pair));
    }
  return strips;
}

/// Waits until the copy engine has read this warp's oldest buffer, and returns
/// that buffer's offset.
Value StoreLowering::takeStagingBuffer() {
  StagingAttr staging = role.op.getStagingAttr();
  NVVM::CpAsyncBulkWaitGroupOp::create(b, uint32_t(staging.getBuffers() - 1),
                                       /*read=*/b.getUnitAttr());
  NVVM::SyncWarpOp::create(b, getAllLanes(b));
  Value index = memref::LoadOp::create(b, role.nextStagingBuffer);
  Value next = b.add(index, 1);
  memref::StoreOp::create(
      b, b.select(b.equal(next, staging.getBuffers()), 0, next),
      role.nextStagingBuffer);
  return b.mad(b.mad(role.warp, staging.getBuffers(), index),
               kStagingBufferBytes, staging.getOffset());
}

/// The address of `byte` of `row` in a buffer whose rows are `width` bytes.
Value StoreLowering::getStaged(Value buffer, int64_t width, Value row,
                               Value byte) {
  return role.kernel.getShared(b, b.add(buffer, swizzle(b, width, row, byte)));
}

void StoreLowering::stage(ArrayRef<Value> pairs, Value buffer, int64_t width) {
  if (int64_t bytes = getElementBytes(pairs.front().getType()); bytes != 2) {
    for (auto [index, pair] : llvm::enumerate(pairs)) {
      Value row = b.add(b.div(role.lane, 4), int64_t(index % 2 * 8));
      Value byte =
          b.mad(b.rem(role.lane, 4), 2 * bytes, int64_t(index / 2) * 8 * bytes);
      Value address = getStaged(buffer, width, row, byte);
      LLVM::StoreOp::create(b, pair, address, /*alignment=*/2 * bytes);
    }
    return;
  }
  // stmatrix takes up to four 8x8 blocks in the order of their registers, and
  // lane 8i + j gives the address of row j of block i.
  for (size_t first = 0; first < pairs.size(); first += 4) {
    SmallVector<Value> blocks;
    for (Value pair : pairs.drop_front(first).take_front(4))
      blocks.push_back(LLVM::BitcastOp::create(b, b.getI32Type(), pair));
    Value row = b.rem(role.lane, kStagingRows);
    Value byte =
        b.mul(b.add(b.div(role.lane, kStagingRows), int64_t(first / 2)),
              kCopyGranule);
    NVVM::StMatrixOp::create(
        b, getStaged(buffer, width, row, byte), blocks, NVVM::MMALayout::row,
        NVVM::LdStMatrixShapeAttr::get(b.getContext(), 8, 8),
        NVVM::LdStMatrixEltType::B16);
  }
}

void StoreLowering::storeInBulk(Value output, Value buffer, int64_t width,
                                Position origin) {
  NVVM::FenceProxyOp::create(
      b, NVVM::ProxyKind::async_shared,
      NVVM::SharedSpaceAttr::get(b.getContext(),
                                 NVVM::SharedSpace::shared_cta));
  NVVM::SyncWarpOp::create(b, getAllLanes(b));

  SmallVector<Value> at = toTensorMapOrder(adaptor.getIndices(), Major::Row);
  at[0] = origin.column;
  at[1] = origin.row;
  Value map = role.getArray(output).getTensorMap(
      {Major::Row, kStagingRows, width, /*isStore=*/true});
  b.when(electLane(b), [&] {
    NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp::create(
        b, map, role.kernel.getShared(b, buffer), at, /*l2CacheHint=*/Value(),
        NVVM::TMAStoreMode::TILE, /*predicate=*/Value());
    NVVM::CpAsyncBulkCommitGroupOp::create(b);
  });
}

void StoreLowering::storeByLanes(Value output, Value buffer, int64_t width,
                                 Position origin) {
  // An empty group keeps the count of groups in step with the buffers.
  NVVM::CpAsyncBulkCommitGroupOp::create(b);
  NVVM::SyncWarpOp::create(b, getAllLanes(b));

  auto array = cast<MemRefType>(output.getType());
  int64_t bytes = getElementBytes(array);
  int64_t columns = width / bytes;
  Value zero = b.i32(0);
  Value end = b.i32(kStagingRows * columns);
  auto loop =
      scf::ForOp::create(b, zero, end, b.i32(role.kernel.chip.warpSize));
  keepRolled(loop);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());

  Value index = b.add(loop.getInductionVar(), role.lane);
  Position within{b.div(index, columns), b.rem(index, columns)};
  Position at{b.add(origin.row, within.row),
              b.add(origin.column, within.column)};
  b.when(isInWindow(output, at), [&] {
    Value element = LLVM::LoadOp::create(
        b, getStorageType(array.getElementType()),
        getStaged(buffer, width, within.row, b.mul(within.column, bytes)));
    LLVM::StoreOp::create(b, element, getElement(output, at));
  });
}

void StoreLowering::storeDirectly(Value output, ArrayRef<Value> pairs,
                                  Position origin) {
  bool whole = hasWholePairs(cast<MemRefType>(output.getType()));
  int64_t bytes = getElementBytes(output.getType());
  Value row = b.add(origin.row, b.div(role.lane, 4));
  Value column = b.mad(b.rem(role.lane, 4), 2, origin.column);
  for (auto [index, pair] : llvm::enumerate(pairs))
    for (int64_t i = 0; i < (whole ? 1 : 2); ++i) {
      Position at{b.add(row, int64_t(index % 2 * 8)),
                  b.add(column, int64_t(index / 2 * 8) + i)};
      Value value =
          whole ? pair : LLVM::ExtractElementOp::create(b, pair, b.i32(i));
      b.when(isInWindow(output, at), [&] {
        LLVM::StoreOp::create(b, value, getElement(output, at),
                              whole ? 2 * bytes : bytes);
      });
    }
}

/// Stores `pairs` at `origin`, in the widest boxes that the swizzles allow.
void StoreLowering::storeStrip(Value output, ArrayRef<Value> pairs,
                               Position origin) {
  if (!op.isStaged())
    return storeDirectly(output, pairs, origin);
  auto array = cast<MemRefType>(output.getType());
  int64_t bytes = getElementBytes(array);
  // A box has to start on a whole piece, as each part then does.
  bool startsAligned = type.getPartColumns() * bytes % kCopyGranule == 0;
  // Two pairs, an upper and a lower one, stand for eight columns.
  int64_t bytesPerPair = kWgmmaColumnStep / 2 * bytes;
  while (!pairs.empty()) {
    int64_t width = std::min<int64_t>(kMaxSwizzleBytes,
                                      int64_t(llvm::bit_floor(pairs.size())) *
                                          bytesPerPair);
    // Eight columns of bytes are narrower than any box.
    if (width < kCopyGranule)
      return storeDirectly(output, pairs, origin);
    Value buffer = takeStagingBuffer();
    stage(pairs.take_front(width / bytesPerPair), buffer, width);
    auto inBulk = [&] { storeInBulk(output, buffer, width, origin); };
    auto byLanes = [&] { storeByLanes(output, buffer, width, origin); };
    if (!mayBeBulkStorable(array) || !startsAligned)
      byLanes();
    else if (isBulkStorable(array))
      inBulk();
    else
      b.when(role.getArray(output).isBulkStorable(b), inBulk, byLanes);
    pairs = pairs.drop_front(width / bytesPerPair);
    origin.column = b.add(origin.column, width / bytes);
  }
}

void StoreLowering::run() {
  int64_t stripColumns = 0;
  for (Type output : op.getOutputs().getTypes())
    stripColumns = std::max(stripColumns,
                            kMaxSwizzleBytes /
                                std::max<int64_t>(getElementBytes(output), 2));

  // ptxas starts all loads of a strip at once, each with an address.
  constexpr int64_t highPressure = 4;
  if (getEpilogueCost(op.getEpilogue(), op.getInputs(), op.getOutputs())
          .pressure >= highPressure)
    stripColumns = std::max(stripColumns / 2, kCopyGranule);

  ValueRange window = adaptor.getIndices().take_back(2);
  Position part = getPartOrigin(b, role, type);
  Value warp = b.rem(role.warp, type.getTraits().warpsPerConsumer);
  Value row = b.mad(warp, kStagingRows, b.add(window[0], part.row));
  Value column = b.add(window[1], part.column);
  // Slabs share the inputs' column offsets, which this order keeps short-lived.
  for (int64_t first = 0; first < type.getPartColumns(); first += stripColumns)
    for (int64_t slab = 0; slab < getSlabs(type); ++slab) {
      Position origin{b.add(row, slab * type.getTraits().rowStep),
                      b.add(column, first)};
      SmallVector<Strip> strips = computeStrip(
          slab, first, std::min(stripColumns, type.getPartColumns() - first),
          origin);
      for (auto [output, strip] : llvm::zip_equal(op.getOutputs(), strips))
        storeStrip(output, strip, origin);
    }
}

static Results lowerStore(StoreOp op, StoreOpAdaptor adaptor, Role &role,
                          IntBuilder &b) {
  StoreLowering(op, adaptor, role, b).run();
  return {};
}

void heddle::addStorePatterns(RolePatterns &patterns) {
  patterns.add<StoreOp>(lowerStore);
}
