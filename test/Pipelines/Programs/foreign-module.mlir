// A module for another target is not touched.
// RUN: mlir-opt %s -o %t
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm)' | diff - %t
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-program,heddle-host-to-llvm)' | diff - %t
// RUN: not heddle-compile %s 2>&1 | FileCheck %s
// CHECK: 'gpu.module' op is for another target

module attributes {gpu.container_module} {
gpu.module @amd [#rocdl.target<chip = "gfx942">] {
  gpu.func @k(%a: memref<64xf32>) kernel {
    %i = gpu.thread_id x
    %x = memref.load %a[%i] : memref<64xf32>
    %y = math.exp %x : f32
    memref.store %y, %a[%i] : memref<64xf32>
    gpu.return
  }
}
}
