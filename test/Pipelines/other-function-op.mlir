// RUN: mlir-opt %s %load-passes --pass-pipeline='builtin.module(heddle-lower-to-nvvm)' | FileCheck %s
// CHECK: ml_program.func
// CHECK: gpu.launch_func

!a = memref<128x128xf16>
!c = memref<128x128xf32>
ml_program.func @gemm(%a: !a, %b: !a, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !a) outs(%c : !c)
  ml_program.return
}
