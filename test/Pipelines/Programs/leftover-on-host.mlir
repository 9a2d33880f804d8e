// What follows a GEMM becomes a kernel, or else is refused.
// RUN: not mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm,heddle-host-to-llvm)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED
// REFUSED: remark: 'linalg.reduce' is left in host code
// REFUSED: error: 'linalg.reduce' would have the host touch an array in device memory
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-program,gpu-module-to-binary{format=isa})' \
// RUN:   | env LD_LIBRARY_PATH=%mock-driver mlir-runner --shared-libs=%libraries/libHeddleRuntime.so --entry-point-result=void | FileCheck %s
// CHECK-COUNT-2: launch

!a = memref<128x128xf16>
!c = memref<128x128xf32>
func.func @main() {
  %a = gpu.alloc () : !a
  %c = gpu.alloc () : !c
  %r = gpu.alloc () : memref<128xf32>
  linalg.matmul ins(%a, %a : !a, !a) outs(%c : !c)
  linalg.reduce { arith.addf } ins(%c : !c) outs(%r : memref<128xf32>) dimensions = [1]
  gpu.dealloc %r : memref<128xf32>
  return
}
