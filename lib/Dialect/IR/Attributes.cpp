//===- Attributes.cpp - heddle attributes ---------------------------------===//

#include "heddle/Dialect/IR/Dialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace heddle;
using namespace mlir;

static FailureOr<SmallVector<int64_t>> parseDims(AsmParser &parser) {
  SmallVector<int64_t> dims;
  if (parser.parseDimensionList(dims, /*allowDynamic=*/false,
                                /*withTrailingX=*/false) ||
      dims.empty())
    return failure();
  return dims;
}

#include "heddle/Dialect/IR/Enums.cpp.inc"

static FailureOr<std::optional<bool>> parseFlag(AsmParser &parser) {
  for (bool flag : {false, true})
    if (succeeded(parser.parseOptionalKeyword(llvm::toStringRef(flag))))
      return std::optional(flag);
  return parser.emitError(parser.getCurrentLocation(),
                          "expected 'true' or 'false'");
}

static constexpr std::pair<StringLiteral, bool Streams::*> kStreamNames[] = {
    {"lhs", &Streams::lhs},
    {"rhs", &Streams::rhs},
    {"results", &Streams::results}};

static FailureOr<std::optional<Streams>> parseStreams(AsmParser &parser) {
  Streams streams;
  if (succeeded(parser.parseOptionalKeyword("none")))
    return std::optional(streams);
  do {
    const auto *found = llvm::find_if(kStreamNames, [&](auto &entry) {
      return succeeded(parser.parseOptionalKeyword(entry.first));
    });
    if (found == std::end(kStreamNames))
      return parser.emitError(
          parser.getCurrentLocation(),
          "expected 'none', or 'lhs', 'rhs' and 'results' joined by '+'");
    streams.*found->second = true;
  } while (succeeded(parser.parseOptionalPlus()));
  return std::optional(streams);
}

static void printStreams(AsmPrinter &printer, Streams streams) {
  SmallVector<StringRef> names;
  for (auto [name, flag] : kStreamNames)
    if (streams.*flag)
      names.push_back(name);
  printer << (names.empty() ? "none" : llvm::join(names, "+"));
}

#define GET_ATTRDEF_CLASSES
#include "heddle/Dialect/IR/Attributes.cpp.inc"

void HeddleDialect::registerAttributes() {
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape)
  addAttributes<
#define GET_ATTRDEF_LIST
#include "heddle/Dialect/IR/Attributes.cpp.inc"
      >();
}

using ErrorEmitter = function_ref<InFlightDiagnostic()>;

/// Checks a field that is absent or holds `count` numbers. Their bound is far
/// above any chip's limits, and keeps products of them within 64 bits.
static LogicalResult verifyField(ErrorEmitter emitError, StringRef name,
                                 ArrayRef<int64_t> values, size_t count = 1) {
  constexpr int64_t limit = 4096;
  if (!values.empty() && values.size() != count)
    return emitError() << "expected " << count << " sizes in '" << name
                       << "', found " << values.size();
  for (int64_t value : values)
    if (value < 1 || value > limit)
      return emitError() << "expected '" << name << "' to be from 1 to "
                         << limit << ", found " << value;
  return success();
}

LogicalResult ScheduleAttr::verify(
    ErrorEmitter emitError, std::optional<MmaFamily>, ArrayRef<int64_t> tile,
    std::optional<int64_t> stages, ArrayRef<int64_t> consumers,
    ArrayRef<int64_t> cluster, std::optional<int64_t> minBlocks,
    std::optional<int64_t> group, std::optional<int64_t> producerRegisters,
    std::optional<int64_t> consumerRegisters, std::optional<int64_t> teams,
    std::optional<int64_t> split, std::optional<bool>, std::optional<bool>,
    std::optional<Streams>) {
  if (failed(verifyField(emitError, "tile", tile, 3)) ||
      failed(verifyField(emitError, "consumers", consumers, 2)) ||
      failed(verifyField(emitError, "cluster", cluster, 2)))
    return failure();
  for (auto [name, value] :
       {std::pair{"stages", stages}, std::pair{"min_blocks", minBlocks},
        std::pair{"group", group}, std::pair{"teams", teams},
        std::pair{"split", split},
        std::pair{"producer_registers", producerRegisters},
        std::pair{"consumer_registers", consumerRegisters}})
    if (value && failed(verifyField(emitError, name, *value)))
      return failure();
  return success();
}

