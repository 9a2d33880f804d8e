// RUN: heddle-opt %s --split-input-file --verify-diagnostics --pass-pipeline='builtin.module(heddle-lower-to-nvvm, cse, \
// RUN:   one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map})' \
// RUN:   | FileCheck %s

!x = tensor<8x8xf16>
!sums = tensor<8x8xf32>

// CHECK-LABEL: func.func @no_copies
// CHECK-NOT:     memref.copy
// CHECK:         return
func.func @no_copies(%a: !x, %c: !sums) -> !sums {
  %sums = linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums) -> !sums
  return %sums : !sums
}

// The second product still reads %c, so the update goes into a copy.
// CHECK-LABEL: func.func @read_after_update
// CHECK:         memref.copy %arg1, %[[COPY:.*]] :
// CHECK:         memref.store %{{.*}}, %[[COPY]]
func.func @read_after_update(%a: !x, %c: !sums, %value: f32, %i: index) -> (!sums, !sums, !sums) {
  %first = linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums) -> !sums
  %updated = tensor.insert %value into %c[%i, %i] : !sums
  %second = linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums) -> !sums
  return %first, %updated, %second : !sums, !sums, !sums
}

// -----

func.func @host_memory(%a: memref<8x8xf16>) {
  // expected-note @+1 {{it comes from this 'memref.alloc'; use 'gpu.alloc' or an argument}}
  %c = memref.alloc() : memref<8x8xf32>
  // expected-error @+1 {{the kernel gets an array that is in host memory}}
  linalg.matmul ins(%a, %a : memref<8x8xf16>, memref<8x8xf16>) outs(%c : memref<8x8xf32>)
  return
}
