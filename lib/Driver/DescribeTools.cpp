//===- DescribeTools.cpp - What else the output depends on ----------------===//

#include "heddle/Driver/Compile.h"

#include "heddle/Toolchain/Tools.h"
#include "llvm/Support/FormatVariadic.h"

#include <dlfcn.h>

using namespace heddle;
using namespace mlir;

std::string heddle::describeTools(StringRef ptxas) {
  namespace json = llvm::json;
  auto orNull = [](llvm::Expected<std::string> path) -> json::Value {
    std::optional<std::string> found =
        llvm::expectedToOptional(std::move(path));
    return found ? json::Value(json::fixUTF8(*found)) : nullptr;
  };
  auto findLibrary = [](const char *symbol) -> json::Value {
    Dl_info info{};
    void *address = dlsym(RTLD_NEXT, symbol);
    return address && dladdr(address, &info)
               ? json::Value(json::fixUTF8(info.dli_fname))
               : nullptr;
  };
  return llvm::formatv(
      "{0:2}\n", json::Value(json::Object{
                     {"ptxas", orNull(findPtxas(ptxas))},
                     {"libdevice", orNull(findLibdevice(ptxas))},
                     {"cc", orNull(findLinker())},
                     {"llvm", findLibrary("LLVMContextCreate")},
                     {"mlir", findLibrary("_ZN4mlir11MLIRContextD1Ev")}}));
}
