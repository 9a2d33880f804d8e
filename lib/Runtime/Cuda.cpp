//===- Cuda.cpp - The CUDA driver, loaded on demand -----------------------===//

#include "Cuda.h"

#include <cstdio>
#include <dlfcn.h>
#include <pthread.h>

using namespace heddle::cuda;

static Driver driver;
static char failure[256];

const char *Driver::describe(Result result) const {
  const char *text = nullptr;
  return cuGetErrorString(result, &text) == 0 && text ? text : "unknown error";
}

static void initialize() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    snprintf(failure, sizeof failure, "cannot load the NVIDIA driver: %s",
             dlerror());
    return;
  }
  const char *missing = nullptr;
  auto find = [&](auto &function, const char *name) {
    *reinterpret_cast<void **>(&function) = dlsym(library, name);
    missing = function ? missing : name;
  };
#define HEDDLE_FIND(name, ...) find(driver.name, #name);
  HEDDLE_OPTIONAL_CUDA_FUNCTIONS(HEDDLE_FIND)
  missing = nullptr;
  HEDDLE_CUDA_FUNCTIONS(HEDDLE_FIND)
#undef HEDDLE_FIND
  if (missing)
    snprintf(failure, sizeof failure,
             "the NVIDIA driver is too old: it lacks %s", missing);
  else if (Result result = driver.cuInit(0))
    snprintf(failure, sizeof failure, "cannot start the NVIDIA driver: %s",
             driver.describe(result));
}

const Driver *heddle::cuda::loadDriver(const char *&problem) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize);
  problem = failure;
  return failure[0] ? nullptr : &driver;
}
