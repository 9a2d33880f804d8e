// A linalg op in a kernel of the user's becomes loops there.
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm,gpu-module-to-binary{format=isa})' 2>&1 \
// RUN:   | FileCheck %s
// CHECK: remark: 'linalg.matmul' is not taken: it is inside a kernel
// CHECK: gpu.binary @mine {{.*}}.entry k(

!a = memref<128x128xf16>
!c = memref<128x128xf32>
module attributes {gpu.container_module} {
gpu.module @mine {
  gpu.func @k(%a: !a, %b: !a, %c: !c) kernel {
    linalg.matmul ins(%a, %b : !a, !a) outs(%c : !c)
    gpu.return
  }
}
func.func @run(%a: !a, %b: !a, %c: !c) {
  %c1 = arith.constant 1 : index
  gpu.launch_func @mine::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%a : !a, %b : !a, %c : !c)
  return
}
}
