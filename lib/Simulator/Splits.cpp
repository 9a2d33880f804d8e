//===- Splits.cpp - Running ops on partial sums ---------------------------===//

#include "Warp.h"

using namespace heddle;
using namespace heddle::sim;
using namespace mlir;

int64_t Warp::getBlockOfPart(int64_t other, Value own) {
  return getBlockId() + (other - getInteger(own)) * launch.op.getClusterSize();
}

template <typename Op>
LogicalResult Warp::writeSums(Op op) {
  const Array &workspace = getArray(op.getWorkspace());
  int64_t part = getInteger(op.getPart());
  int64_t parts = getInteger(op.getParts());
  if (part < 0 || part >= parts || parts > kMaxSplit)
    return op.emitOpError() << "cannot be part " << part << " of " << parts;
  if (getBlockId() >= workspace.sizes.front())
    return op.emitOpError()
           << "has no row of the workspace for block " << getBlockId();
  auto [entry, isNew] =
      launch.shared.try_emplace({workspace.storage.get(), getBlockId(), index});
  if (!isNew)
    return op.emitOpError() << "runs a second time in " << getName();
  for (Value accumulator : op.getAccumulators()) {
    if (!getLanded(op, accumulator))
      return failure();
    entry->second.push_back((*this)[accumulator].sums);
  }
  ++progress;
  return success();
}

template <typename Op>
std::optional<int64_t> Warp::findMissingBlock(Op op) {
  const Storage *workspace = getArray(op.getWorkspace()).storage.get();
  for (int64_t other = 0; other < getInteger(op.getParts()); ++other)
    if (int64_t block = getBlockOfPart(other, op.getPart());
        !launch.shared.count({workspace, block, index}))
      return block;
  return std::nullopt;
}

Step Warp::share(ShareOp op) {
  if (!std::exchange(hasSignalled, true) && failed(writeSums(op)))
    return Step::Failed;
  awaited = nullptr;
  if (std::optional<int64_t> missing = findMissingBlock(op)) {
    awaitedBlock = *missing;
    return Step::Blocked;
  }
  hasSignalled = false;
  return Step::Done;
}

template <typename Op>
Warp::Split Warp::getSplit(Op op) {
  return {getArray(op.getWorkspace()).storage.get(), getInteger(op.getPart()),
          getInteger(op.getParts()), op.getPieces()};
}

LogicalResult Warp::join(JoinOp op) {
  joined.push_back(getSplit(op));
  return success();
}

/// No part lingers here, so the last one gets every piece.
LogicalResult Warp::contribute(ContributeOp op) {
  if (!llvm::is_contained(joined, getSplit(op)))
    return op.emitOpError("follows no 'heddle.join' of the same split in ")
           << getName();
  if (failed(writeSums(op)))
    return failure();
  auto all = llvm::maskTrailingOnes<uint32_t>(op.getPieces());
  (*this)[op] = makeInteger(findMissingBlock(op) ? 0 : all, op.getType());
  return success();
}

LogicalResult Warp::gather(GatherOp op) {
  int64_t parts = getInteger(op.getParts());
  if (parts > int64_t(op.getLimit()))
    return op.emitOpError()
           << "has " << parts << " parts, and a limit of " << op.getLimit();
  int64_t first = getInteger(op.getColumn());
  for (OpResult result : op.getResults()) {
    Part part = getPart(cast<AccumulatorType>(result.getType()));
    Sums total{std::vector<double>(part.size())};
    for (int64_t other = 0; other < parts; ++other) {
      int64_t block = getBlockOfPart(other, op.getPart());
      auto entry = launch.shared.find(
          {getArray(op.getWorkspace()).storage.get(), block, index});
      if (entry == launch.shared.end() ||
          result.getResultNumber() >= entry->second.size())
        return op.emitOpError()
               << "reads sums that block " << block << " has not shared";
      ArrayRef<double> values = entry->second[result.getResultNumber()]->values;
      auto width = int64_t(values.size() / part.rows.size());
      if (first < 0 || first + part.columns > width)
        return op.emitOpError()
               << "reads " << part.columns << " columns from " << first
               << " on, of " << width << " that were shared";
      for (auto [place, sum] : llvm::enumerate(total.values))
        sum +=
            values[place / part.columns * width + first + place % part.columns];
    }
    setSums(result, std::move(total));
  }
  return success();
}
