//===- Compile.cpp - Registering and compiling from C ---------------------===//

#include "Program.h"

#include "heddle/Dialect/IR/Dialect.h"
#include "heddle/Driver/Parse.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"

using namespace heddle;
using namespace mlir;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Heddle, heddle, HeddleDialect)

void heddleRegisterDialects(MlirDialectRegistry registry) {
  registerCompilerDialects(*unwrap(registry));
}

void heddleRegisterPasses() { registerPasses(); }

static MlirDiagnosticSeverity convert(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Error:
    return MlirDiagnosticError;
  case DiagnosticSeverity::Warning:
    return MlirDiagnosticWarning;
  case DiagnosticSeverity::Note:
    return MlirDiagnosticNote;
  default:
    return MlirDiagnosticRemark;
  }
}

static LogicalResult forward(Diagnostic &diagnostic,
                             HeddleDiagnosticCallback callback,
                             void *userData) {
  if (!callback)
    return failure();
  auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  std::string message = diagnostic.str();
  std::string file = place ? place.getFilename().str() : "";
  HeddleDiagnostic plain{convert(diagnostic.getSeverity()), message.c_str(),
                         file.c_str(), place ? place.getLine() : 0,
                         place ? place.getColumn() : 0};
  callback(&plain, userData);
  for (Diagnostic &note : diagnostic.getNotes())
    std::ignore = forward(note, callback, userData);
  return success();
}

static HeddleProgram *compileAndUseUp(ModuleOp module, HeddleOutput output,
                                      const char *text) {
  std::string problem;
  llvm::raw_string_ostream errors(problem);
  FailureOr<LoweringOptions> lowering =
      parseLoweringOptions(text ? text : "", errors);
  if (failed(lowering)) {
    emitError(UnknownLoc::get(module.getContext()))
        << "cannot read the options '" << text << "'"
        << (problem.empty() ? "" : ": ") << StringRef(problem).rtrim();
    return nullptr;
  }
  CompileOptions options;
  options.lowering = *lowering;
  options.kind =
      output == HeddleOutputCubin ? OutputKind::Cubin : OutputKind::Ptx;
  options.launchData = true;
  FailureOr<Artifacts> artifacts = compile(module, options);
  return failed(artifacts) ? nullptr : new HeddleProgram{std::move(*artifacts)};
}

HeddleProgram *heddleCompileModule(MlirModule module, HeddleOutput output,
                                   const char *options,
                                   HeddleDiagnosticCallback callback,
                                   void *userData) {
  if (mlirModuleIsNull(module)) {
    HeddleDiagnostic error{MlirDiagnosticError, "the module is null", "", 0, 0};
    if (callback)
      callback(&error, userData);
    return nullptr;
  }
  MLIRContext *context = unwrap(module).getContext();
  addCompilerDialects(*context);
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    return forward(diagnostic, callback, userData);
  });
  if (failed(verify(unwrap(module))))
    return nullptr;
  OwningOpRef<ModuleOp> copy = unwrap(module).clone();
  return compileAndUseUp(*copy, output, options);
}

HeddleProgram *heddleCompileText(MlirStringRef text, const char *name,
                                 HeddleOutput output, const char *options,
                                 HeddleDiagnosticCallback callback,
                                 void *userData) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  addCompilerDialects(context);
  context.printOpOnDiagnostic(false);
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    return forward(diagnostic, callback, userData);
  });
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(unwrap(text),
                                                     name ? name : "<text>");
  if (llvm::Error error = checkMlirNesting(*buffer)) {
    emitError(UnknownLoc::get(&context), toString(std::move(error)));
    return nullptr;
  }
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  OwningOpRef<ModuleOp> module = parseInput(sources, context);
  return module ? compileAndUseUp(*module, output, options) : nullptr;
}

void heddleProgramDestroy(HeddleProgram *program) { delete program; }

MlirStringRef heddleProgramGetCode(const HeddleProgram *program) {
  return wrap(StringRef(program->artifacts.code));
}

MlirStringRef heddleProgramGetManifest(const HeddleProgram *program) {
  return wrap(StringRef(program->artifacts.manifest));
}
