//===- Pressure.cpp - How many registers code keeps live ------------------===//

#include "Pressure.h"

#include "heddle/Resources/Chip.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace heddle;
using namespace mlir;

static int64_t getBits(Type type) {
  constexpr int64_t addressBits = 64;
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getNumElements() * getBits(vector.getElementType());
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return int64_t(array.getNumElements()) * getBits(array.getElementType());
  if (auto fields = dyn_cast<LLVM::LLVMStructType>(type))
    return llvm::sum_of(llvm::map_range(fields.getBody(), getBits));
  if (auto sums = dyn_cast<nvgpu::WarpgroupAccumulatorType>(type))
    return getBits(sums.getFragmented()) / kWarpgroupSize;
  // Predicates have registers of their own.
  if (type.isIntOrFloat())
    return type.isInteger(1) ? 0 : type.getIntOrFloatBitWidth();
  return addressBits;
}

static int64_t getStackBits(Operation *op) {
  if (auto array = dyn_cast_if_present<memref::AllocaOp>(op);
      array && array.getType().hasStaticShape())
    return array.getType().getNumElements() *
           getBits(array.getType().getElementType());
  auto slot = dyn_cast_if_present<LLVM::AllocaOp>(op);
  return slot ? getConstantIntValue(slot.getArraySize()).value_or(0) *
                    getBits(slot.getElemType())
              : 0;
}

/// The fields of a struct or of an array small enough to stay in registers.
static SmallVector<Type> getFields(Type type) {
  constexpr uint64_t maxElements = 1024;
  if (auto fields = dyn_cast<LLVM::LLVMStructType>(type))
    return SmallVector<Type>(fields.getBody());
  auto array = dyn_cast<LLVM::LLVMArrayType>(type);
  if (array && array.getNumElements() <= maxElements &&
      getBits(type) <= 1 << 16)
    return SmallVector<Type>(array.getNumElements(), array.getElementType());
  return {};
}

static size_t countCells(Type type) {
  return std::max<size_t>(
      1, llvm::sum_of(llvm::map_range(getFields(type), countCells)));
}

/// The number of the first cell of the field at `position`.
static size_t findCell(Type type, ArrayRef<int64_t> position) {
  size_t cell = 0;
  for (int64_t index : position) {
    SmallVector<Type> fields = getFields(type);
    if (fields.empty())
      break;
    cell += llvm::sum_of(
        llvm::map_range(ArrayRef(fields).take_front(index), countCells));
    type = fields[index];
  }
  return cell;
}

void Pressure::addCells(Type type, bool isFree, Cells &cells) {
  SmallVector<Type> fields = getFields(type);
  for (Type field : fields)
    addCells(field, isFree, cells);
  if (!fields.empty())
    return;
  cells.push_back(isFree ? 0 : cellBits.size());
  cellBits.push_back(getBits(type));
}

const Pressure::Cells &Pressure::getCells(Value value) {
  auto [entry, isNew] = valueCells.try_emplace(value.getAsOpaquePointer());
  Cells &cells = entry->second;
  if (!isNew)
    return cells;
  Operation *source = value.getDefiningOp();
  addCells(value.getType(),
           source ? source->hasTrait<OpTrait::ConstantLike>() ||
                        isa<LLVM::AddressOfOp>(source)
                  : isKernel && value.getParentBlock() ==
                                    &function->getRegion(0).front(),
           cells);
  // A small array on the stack becomes registers.
  constexpr int64_t maxPromotedBits = 256 * 32;
  if (int64_t bits = getStackBits(source); bits > 0 && bits <= maxPromotedBits)
    cellBits[cells.front()] = bits;
  auto copy = [&](ArrayRef<unsigned> from, size_t first) {
    for (auto [to, cell] :
         llvm::zip(MutableArrayRef(cells).drop_front(first), from))
      to = cell;
  };
  if (auto insert = dyn_cast_if_present<LLVM::InsertValueOp>(source)) {
    copy(getCells(insert.getContainer()), 0);
    copy(getCells(insert.getValue()),
         findCell(insert.getType(), insert.getPosition()));
  } else if (auto broadcast =
                 dyn_cast_if_present<vector::BroadcastOp>(source)) {
    copy(getCells(broadcast.getSource()), 0);
  } else if (auto extract = dyn_cast_if_present<LLVM::ExtractValueOp>(source)) {
    Value whole = extract.getContainer();
    copy(ArrayRef(getCells(whole))
             .drop_front(findCell(whole.getType(), extract.getPosition())),
         0);
  }
  return cells;
}

class Pressure::LiveSet {
public:
  explicit LiveSet(Pressure &pressure) : pressure(&pressure) {}

  template <typename Range>
  void insert(const Range &range) {
    for (Value value : range)
      for (unsigned cell : pressure->getCells(value))
        bits += cells.insert(cell).second ? pressure->cellBits[cell] : 0;
  }
  void erase(ValueRange range) {
    for (Value value : range)
      for (unsigned cell : pressure->getCells(value))
        bits -= cells.erase(cell) ? pressure->cellBits[cell] : 0;
  }
  int64_t getRegisters() const { return llvm::divideCeilSigned(bits, 32); }

private:
  Pressure *pressure;
  DenseSet<unsigned> cells;
  int64_t bits = 0;
};

int64_t Pressure::getCalleePeak(Operation *op) {
  constexpr unsigned maxCallDepth = 4;
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call || !isa<SymbolRefAttr>(call.getCallableForCallee()) ||
      callDepth == maxCallDepth)
    return 0;
  Operation *callee = call.resolveCallable();
  if (!callee)
    return 0;
  auto [entry, isNew] = calleePeaks.try_emplace(callee);
  if (isNew)
    for (int64_t peak : llvm::make_second_range(
             Pressure(callee, /*isKernel=*/false, callDepth + 1).peaks))
      entry->second = std::max(entry->second, peak);
  return entry->second;
}

/// `live` starts as what the ops around the block need after it.
void Pressure::scan(Block &block, LiveSet live) {
  live.insert(liveness.getLiveOut(&block));
  int64_t peak = 0;
  for (Operation &op : llvm::reverse(block)) {
    if (isa<LLVM::InsertValueOp, LLVM::ExtractValueOp, vector::BroadcastOp>(op))
      continue;
    peak = std::max(peak, live.getRegisters());
    live.erase(op.getResults());
    peak = std::max(peak, live.getRegisters() + getCalleePeak(&op));
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op.getRegions(), captured);
    // The next iteration of a loop needs again what this one has used.
    if (isa<LoopLikeOpInterface>(op))
      live.insert(captured);
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        scan(nested, live);
    live.insert(captured);
    live.insert(op.getOperands());
  }
  peaks[&block] = std::max(peak, live.getRegisters());
}

Pressure::Pressure(Operation *function, bool isKernel, unsigned callDepth)
    : function(function), isKernel(isKernel), callDepth(callDepth),
      liveness(function) {
  // In this order, no long chain of insertions is followed by recursion.
  function->walk([&](LLVM::InsertValueOp insert) { getCells(insert); });
  for (Block &block : function->getRegion(0))
    scan(block, LiveSet(*this));
}
