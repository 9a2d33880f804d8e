// Uses the C API as a DSL would, and prints what it is told.

#include "heddle-c/Heddle.h"
#include "mlir-c/Pass.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const source =
    "!a = tensor<?x60xf16>\n"
    "!b = tensor<60x64xf16>\n"
    "!c = tensor<?x64xf32>\n"
    "func.func @f(%a: !a, %b: !b, %c: !c) -> !c {\n"
    "  %d = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c\n"
    "  return %d : !c\n"
    "}\n";

static MlirStringRef ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

static void diagnose(const HeddleDiagnostic *diagnostic, void *userData) {
  static const char *const names[] = {"error", "warning", "note", "remark"};
  printf("%s: %s:%u:%u: %s: %s\n", (const char *)userData, diagnostic->file,
         diagnostic->line, diagnostic->column, names[diagnostic->severity],
         diagnostic->message);
}

static uint64_t allocate(uint64_t bytes, const void *contents, void *userData) {
  printf("allocate %" PRIu64 " bytes\n", bytes);
  return 0x900000;
}

static bool launch(const HeddleLaunch *step, void *userData) {
  printf(
      "launch %s: %u x %u in clusters of %u, %u shared bytes, persistent %d\n",
      step->kernel, step->grid[0], step->block[0], step->cluster[0],
      step->sharedBytes, step->persistent);
  for (size_t i = 0; i < step->numParameters; ++i) {
    uint64_t value = 0;
    if (step->parameterBytes[i] <= sizeof value) {
      memcpy(&value, step->parameters[i], step->parameterBytes[i]);
      printf("  parameter of %zu bytes: %#" PRIx64 "\n",
             step->parameterBytes[i], value);
    }
    for (size_t j = 0; j < step->numTensorMaps; ++j) {
      const HeddleTensorMap *map = &step->tensorMaps[j];
      if (map->target == step->parameters[i] &&
          (uintptr_t)map->target % 64 == 0)
        printf("  map of %#" PRIx64 ": %" PRIu64 " x %" PRIu64
               ", pitch %" PRIu64 ", box %u x %u\n",
               map->address, map->sizes[0], map->sizes[1], map->strides[0],
               map->box[0], map->box[1]);
    }
  }
  return true;
}

static void call(const HeddleProgram *program, const char *name,
                 const int64_t *inputs, size_t count) {
  HeddleLauncher launcher = {launch, allocate, NULL, diagnose, "call"};
  printf("called: %d\n", mlirLogicalResultIsSuccess(heddleProgramCall(
                             program, name, inputs, count, &launcher)));
}

static void compileText(const char *text, const char *options) {
  HeddleProgram *program = heddleCompileText(
      ref(text), "dsl.mlir", HeddleOutputCubin, options, diagnose, "text");
  printf("compiled: %.3s\n",
         program ? heddleProgramGetCode(program).data + 1 : "no");
  heddleProgramDestroy(program);
}

static void print(MlirStringRef text, void *userData) {
  fwrite(text.data, 1, text.length, stdout);
}

int main(int argc, char **argv) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  heddleRegisterDialects(registry);
  heddleRegisterPasses();
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  MlirModule module = mlirModuleCreateParse(context, ref(source));
  HeddleProgram *program = heddleCompileModule(
      module, HeddleOutputPtx,
      "schedule={tile=64x64x64,stages=2,cluster=2x1,split=1}", diagnose,
      "module");
  if (!program)
    return 1;
  if (argc > 1) {
    print(strcmp(argv[1], "source") ? heddleProgramGetManifest(program)
                                    : ref(source),
          NULL);
    return 0;
  }
  printf("has wgmma: %d\n",
         strstr(heddleProgramGetCode(program).data, "wgmma.mma_async") != NULL);

  int64_t inputs[] = {0x100000, 200, 0x200000, 0x300000, 200, 0x400000, 200};
  call(program, "f", inputs, 7);
  call(program, "g", inputs, 7);
  call(program, "f", inputs, 2);
  inputs[4] = 100;
  call(program, "f", inputs, 7);
  inputs[0] += 2;
  call(program, "f", inputs, 7);
  inputs[0] = 0;
  call(program, "f", inputs, 7);
  heddleProgramDestroy(program);

  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(passes),
                               ref("heddle-match-gemm"), print, NULL);
  mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, NULL);
  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);

  context = mlirContextCreate();
  mlirDialectHandleRegisterDialect(mlirGetDialectHandle__heddle__(), context);
  mlirTypePrint(mlirTypeParseGet(context, ref("!heddle.slot<@ring>")), print,
                NULL);
  printf("\n");
  mlirContextDestroy(context);

  compileText(source, NULL);
  compileText(source, "schedule={tile=65x64x64}");
  compileText(source, "colour=red");
  compileText("func.func @f() {\n  \"stablehlo.dot\"() : () -> ()\n}", "");
  return 0;
}
