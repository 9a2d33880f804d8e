//===- Sharing.cpp - Partial sums between clusters ------------------------===//
//
// A warp talks only to the same warp of the other blocks, so sums stay in the
// order of their registers. A row of the workspace has each warp's flags, and
// then, for each eight columns and each slab, a vector for each thread.
//
//===----------------------------------------------------------------------===//

#include "Fragments.h"
#include "Patterns.h"
#include "Products.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace heddle;
using namespace mlir;

/// The sums of a lane in eight columns.
constexpr int64_t kVector = 4;
constexpr int64_t kVectorBytes = 16;
constexpr int64_t kFlagBytes = 8;

namespace {

/// The workspace, as one warp sees it.
class Workspace {
public:
  Workspace(IntBuilder &b, Role &role, Value memref, Value part,
            AccumulatorType type, size_t count)
      : b(b), role(role), array(role.getArray(memref)),
        slabs(getSlabs(type) * int64_t(count)),
        first(b.sub(NVVM::BlockIdXOp::create(b, b.getI32Type()).getResult(),
                    b.mul(part, role.kernel.launch.getClusterSize()))) {}

  /// The flag that `writer` raises for `reader`.
  Value getFlag(Value reader, Value writer) {
    return getAddress(reader, b.mad(role.warp, ShareOp::kFlagBytes,
                                    b.mul(writer, kFlagBytes)));
  }

  /// The first of this lane's sums from `column` on.
  Value getSums(Value part, Value column) {
    int64_t warpSize = role.kernel.chip.warpSize;
    Value thread = b.mad(role.warp, warpSize, role.lane);
    Value vector = b.mad(b.div(column, kWgmmaColumnStep),
                         slabs * role.getThreads(), thread);
    return getAddress(part, b.mad(vector, kVectorBytes,
                                  role.getTeamWarps() * ShareOp::kFlagBytes));
  }

  /// Its sums `eights` times eight columns further, in a slab of all
  /// accumulators.
  Value advance(Value sums, int64_t eights, int64_t slab) {
    return LLVM::GEPOp::create(
        b, sums.getType(), b.getI8Type(), sums,
        b.i32((eights * slabs + slab) * role.getThreads() * kVectorBytes));
  }

private:
  Value getAddress(Value part, Value byte) {
    return array.getAddress(
        b, {b.mad(part, role.kernel.launch.getClusterSize(), first), byte});
  }

  IntBuilder &b;
  Role &role;
  KernelArray array;
  int64_t slabs;
  /// The block of part 0.
  Value first;
};

} // namespace

/// What a raised flag holds. The reader clears it, so uninitialized memory
/// looks raised only if it has these 64 bits by chance.
static Value getToken(IntBuilder &b, Value flag) {
  constexpr int64_t arbitrary = 0x7fd3b1e57fa96c4d;
  return b.flip(LLVM::PtrToIntOp::create(b, b.getI64Type(), flag).getResult(),
                b.i64(arbitrary));
}

static Results lowerShare(ShareOp op, ShareOpAdaptor adaptor, Role &role,
                          IntBuilder &b) {
  auto type = cast<AccumulatorType>(op.getAccumulators().front().getType());
  Workspace workspace(b, role, op.getWorkspace(), adaptor.getPart(), type,
                      op.getAccumulators().size());
  Value own = workspace.getSums(adaptor.getPart(), b.i32(0));
  int64_t slab = 0;
  for (Value fragments : adaptor.getAccumulators())
    for (ArrayRef<Value> registers : unpackSums(b, type, fragments)) {
      for (int64_t i = 0; i < int64_t(registers.size()) / kVector; ++i) {
        Value vector = packVector(b, registers.slice(i * kVector, kVector));
        LLVM::StoreOp::create(b, vector, workspace.advance(own, i, slab),
                              kVectorBytes);
      }
      ++slab;
    }

  NVVM::SyncWarpOp::create(b, getAllLanes(b));
  b.when(b.less(role.lane, adaptor.getParts()), [&] {
    Value theirs = workspace.getFlag(role.lane, adaptor.getPart());
    buildAssembly(b, Type(), "st.release.gpu.global.b64 [$0], $1;",
                  "l,l,~{memory}", {theirs, getToken(b, theirs)});
    Value ours = workspace.getFlag(adaptor.getPart(), role.lane);
    waitUntil(b, role.kernel, [&] {
      Value found = buildAssembly(b, b.getI64Type(),
                                  "ld.acquire.gpu.global.b64 $0, [$1];",
                                  "=l,l,~{memory}", ours);
      return b.equal(found, getToken(b, ours));
    });
    LLVM::StoreOp::create(b, b.i64(0), ours, kFlagBytes);
  });
  NVVM::SyncWarpOp::create(b, getAllLanes(b));
  return {};
}

/// Parts that do not exist read the last one again, so that no branch keeps the
/// loads from overlapping.
static Results lowerGather(GatherOp op, GatherOpAdaptor adaptor, Role &role,
                           IntBuilder &b) {
  auto type = cast<AccumulatorType>(op.getType(0));
  Workspace workspace(b, role, op.getWorkspace(), adaptor.getPart(), type,
                      op.getNumResults());
  Type element = type.getElementType();
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(element));
  Sums totals(getSlabs(type) * op.getNumResults(),
              SmallVector<Value>(type.getPartColumns() / 2));
  for (int64_t part = 0; part < int64_t(op.getLimit()); ++part) {
    Value exists = b.less(part, adaptor.getParts());
    Value sums = workspace.getSums(b.min(b.sub(adaptor.getParts(), 1), part),
                                   adaptor.getColumn());
    for (auto [slab, registers] : llvm::enumerate(totals)) {
      Value vector;
      for (auto [i, total] : llvm::enumerate(registers)) {
        if (i % kVector == 0)
          vector = LLVM::LoadOp::create(
              b, VectorType::get(kVector, element),
              workspace.advance(sums, int64_t(i) / kVector, int64_t(slab)),
              kVectorBytes);
        Value sum = LLVM::ExtractElementOp::create(b, vector,
                                                   b.i32(int64_t(i) % kVector));
        total = total ? addSums(b, total, b.select(exists, sum, zero)) : sum;
      }
    }
  }
  Results results;
  for (ArrayRef rest(totals); !rest.empty();
       rest = rest.drop_front(getSlabs(type)))
    results.push_back(packSums(b, type, rest.take_front(getSlabs(type))));
  return results;
}

void heddle::addSharingPatterns(RolePatterns &patterns) {
  patterns.add<ShareOp>(lowerShare);
  patterns.add<GatherOp>(lowerGather);
}
