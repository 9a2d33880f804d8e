// Upstream's pipeline can take over from Heddle's.
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm{lower-other-kernels=false}, \
// RUN:   heddle-check-memory,func.func(gpu-async-region), \
// RUN:   gpu-lower-to-nvvm-pipeline{cubin-chip=sm_90a cubin-features=+ptx87 cubin-format=isa})' \
// RUN:   | env LD_LIBRARY_PATH=%mock-driver mlir-runner --shared-libs=%libraries/libHeddleRuntime.so --entry-point-result=void | FileCheck %s
// CHECK:      load PTX
// CHECK-NEXT: launch

!a = memref<256x256xf16>
!c = memref<256x256xf32>
func.func @gemm(%a: !a, %b: !a, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !a) outs(%c : !c)
  return
}
func.func @main() {
  %a = gpu.alloc () : !a
  %c = gpu.alloc () : !c
  call @gemm(%a, %a, %c) : (!a, !a, !c) -> ()
  return
}
