// The module keeps the chip that a pass was given. Later passes take it, and cannot contradict it.
// RUN: heddle-opt %s --heddle-match-gemm=chip=sm_86 -o %t.mlir
// RUN: heddle-opt %t.mlir --heddle-select-schedule | FileCheck %s
// CHECK: heddle.chip = "sm_86"
// CHECK: family = mma_sync
// RUN: heddle-compile %t.mlir | FileCheck %s --check-prefix=PTX
// PTX: .target sm_86
//
// RUN: not heddle-opt %t.mlir --heddle-select-schedule=chip=sm_80 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: not heddle-compile %t.mlir --chip=sm_80 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: cannot compile for sm_80 what is already for sm_86

!a = memref<4096x4096xf16>
!c = memref<4096x4096xf32>
func.func @gemm(%a: !a, %b: !a, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !a) outs(%c : !c)
  return
}
