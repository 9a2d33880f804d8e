/*===- Heddle.h - The C API ---------------------------------------*- C -*-===*\
|*
|* Link libHeddleCAPI, which also holds the core of MLIR's own C API. Nothing
|* here needs a GPU or its driver.
|*
\*===----------------------------------------------------------------------===*/

#ifndef HEDDLE_C_HEDDLE_H
#define HEDDLE_C_HEDDLE_H

#include "mlir-c/Diagnostics.h"
#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/*--- Registration -----------------------------------------------------------*/

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Heddle, heddle);

/// Adds the dialect, its transform ops, and the upstream dialects that Heddle
/// reads.
MLIR_CAPI_EXPORTED void heddleRegisterDialects(MlirDialectRegistry registry);

/// Registers Heddle's passes and pipelines. Calling it again does nothing.
MLIR_CAPI_EXPORTED void heddleRegisterPasses(void);

/*--- Compiling --------------------------------------------------------------*/

/// Its strings last until the callback returns. A note follows what it belongs
/// to.
typedef struct HeddleDiagnostic {
  MlirDiagnosticSeverity severity;
  const char *message;
  /// Empty and 0 if the place is unknown.
  const char *file;
  unsigned line;
  unsigned column;
} HeddleDiagnostic;

typedef void (*HeddleDiagnosticCallback)(const HeddleDiagnostic *diagnostic,
                                         void *userData);

typedef enum HeddleOutput { HeddleOutputPtx, HeddleOutputCubin } HeddleOutput;

/// Device code, and what it takes to launch it. Any thread may use it.
typedef struct HeddleProgram HeddleProgram;

/// Compiles a copy of `module`, or returns null after an error. `options` are
/// those of heddle-lower-to-nvvm, as in "chip=sm_90a schedule={stages=3}", or
/// null. Without a callback, diagnostics go to the context's handlers. LLVM
/// also prints what is wrong with an option's value to standard error.
MLIR_CAPI_EXPORTED HeddleProgram *
heddleCompileModule(MlirModule module, HeddleOutput output, const char *options,
                    HeddleDiagnosticCallback callback, void *userData);

/// The same for MLIR text, in a context of its own. Diagnostics call it `name`.
MLIR_CAPI_EXPORTED HeddleProgram *
heddleCompileText(MlirStringRef text, const char *name, HeddleOutput output,
                  const char *options, HeddleDiagnosticCallback callback,
                  void *userData);

MLIR_CAPI_EXPORTED void heddleProgramDestroy(HeddleProgram *program);

/// The PTX or the cubin, for cuModuleLoadData. A NUL follows it.
MLIR_CAPI_EXPORTED MlirStringRef
heddleProgramGetCode(const HeddleProgram *program);

/// The launch data of all public functions, as `heddle-compile --manifest`
/// writes it.
MLIR_CAPI_EXPORTED MlirStringRef
heddleProgramGetManifest(const HeddleProgram *program);

/*--- Launch data ------------------------------------------------------------*/

/// The arguments of cuTensorMapEncodeTiled. Its element strides are all 1, and
/// it has no interleave and fills with zeros.
typedef struct HeddleTensorMap {
  /// Where its result goes: 128 bytes of the launch's parameters, aligned
  /// to 64.
  void *target;
  int dataType;
  uint32_t rank;
  uint64_t address;
  uint64_t sizes[5];
  uint64_t strides[4];
  uint32_t box[5];
  int swizzle;
  int l2Promotion;
} HeddleTensorMap;

/// Its pointers last until the callback returns.
typedef struct HeddleLaunch {
  const char *kernel;
  /// In blocks, in threads, and in blocks.
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t cluster[3];
  /// Of dynamic shared memory.
  uint32_t sharedBytes;
  /// grid[0] may be lowered to the clusters that the GPU holds at once.
  bool persistent;
  /// It has to be lowered so, and the launch has to be cooperative.
  bool cooperative;
  /// The launch may allow programmatic stream serialization.
  bool earlyStart;
  /// As cuLaunchKernelEx takes them. All but the tensor maps are filled in.
  size_t numParameters;
  void **parameters;
  const size_t *parameterBytes;
  size_t numTensorMaps;
  const HeddleTensorMap *tensorMaps;
} HeddleLaunch;

/// Does the steps of a call, in order on one stream. A callback returns 0 or
/// false to give up. One that is null makes it an error if it is needed.
typedef struct HeddleLauncher {
  bool (*launch)(const HeddleLaunch *launch, void *userData);
  /// Device memory, aligned to 256 bytes, that lasts until the call's work is
  /// done. It starts as a copy of `contents`, unless that is null.
  uint64_t (*allocate)(uint64_t bytes, const void *contents, void *userData);
  /// From device memory to device memory.
  bool (*copy)(uint64_t target, uint64_t source, uint64_t bytes,
               void *userData);
  HeddleDiagnosticCallback diagnose;
  void *userData;
} HeddleLauncher;

/// Works out a call of `function`, and hands its steps to `launcher`. `inputs`
/// are the manifest's: addresses, dynamic sizes and strides, and the bits of
/// scalars. If a size, a stride or an
/// address is wrong, no step is handed on. That outputs overlap nothing is not
/// checked.
MLIR_CAPI_EXPORTED MlirLogicalResult heddleProgramCall(
    const HeddleProgram *program, const char *function, const int64_t *inputs,
    size_t numInputs, const HeddleLauncher *launcher);

#ifdef __cplusplus
}
#endif

#endif /* HEDDLE_C_HEDDLE_H */
