//===- Passes.td - Passes between dialects -----------------*- tablegen -*-===//

#ifndef HEDDLE_CONVERSION_PASSES_TD
#define HEDDLE_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def MatchGemmPass : Pass<"heddle-match-gemm", "::mlir::ModuleOp"> {
  let summary = "Turn contractions and what surrounds them into heddle.gemm";
  let description = [{
    Takes each contraction together with the views and widenings of its factors,
    its initial value, and the elementwise ops after it. A factor that the copy
    engine cannot read gets a `heddle.pack`, under a condition if only run time
    can tell. Dynamic sizes that have to agree get a `cf.assert`.

    Tensors cross over to memrefs through `bufferization.to_buffer` and
    `bufferization.to_tensor`, and a tensor result lives in a `gpu.alloc`.
    Every other op stays as it is. A contraction that is not taken gets a remark
    with the reason.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"\"",
           "The target. Default: the module's, or else sm_90a">,
    Option<"allowTf32", "allow-tf32", "bool", "false",
           "Let f32 factors be rounded to tf32">,
    Option<"fp8FastAccumulate", "fp8-fast-accumulate", "bool", "false",
           "Leave sums of fp8 products in the tensor cores">,
    Option<"requireGemm", "require-gemm", "bool", "false",
           "Make it an error if a contraction is not taken">,
  ];
  let dependentDialects = ["HeddleDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def CheckOverlapPass : Pass<"heddle-check-overlap", "::mlir::ModuleOp"> {
  let summary = "Refuse linalg ops and copies whose output overlaps an input";
  let description = [{
    On a GPU such an op would race with itself. Where the views do not show
    whether they overlap, the runtime checks. An elementwise op may work in place.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect"];
}

def DecomposeTensorsPass : Pass<"heddle-decompose-tensors"> {
  let summary = "Spell tensor.reshape, softmax, pack and unpack as simpler ops";
  let description = [{
    What they become can be matched, fused and run on the GPU. A reshape's shape
    would otherwise be in device memory, where the host cannot read it.
    A `materialize_in_destination` whose destination is no memref of the caller's
    becomes its source.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
                           "::mlir::tensor::TensorDialect"];
}

def FuseLeftoversPass : Pass<"heddle-fuse-leftovers"> {
  let summary = "Fuse the elementwise ops that no GEMM has taken";
  let description = [{
    A widening is repeated in each op that reads it. Also moves reads of single tensor elements into the ops that use them, and
    turns large splat constants into fills.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def SeparateYieldsPass : Pass<"heddle-separate-yields"> {
  let summary = "Copy the tensors that a loop yields more than once";
  let description = [{
    Upstream's bufferization takes the tensors that a loop carries to have
    buffers of their own, and writes to one in place. With
    `allow-return-allocs-from-loops`, it does not see to it that they have.
  }];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect"];
}

def ParallelizePass : Pass<"heddle-parallelize", "::mlir::ModuleOp"> {
  let summary = "Turn each linalg op on memrefs into a plain parallel kernel";
  let description = [{
    A thread takes one point of the parallel loops, and runs the reductions in
    their order. Strided copies and single stores become kernels too. Dynamic
    sizes and views get upstream's run-time checks.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect", "::mlir::gpu::GPUDialect",
                           "::mlir::index::IndexDialect", "::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def GroupGemmsPass : Pass<"heddle-group-gemms"> {
  let summary = "Run independent GEMMs as one kernel, where that should be faster";
  let description = [{
    Gathers the `heddle.gemm` ops of a block that have the same types, layouts
    and epilogue into a `heddle.group`, or into as few as the limit on a
    kernel's parameters allows. An op with a schedule of its own stays alone.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"\"",
           "The target. Default: the module's, or else sm_90a">,
    Option<"schedule", "schedule", "std::string", "\"\"",
           "Schedule fields to pin for every GEMM">,
    Option<"maxParamBytes", "max-param-bytes", "unsigned", "32764",
           "The most bytes of parameters that the driver takes">,
  ];
  let dependentDialects = ["HeddleDialect", "::mlir::memref::MemRefDialect"];
}

def DispatchPass : Pass<"heddle-dispatch", "::mlir::ModuleOp"> {
  let summary = "Give a heddle.gemm of dynamic sizes several schedules";
  let description = [{
    Copies the op for the schedules that, between them, are fast from thin to
    large sizes. At each call the cost model picks one. An op whose tile is
    pinned stays as it is.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"\"",
           "The target. Default: the module's, or else sm_90a">,
    Option<"schedule", "schedule", "std::string", "\"\"",
           "Schedule fields to pin for every GEMM">,
    Option<"maxKernels", "max-kernels", "unsigned", "12",
           "The most kernels for one GEMM">,
    Option<"spillReady", "spill-ready", "bool", "false",
           "Allow only kernels in which the spill pragma is legal">,
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def ConvertToNVVMPass : Pass<"heddle-convert-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Turn each heddle.launch and heddle.pack into an NVVM kernel and its launch";
  let description = [{
    The kernel goes into a `gpu.module`, as NVVM ops amid `arith` and `scf`. The
    launch becomes runtime calls that encode its tensor maps, and a
    `gpu.launch_func` on the caller's stream. Every `gpu.module` that has no
    target gets this one.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"\"",
           "The target. Default: the module's, or else sm_90a">,
    Option<"waitLimitMs", "wait-limit-ms", "unsigned", "0",
           "Trap when a barrier wait lasts this long (0: never)">,
    Option<"checkHostMemory", "check-host-memory", "bool", "true",
           "Warn if a kernel gets an array that is in host memory">,
    Option<"copyTables", "copy-tables", "bool", "false",
           "Copy a group's tensor maps to the device, and pass their address">,
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect",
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
    each array argument and each result, with its dynamic sizes and strides, and
    a stream. It checks those and returns a status. Temporary buffers become
    stream-ordered allocations.

    It is an error if an op is left that would touch device memory from the host.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect"];
}

def LowerHostPass : Pass<"heddle-lower-host", "::mlir::ModuleOp"> {
  let summary = "Turn a library's allocations and assertions into runtime calls";
  let description = [{
    `heddle-export-functions` does the same, and this is for what later passes
    have added. It also keeps a division by zero from trapping.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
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
