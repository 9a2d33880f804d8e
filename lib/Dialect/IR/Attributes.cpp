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

FailureOr<Family> heddle::parseFamily(AsmParser &parser) {
  SMLoc location = parser.getCurrentLocation();
  std::string name;
  if (succeeded(parser.parseOptionalKeywordOrString(&name)))
    if (std::optional<Family> family = lookupFamily(name))
      return *family;
  auto names =
      llvm::map_range(getFamilies(), [](const InstructionFamily *family) {
        return family->getName();
      });
  return parser.emitError(location, "expected one of the families ")
         << llvm::join(names, ", ");
}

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

namespace {

/// How the attribute holds a field of type `T`.
template <typename T>
struct Field {
  using Stored = std::optional<T>;
  static Stored store(Stored value) { return value; }
  static std::optional<T> load(Stored stored) { return stored; }
  static LogicalResult verify(ErrorEmitter emitError, StringRef key,
                              Stored stored) {
    if constexpr (std::is_same_v<T, int64_t>)
      if (stored)
        return verifyField(emitError, key, *stored);
    return success();
  }
};

template <>
struct Field<Grid> {
  using Stored = ArrayRef<int64_t>;
  static SmallVector<int64_t> store(Grid grid) { return {grid.m, grid.n}; }
  static std::optional<Grid> load(Stored sizes) {
    if (sizes.empty())
      return std::nullopt;
    return Grid{sizes[0], sizes[1]};
  }
  static LogicalResult verify(ErrorEmitter emitError, StringRef key,
                              Stored sizes) {
    return verifyField(emitError, key, sizes, 2);
  }
};

template <>
struct Field<TileShape> {
  using Stored = ArrayRef<int64_t>;
  static SmallVector<int64_t> store(TileShape tile) {
    return {tile.m, tile.n, tile.k};
  }
  static std::optional<TileShape> load(Stored sizes) {
    if (sizes.empty())
      return std::nullopt;
    return TileShape{sizes[0], sizes[1], sizes[2]};
  }
  static LogicalResult verify(ErrorEmitter emitError, StringRef key,
                              Stored sizes) {
    return verifyField(emitError, key, sizes, 3);
  }
};

} // namespace

LogicalResult ScheduleAttr::verify(ErrorEmitter emitError
#define HEDDLE_FIELD(Type, member, ...) , Field<Type>::Stored member
#include "heddle/Schedule/Fields.def"
) {
#define HEDDLE_FIELD(Type, member, key, ...)                                   \
  if (failed(Field<Type>::verify(emitError, #key, member)))                    \
    return failure();
#include "heddle/Schedule/Fields.def"
  return success();
}

ScheduleAttr ScheduleAttr::get(MLIRContext *context, const Schedule &schedule) {
  // A CPU has no use for the others.
  if (schedule.block)
    return get(context, schedule.family, Field<TileShape>::store(schedule.tile),
               /*stages=*/{}, /*consumers=*/{},
               /*cluster=*/{}, /*min_blocks=*/{}, /*group=*/{},
               /*producer_registers=*/{}, /*consumer_registers=*/{},
               /*teams=*/{}, /*split=*/{}, schedule.swap, /*early_start=*/{},
               /*evict_first=*/{}, /*late_stores=*/{}, schedule.block,
               schedule.packed);
  return get(context
#define HEDDLE_FIELD(Type, member, ...) , Field<Type>::store(schedule.member)
#include "heddle/Schedule/Fields.def"
  );
}

SchedulePins ScheduleAttr::getPins() const {
  SchedulePins pins;
#define HEDDLE_FIELD(Type, member, key, accessor, ...)                         \
  pins.member = Field<Type>::load(accessor());
#include "heddle/Schedule/Fields.def"
  return pins;
}

std::optional<Schedule> ScheduleAttr::getCompleteSchedule() const {
  SchedulePins pins = getPins();
  Schedule schedule;
#define HEDDLE_FIELD(Type, member, key, accessor, initial, isRequired, ...)    \
  if (pins.member)                                                             \
    schedule.member = *pins.member;                                            \
  else if (isRequired)                                                         \
    return std::nullopt;
#include "heddle/Schedule/Fields.def"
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

LogicalResult CodesAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                int64_t bits, bool packed, bool highFirst, bool,
                                int64_t offset) {
  if (bits < 2 || bits > 8)
    return emitError() << "expected 2 to 8 bits, found " << bits;
  if ((packed && bits != 4) || (highFirst && !packed))
    return emitError() << "only codes of 4 bits are packed, or have an order";
  // All numbers on the way are then exact in bf16.
  if (int64_t least = llvm::minIntN(bits); offset < least || offset > 0)
    return emitError() << "expected an offset from " << least << " to 0, found "
                       << offset;
  return success();
}

int64_t CodesAttr::decode(int64_t byte, int64_t place) const {
  bool isHigh = getPacked() && (place % 2 == 0) == getHighFirst();
  uint64_t code =
      uint64_t(byte) >> (isHigh ? getBits() : 0) & llvm::maxUIntN(getBits());
  return getOffset() +
         (getIsSigned() ? llvm::SignExtend64(code, getBits()) : int64_t(code));
}
