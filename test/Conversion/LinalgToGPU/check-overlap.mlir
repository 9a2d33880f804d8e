// RUN: heddle-opt %s --split-input-file --heddle-check-overlap --verify-diagnostics | FileCheck %s

!x = memref<8x8xf32>

// CHECK-LABEL: func @in_place
// CHECK-NEXT:    linalg.exp
func.func @in_place(%x: !x) {
  linalg.exp ins(%x : !x) outs(%x : !x)
  return
}

!window = memref<8x8xf32, strided<[8, 1], offset: ?>>

// CHECK-LABEL: func @only_a_call_can_tell
// CHECK:         llvm.call @heddleCheckDisjoint
// CHECK-NEXT:    linalg.exp
func.func @only_a_call_can_tell(%all: memref<64x8xf32>, %i: index, %j: index) {
  %x = memref.subview %all[%i, 0] [8, 8] [1, 1] : memref<64x8xf32> to !window
  %y = memref.subview %all[%j, 0] [8, 8] [1, 1] : memref<64x8xf32> to !window
  linalg.exp ins(%x : !window) outs(%y : !window)
  return
}

// -----

func.func @transposed_in_place(%x: memref<8x8xf32>) {
  // expected-error @+1 {{overlaps}}
  linalg.transpose ins(%x : memref<8x8xf32>) outs(%x : memref<8x8xf32>) permutation = [1, 0]
  return
}
