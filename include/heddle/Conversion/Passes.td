//===- Passes.td - Passes between dialects -----------------*- tablegen -*-===//

#ifndef HEDDLE_CONVERSION_PASSES_TD
#define HEDDLE_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def MatchGemmPass : Pass<"heddle-match-gemm", "::mlir::ModuleOp"> {
  let summary = "Turn linalg.matmul and what surrounds it into heddle.gemm";
  let description = [{
    Takes the matmul together with a fill of its result and a truncation after
    it. Tensors cross over to memrefs through `bufferization.to_buffer` and
    `bufferization.to_tensor`, and a tensor result lives in a `gpu.alloc`.

    Every other op stays as it is. A contraction that is not taken gets a remark
    with the reason.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_90a\"", "The target">,
  ];
  let dependentDialects = ["HeddleDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::memref::MemRefDialect"];
}

def ConvertToNVVMPass : Pass<"heddle-convert-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Turn each heddle.launch into an NVVM kernel and its launch";
  let description = [{
    The kernel goes into a `gpu.module`, as NVVM ops amid `arith` and `scf`. The
    launch becomes runtime calls that encode its tensor maps, and a
    `gpu.launch_func` on the caller's stream. Every `gpu.module` that has no
    target gets this one.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_90a\"", "The target">,
    Option<"waitLimitMs", "wait-limit-ms", "unsigned", "0",
           "Trap when a barrier wait lasts this long (0: never)">,
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::NVVM::NVVMDialect",
                           "::mlir::scf::SCFDialect"];
}

def ExportFunctionsPass : Pass<"heddle-export-functions", "::mlir::ModuleOp"> {
  let summary = "Give each public function a C entry point";
  let description = [{
    Works on bufferized functions. The entry point takes a device pointer for
    each array argument and each result, and a stream. It checks the pointers
    and returns a status. Temporary buffers become stream-ordered allocations.

    It is an error if an op is left that would touch device memory from the host.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect"];
}

def BindStreamPass : Pass<"heddle-bind-stream", "::mlir::ModuleOp"> {
  let summary = "Put every gpu.launch_func on the caller's stream";
  let description = [{
    A launch that names no stream would otherwise create one and synchronize it.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // HEDDLE_CONVERSION_PASSES_TD
