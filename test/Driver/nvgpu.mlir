// A kernel of the user's may hold nvgpu ops.
// RUN: heddle-compile %s | FileCheck %s
// CHECK: .entry k(
// CHECK: cp.async.ca.shared.global

!a = memref<128x128xf16>
!c = memref<128x128xf32>
!s = memref<16x16xf16, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
gpu.module @mine {
  gpu.func @k(%a: !a) workgroup(%s : !s) kernel {
    %i = arith.constant 0 : index
    %t = nvgpu.device_async_copy %a[%i, %i], %s[%i, %i], 8 : !a to !s
    %g = nvgpu.device_async_create_group %t
    nvgpu.device_async_wait %g
    gpu.return
  }
}
func.func @run(%a: !a, %b: !a, %c: !c) {
  %c1 = arith.constant 1 : index
  linalg.matmul ins(%a, %b : !a, !a) outs(%c : !c)
  gpu.launch_func @mine::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%a : !a)
  return
}
}
