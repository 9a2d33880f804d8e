//===- heddle-opt.cpp - mlir-opt with Heddle ------------------------------===//

#include "heddle/Driver/Compile.h"
#include "heddle/Toolchain/Output.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "heddle-opt") << message << "\n";
  return failure();
}

/// Upstream would empty the output first, and remove it after an error.
static LogicalResult runIntoFile(StringRef input, StringRef output,
                                 DialectRegistry &registry,
                                 const MlirOptMainConfig &config) {
  if (heddle::isSameFile(input, output))
    return fail("'" + output + "' is the input file");
  std::string text;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(input, &text);
  if (!file)
    return fail(text);
  llvm::raw_string_ostream out(text);
  if (failed(MlirOptMain(out, std::move(file), registry, config)))
    return failure();
  if (llvm::Error error = heddle::writeFiles({{output, text}}))
    return fail(toString(std::move(error)));
  return success();
}

int main(int argc, char **argv) {
  registerAllPasses();
  heddle::registerPasses();
  DialectRegistry registry;
  heddle::registerCompilerDialects(registry);
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "mlir-opt with Heddle\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (output == "-" || config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM init(argc, argv);
  return asMainReturnCode(runIntoFile(input, output, registry, config));
}
