//===- Call.cpp - Launch data for one call --------------------------------===//

#include "Program.h"

#include "mlir/CAPI/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace heddle;
using namespace llvm;

namespace {

class Call {
public:
  explicit Call(const HeddleLauncher &launcher) : launcher(launcher) {}

  bool fail(const Twine &message) const;
  bool run(ArrayRef<CallStep> steps);

  StringMap<int64_t> inputs;

private:
  bool run(const LaunchStep &step);
  bool run(const AllocateStep &step);
  bool run(const CopyStep &step);
  bool run(const FailStep &step) { return fail(step.message); }

  template <typename Number>
  void evaluate(ArrayRef<Expression> expressions, Number *numbers) {
    // What does not fit becomes a number that the driver refuses.
    for (const Expression &expression : expressions)
      *numbers++ = Number(std::min<uint64_t>(
          expression.evaluate(inputs), std::numeric_limits<Number>::max()));
  }

  const HeddleLauncher &launcher;
};

} // namespace

bool Call::fail(const Twine &message) const {
  std::string text = message.str();
  HeddleDiagnostic error{MlirDiagnosticError, text.c_str(), "", 0, 0};
  if (launcher.diagnose)
    launcher.diagnose(&error, launcher.userData);
  return false;
}

bool Call::run(const LaunchStep &step) {
  struct alignas(128) Piece {
    char bytes[128];
  };
  std::vector<Piece> storage(step.parameterBytes / sizeof(Piece) + 1);
  char *bytes = reinterpret_cast<char *>(storage.data());
  for (const LaunchStep::Field &field : step.fields) {
    support::little64_t value(field.value.evaluate(inputs));
    memcpy(bytes + field.offset, &value, field.bytes);
  }
  SmallVector<void *> parameters;
  SmallVector<size_t> sizes;
  for (LaunchStep::Range range : step.parameters) {
    parameters.push_back(bytes + range.offset);
    sizes.push_back(range.bytes);
  }
  std::vector<HeddleTensorMap> maps;
  for (const TensorMapData &data : step.tensorMaps) {
    if (!data.condition.evaluate(inputs))
      continue;
    HeddleTensorMap &map = maps.emplace_back();
    map.target = bytes + data.offset;
    map.dataType = int(data.dataType.evaluate(inputs));
    map.rank = data.sizes.size();
    map.address = data.address.evaluate(inputs);
    evaluate(data.sizes, map.sizes);
    evaluate(data.strides, map.strides);
    evaluate(data.box, map.box);
    map.swizzle = int(data.swizzle);
    map.l2Promotion = int(data.l2Promotion);
  }

  HeddleLaunch launch{step.kernel.c_str(),
                      {},
                      {},
                      {},
                      0,
                      step.persistent,
                      step.cooperative,
                      step.earlyStart,
                      parameters.size(),
                      parameters.data(),
                      sizes.data(),
                      maps.size(),
                      maps.data()};
  evaluate(step.grid, launch.grid);
  evaluate(step.block, launch.block);
  evaluate(step.cluster, launch.cluster);
  evaluate(step.sharedBytes, &launch.sharedBytes);
  return launcher.launch ? launcher.launch(&launch, launcher.userData)
                         : fail("the call needs a callback to launch");
}

bool Call::run(const AllocateStep &step) {
  if (!launcher.allocate)
    return fail("the call needs a callback to allocate");
  uint64_t address = launcher.allocate(
      step.bytes.evaluate(inputs),
      step.contents ? step.contents->data() : nullptr, launcher.userData);
  inputs[step.name] = int64_t(address);
  return address != 0;
}

bool Call::run(const CopyStep &step) {
  if (!launcher.copy)
    return fail("the call needs a callback to copy");
  return launcher.copy(step.target.evaluate(inputs),
                       step.source.evaluate(inputs),
                       step.bytes.evaluate(inputs), launcher.userData);
}

bool Call::run(ArrayRef<CallStep> steps) {
  // Memory that is not there yet counts as 0, which is as well aligned.
  for (const CallStep &step : steps)
    if (const auto *failure = std::get_if<FailStep>(&step.action);
        failure && step.condition.evaluate(inputs))
      return run(*failure);
  return all_of(steps, [&](const CallStep &step) {
    return !step.condition.evaluate(inputs) ||
           std::visit([&](const auto &action) { return run(action); },
                      step.action);
  });
}

MlirLogicalResult heddleProgramCall(const HeddleProgram *program,
                                    const char *function, const int64_t *inputs,
                                    size_t numInputs,
                                    const HeddleLauncher *launcher) {
  Call call(*launcher);
  auto run = [&] {
    ArrayRef<FunctionLaunches> all = program->artifacts.launches;
    const auto *found = find_if(
        all, [&](const FunctionLaunches &own) { return own.name == function; });
    if (found == all.end())
      return call.fail(Twine("there is no public function @") + function);
    if (numInputs != found->inputs.size())
      return call.fail(Twine("@") + function + " takes " +
                       Twine(found->inputs.size()) + " inputs (" +
                       join(found->inputs, ", ") + "), not " +
                       Twine(numInputs));
    for (auto [index, name] : enumerate(found->inputs))
      call.inputs[name] = inputs[index];
    return call.run(found->steps);
  };
  return wrap(success(run()));
}
