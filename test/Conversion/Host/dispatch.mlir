// RUN: heddle-opt %s --heddle-match-gemm --heddle-dispatch=max-kernels=3 | FileCheck %s

!a = memref<?x4096xf16>
!b = memref<4096x4096xf16>
!c = memref<?x4096xf32>

// CHECK-LABEL: func @any_rows
// CHECK:         llvm.call @heddleChooseKernel
// CHECK-COUNT-3: heddle.gemm {{.*}} schedule(
// CHECK-NOT:     heddle.gemm
func.func @any_rows(%a: !a, %b: !b, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// CHECK-LABEL: func @pinned_tile
// CHECK-NOT:     heddleChooseKernel
// CHECK:         return
func.func @pinned_tile(%a: !a, %b: !b, %c: !c) {
  linalg.matmul {heddle.schedule = #heddle.schedule<tile = 64x64x64>} ins(%a, %b : !a, !b) outs(%c : !c)
  return
}
