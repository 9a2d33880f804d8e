// Arrays may name their address space.
// RUN: heddle-compile %s -o %t.so
// RUN: env LD_LIBRARY_PATH=%mock-driver %python %root/test/Runtime/Inputs/call.py %t.so | FileCheck %s
// CHECK: launch

!a = memref<128x128xf16, #gpu.address_space<global>>
!c = memref<128x128xf32, #gpu.address_space<global>>
func.func @gemm(%a: !a, %b: !a, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !a) outs(%c : !c)
  return
}
