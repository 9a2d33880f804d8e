//===- Json.cpp - Launch data as JSON -------------------------------------===//

#include "heddle/LaunchData/LaunchData.h"

#include "llvm/Support/Base64.h"

using namespace heddle;
using namespace llvm;

static json::Array list(ArrayRef<Expression> expressions) {
  return json::Array(map_range(expressions, std::mem_fn(&Expression::toJson)));
}

static json::Object describe(const TensorMapData &map) {
  return json::Object{{"offset", map.offset},
                      {"if", map.condition.toJson()},
                      {"data_type", map.dataType.toJson()},
                      {"address", map.address.toJson()},
                      {"sizes", list(map.sizes)},
                      {"strides", list(map.strides)},
                      {"box", list(map.box)},
                      {"swizzle", map.swizzle},
                      {"l2_promotion", map.l2Promotion}};
}

static json::Object describe(const LaunchStep::Range &range) {
  return json::Object{{"offset", range.offset}, {"bytes", range.bytes}};
}

static json::Object describe(const LaunchStep::Field &field) {
  json::Object object = describe(static_cast<const LaunchStep::Range &>(field));
  object["value"] = field.value.toJson();
  return object;
}

static json::Object describe(const LaunchStep &launch) {
  auto describeAll = [](const auto &items) {
    return json::Array(map_range(
        items, [](const auto &item) -> json::Value { return describe(item); }));
  };
  return json::Object{{"kind", "launch"},
                      {"kernel", json::fixUTF8(launch.kernel)},
                      {"grid", list(launch.grid)},
                      {"block", list(launch.block)},
                      {"cluster", list(launch.cluster)},
                      {"shared_bytes", launch.sharedBytes.toJson()},
                      {"persistent", launch.persistent},
                      {"cooperative", launch.cooperative},
                      {"early_start", launch.earlyStart},
                      {"parameter_bytes", launch.parameterBytes},
                      {"parameters", describeAll(launch.parameters)},
                      {"fields", describeAll(launch.fields)},
                      {"tensor_maps", describeAll(launch.tensorMaps)}};
}

static json::Object describe(const AllocateStep &allocation) {
  json::Object object{{"kind", "allocate"},
                      {"name", allocation.name},
                      {"bytes", allocation.bytes.toJson()}};
  if (allocation.contents)
    object["contents"] = encodeBase64(*allocation.contents);
  return object;
}

static json::Object describe(const CopyStep &copy) {
  return json::Object{{"kind", "copy"},
                      {"target", copy.target.toJson()},
                      {"source", copy.source.toJson()},
                      {"bytes", copy.bytes.toJson()}};
}

static json::Object describe(const FailStep &failure) {
  return json::Object{{"kind", "fail"},
                      {"message", json::fixUTF8(failure.message)}};
}

json::Value heddle::toJSON(const CallStep &step) {
  json::Object object = std::visit(
      [](const auto &action) { return describe(action); }, step.action);
  object["if"] = step.condition.toJson();
  return object;
}
