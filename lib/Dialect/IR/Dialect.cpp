//===- Dialect.cpp - The heddle dialect -----------------------------------===//

#include "heddle/Dialect/IR/Ops.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/Builders.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace heddle;
using namespace mlir;

#include "heddle/Dialect/IR/Dialect.cpp.inc"

#include "heddle/Dialect/IR/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "heddle/Dialect/IR/Ops.cpp.inc"

namespace {

struct Inliner final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

struct Version final : DialectVersion {
  explicit Version(uint64_t number) : number(number) {}
  uint64_t number;
};

/// Stamps bytecode with the dialect's version.
struct Bytecode final : BytecodeDialectInterface {
  explicit Bytecode(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(HeddleDialect::kVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > HeddleDialect::kVersion) {
      reader.emitError() << "this file holds heddle IR of version " << version
                         << ", and this release reads up to version "
                         << HeddleDialect::kVersion;
      return nullptr;
    }
    return std::make_unique<Version>(version);
  }
};

} // namespace

uint64_t HeddleDialect::getVersion(DialectBytecodeReader &reader) {
  FailureOr<const DialectVersion *> version =
      reader.getDialectVersion<HeddleDialect>();
  return failed(version) ? kVersion
                         : static_cast<const Version *>(*version)->number;
}

void HeddleDialect::initialize() {
  registerAttributes();
  registerTypes();
  addOperations<
#define GET_OP_LIST
#include "heddle/Dialect/IR/Ops.cpp.inc"
      >();
  addInterfaces<Inliner, Bytecode>();
}

LogicalResult
HeddleDialect::verifyOperationAttribute(Operation *op,
                                        NamedAttribute attribute) {
  StringAttr name = attribute.getName();
  Attribute value = attribute.getValue();
  auto expect = [&](bool isRight, StringRef kind) -> LogicalResult {
    if (isRight)
      return success();
    return op->emitError() << "expected " << name << " to be " << kind
                           << ", found " << value;
  };
  if (name == kScheduleAttrName)
    return expect(isa<ScheduleAttr>(value), "a #heddle.schedule");
  if (name == kChipAttrName)
    return expect(isa<StringAttr>(value), "a string");
  if (name == kOwnAttrName || name == kOnHostAttrName)
    return expect(isa<UnitAttr>(value), "a unit attribute");
  if (name == kIdAttrName)
    return expect(isa<IntegerAttr>(value), "an integer");
  return op->emitError() << "unknown attribute " << name << "; did you mean \""
                         << kScheduleAttrName << "\"?";
}
