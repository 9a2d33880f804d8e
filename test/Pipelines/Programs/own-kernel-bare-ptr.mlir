// A kernel that Heddle lowers agrees with its launch under any later calling convention.
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm, \
// RUN:   gpu-lower-to-nvvm-pipeline{cubin-chip=sm_90a cubin-features=+ptx87 cubin-format=isa kernel-bare-ptr-calling-convention=1})' \
// RUN:   | FileCheck %s
// CHECK: k_param_4\0A)
// CHECK: args(%{{[0-9]+}} : !llvm.ptr, %{{[0-9]+}} : !llvm.ptr, %{{[0-9]+}} : i64, %{{[0-9]+}} : i64, %{{[0-9]+}} : i64)
// RUN: mlir-opt %s -o %t
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm{lower-other-kernels=false})' | diff - %t

module attributes {gpu.container_module} {
gpu.module @mine {
  gpu.func @k(%a: memref<64xf32>) kernel {
    %i = gpu.thread_id x
    %x = memref.load %a[%i] : memref<64xf32>
    %y = arith.addf %x, %x : f32
    memref.store %y, %a[%i] : memref<64xf32>
    gpu.return
  }
}
func.func @run(%a: memref<64xf32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch_func @mine::@k blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1) args(%a : memref<64xf32>)
  return
}
}
