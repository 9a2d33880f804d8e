//===- CheckFile.cpp - Checking a file of any language --------------------===//

#include "heddle/Driver/CheckFile.h"

#include "DeviceCode.h"
#include "MeasureKernels.h"
#include "heddle/Check/CheckMLIR.h"
#include "heddle/Driver/Compile.h"
#include "heddle/Driver/Parse.h"
#include "heddle/KernelPasses/EmitPtx.h"
#include "heddle/Resources/Error.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Parser/Parser.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace heddle;
using namespace llvm;
using Reports = Expected<std::vector<KernelReport>>;

namespace {
enum class Language : uint8_t { Mlir, Llvm, Ptx };
} // namespace

static Language detectLanguage(StringRef path, StringRef text) {
  StringRef ending = sys::path::extension(path);
  if (ending == ".mlir" || ending == ".mlirbc")
    return Language::Mlir;
  if (ending == ".ll" || ending == ".bc" || text.starts_with("BC\xC0\xDE"))
    return Language::Llvm;
  auto hasLine = [&](StringRef start) {
    return Regex(("^[ \t]*(" + start + ")[ \t]").str(), Regex::Newline)
        .match(text.take_front(1 << 16));
  };
  if (ending == ".ptx" || hasLine("\\.version"))
    return Language::Ptx;
  return hasLine("define|target triple") ? Language::Llvm : Language::Mlir;
}

/// ptxas takes about a hundred times as long as the check.
static bool isQuickToAssemble(const MemoryBuffer &file) {
  return file.getBufferSize() <= 512 * 1024;
}

/// The PTX of the kernels under `module`, or an empty string.
static std::string compileKernels(mlir::ModuleOp module, const Chip &chip) {
  mlir::PassManager passes(module->getName());
  LoweringOptions lowering;
  lowering.chip = chip.name;
  lowering.smemSpill = SmemSpill::Off;
  buildGemmToNVVMPipeline(passes, lowering);
  if (failed(passes.run(module)))
    return "";
  mlir::FailureOr<mlir::gpu::GPUModuleOp> merged = mergeKernelModules(module);
  if (failed(merged))
    return "";
  return emitPtx(*merged ? merged->getOperation() : module.getOperation(), chip,
                 "")
      .value_or("");
}

static Reports checkLlvm(MemoryBuffer &file, const CheckOptions &options) {
  if (!file.getBuffer().starts_with("BC"))
    if (Error error = checkNesting(file.getBuffer(), ";"))
      return createFileError(file.getBufferIdentifier(), std::move(error));
  LLVMContext context;
  SMDiagnostic problem;
  AsmParserContext lines;
  std::unique_ptr<Module> module = parseIR(file, problem, context, {}, &lines);
  std::string text;
  raw_string_ostream out(text);
  if (!module)
    problem.print(nullptr, out, /*ShowColors=*/false, /*ShowKindLabel=*/false);
  if (bool brokenDebugInfo = false;
      !module || verifyModule(*module, &out, &brokenDebugInfo))
    return makeError("{0}", StringRef(text).rtrim());
  std::vector<KernelReport> reports = checkLLVMModule(*module, options, &lines);
  if (isQuickToAssemble(file))
    addOccupancy(reports,
                 [&](const Chip &chip) { return compileToPtx(*module, chip); });
  return reports;
}

static Reports checkMlir(std::unique_ptr<MemoryBuffer> file,
                         const CheckOptions &options) {
  if (Error error = checkMlirNesting(*file))
    return error;
  bool measure = isQuickToAssemble(*file);
  SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(file), SMLoc());
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  addCompilerDialects(context);
  context.printOpOnDiagnostic(false);
  std::string text;
  raw_string_ostream out(text);
  mlir::SourceMgrDiagnosticHandler diagnostics(sources, &context, out);
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(sources, &context);
  if (!module)
    return makeError("cannot read the MLIR:\n{0}", StringRef(text).rtrim());
  std::vector<KernelReport> reports = checkAllKernels(*module, options);
  if (measure)
    addOccupancy(reports, [&](const Chip &chip) {
      return compileKernels(*module, chip);
    });
  return reports;
}

Reports heddle::checkFile(StringRef path, const CheckOptions &options) {
  Expected<std::unique_ptr<MemoryBuffer>> file =
      readInput(path, kMaxInputBytes);
  if (!file)
    return file.takeError();
  Language language = detectLanguage(path, (*file)->getBuffer());
  if (language == Language::Ptx) {
    StringRef text = (*file)->getBuffer();
    Reports reports = checkPtx(text, (*file)->getBufferIdentifier(), options);
    if (reports && isQuickToAssemble(**file))
      addOccupancy(*reports, [&](const Chip &) { return text.str(); });
    return reports;
  }
  if (language == Language::Llvm)
    return checkLlvm(**file, options);
  return checkMlir(std::move(*file), options);
}
