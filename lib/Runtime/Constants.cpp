//===- Constants.cpp - Constant arrays on the device ----------------------===//

#include "Call.h"

#include <atomic>
#include <cstdlib>

using namespace heddle;

namespace {
/// Constants stay on the device for good, as a captured graph may refer to
/// them.
struct Constant {
  Constant *next;
  unsigned long long contextId;
  const void *data;
  void *copy;
};
} // namespace

static std::atomic<Constant *> constants;

static void *findConstant(const Call &call, const void *data) {
  for (Constant *known = constants.load(); known; known = known->next)
    if (known->data == data && known->contextId == call.contextId)
      return known->copy;
  return nullptr;
}

void *heddleGetConstant(const void *data, int64_t bytes) {
  Call &call = Call::current();
  if (bytes == 0 || !call.enterContext())
    return nullptr;
  if (void *copy = findConstant(call, data))
    return copy;
  const cuda::Driver &driver = *call.driver;
  SetUp setUp(driver);
  void *copy = findConstant(call, data);
  const char *what = "copy a constant to the device";
  if (copy || !call.check(driver.cuMemAlloc_v2(&copy, bytes), what))
    return copy;

  // A stream of its own keeps the copy out of a graph that is being captured.
  cuda::Handle stream = nullptr;
  if (call.check(driver.cuStreamCreate(&stream, cuda::kStreamNonBlocking),
                 what)) {
    call.check(driver.cuMemcpyHtoDAsync_v2(copy, data, bytes, stream), what);
    call.check(driver.cuStreamSynchronize(stream), what);
    driver.cuStreamDestroy_v2(stream);
  }
  auto *constant = call.isRunning() ? call.create<Constant>() : nullptr;
  if (!constant) {
    driver.cuMemFree_v2(copy);
    return nullptr;
  }
  *constant = {constants.load(), call.contextId, data, copy};
  constants.store(constant);
  return copy;
}