ScheduleAttr ScheduleAttr::get(MLIRContext *context, const Schedule &schedule) {
  return get(context, static_cast<MmaFamily>(schedule.family),
             {schedule.tile.m, schedule.tile.n, schedule.tile.k},
             schedule.stages, {schedule.consumers.m, schedule.consumers.n},
             {schedule.cluster.m, schedule.cluster.n}, schedule.minBlocks,
             schedule.group, schedule.producerRegisters,
             schedule.consumerRegisters, schedule.teams, schedule.split,
             schedule.swap, schedule.earlyStart, schedule.evictFirst);
}

static std::optional<Grid> toGrid(ArrayRef<int64_t> dims) {
  if (dims.empty())
    return std::nullopt;
  return Grid{dims[0], dims[1]};
}

SchedulePins ScheduleAttr::getPins() const {
  SchedulePins pins;
  if (ArrayRef<int64_t> tile = getTile(); !tile.empty())
    pins.tile = TileShape{tile[0], tile[1], tile[2]};
  if (getFamily())
    pins.family = static_cast<Family>(*getFamily());
  pins.stages = getStages();
  pins.consumers = toGrid(getConsumers());
  pins.cluster = toGrid(getCluster());
  pins.minBlocks = getMinBlocks();
  pins.group = getGroup();
  pins.teams = getTeams();
  pins.split = getSplit();
  pins.swap = getSwap();
  pins.evictFirst = getEvictFirst();
  pins.earlyStart = getEarlyStart();
  pins.producerRegisters = getProducerRegisters();
  pins.consumerRegisters = getConsumerRegisters();
  return pins;
}

std::optional<Schedule> ScheduleAttr::getCompleteSchedule() const {
  SchedulePins pins = getPins();
  if (!pins.tile || !pins.stages || !pins.consumers || !pins.cluster ||
      !pins.minBlocks || !pins.group)
    return std::nullopt;
  Schedule schedule;
  schedule.family = pins.family.value_or(Family::Wgmma);
  schedule.tile = *pins.tile;
  schedule.stages = *pins.stages;
  schedule.consumers = *pins.consumers;
  schedule.cluster = *pins.cluster;
  schedule.minBlocks = *pins.minBlocks;
  schedule.group = *pins.group;
  schedule.teams = pins.teams.value_or(1);
  schedule.split = pins.split.value_or(1);
  schedule.swap = pins.swap.value_or(false);
  schedule.evictFirst = pins.evictFirst.value_or(Streams());
  schedule.earlyStart = pins.earlyStart.value_or(false);
  schedule.producerRegisters = pins.producerRegisters;
  schedule.consumerRegisters = pins.consumerRegisters;
  return schedule;
}

static LogicalResult verifyOffset(ErrorEmitter emitError, StringRef name,
                                  int64_t offset, int64_t alignment) {
  constexpr int64_t limit = 1 << 24;
  if (offset < 0 || offset > limit || offset % alignment != 0)
    return emitError() << "expected '" << name << "' to be a multiple of "
                       << alignment << " within shared memory, found "
                       << offset;
  return success();
}

LogicalResult StagingAttr::verify(ErrorEmitter emitError, int64_t offset,
                                  int64_t buffers) {
  if (failed(verifyField(emitError, "buffers", buffers)))
    return failure();
  return verifyOffset(emitError, "offset", offset, kTileAlignment);
}

LogicalResult PlacementAttr::verify(ErrorEmitter emitError, int64_t barriers,
                                    int64_t slots) {
  if (failed(verifyOffset(emitError, "barriers", barriers, kBarrierBytes)))
    return failure();
  return verifyOffset(emitError, "slots", slots, kTileAlignment);
}
