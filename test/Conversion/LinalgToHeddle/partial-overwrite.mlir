// The fill stays, since the GEMM reads what a later copy leaves of it.
// RUN: heddle-sim %s | FileCheck %s
// CHECK-COUNT-2: no race, no deadlock, right values

!m = memref<16x16xf32>
!top = memref<8x16xf32, strided<[16, 1]>>
func.func @f(%a: memref<8x16xf32>, %b: !m, %c: !m) {
  %zero = arith.constant 0.0 : f32
  %t = memref.alloc() : !m
  linalg.fill ins(%zero : f32) outs(%t : !m)
  linalg.copy ins(%t : !m) outs(%c : !m)
  %top = memref.subview %t[0, 0] [8, 16] [1, 1] : !m to !top
  linalg.copy ins(%a : memref<8x16xf32>) outs(%top : !top)
  linalg.matmul ins(%t, %b : !m, !m) outs(%c : !m)
  return
}
