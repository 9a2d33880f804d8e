// RUN: heddle-opt %s --heddle-match-gemm --heddle-group-gemms | FileCheck %s
// RUN: heddle-compile %s | FileCheck %s --check-prefix=PTX --implicit-check-not=.local

!a = memref<64x64xf16>
!b = memref<24x64xf16>
!c = memref<64x64xf32>
!d = memref<24x64xf32>

// CHECK-LABEL: func @independent
// CHECK:         heddle.group schedule
// CHECK-COUNT-2:   heddle.gemm %{{.*}}, %arg2 : memref<?x64xf16
// PTX:           .entry independent_kernel(
// PTX:           .param .align 64 .b8 independent_kernel_param_{{[0-9]}}[{{[0-9][0-9][0-9]+}}]
func.func @independent(%a: !a, %b: !b, %w: !a, %c: !c, %d: !d) {
  linalg.matmul ins(%a, %w : !a, !a) outs(%c : !c)
  linalg.matmul ins(%b, %w : !b, !a) outs(%d : !d)
  return
}

// CHECK-LABEL: func @same_output
// CHECK-NOT:     heddle.group
func.func @same_output(%a: !a, %w: !a, %c: !c) {
  linalg.matmul ins(%a, %w : !a, !a) outs(%c : !c)
  linalg.matmul ins(%w, %a : !a, !a) outs(%c : !c)
  return
}

// CHECK-LABEL: func @factor_changes_between
// CHECK-NOT:     heddle.group
func.func @factor_changes_between(%a: !a, %b: !b, %w: !a, %new: !a, %c: !c, %d: !d) {
  linalg.matmul ins(%a, %w : !a, !a) outs(%c : !c)
  memref.copy %new, %a : !a to !a
  linalg.matmul ins(%b, %w : !b, !a) outs(%d : !d)
  return
}

// No one tile suits both of these.
!thin = memref<8x8192xf16>
!square = memref<8192x8192xf16>
!rows = memref<8x8192xf32>
!tall = memref<8192x8xf16>
!columns = memref<8192x8xf32>
// CHECK-LABEL: func @does_not_pay
// CHECK-NOT:     heddle.group
func.func @does_not_pay(%a: !thin, %w: !square, %b: !tall, %c: !rows, %d: !columns) {
  linalg.matmul ins(%a, %w : !thin, !square) outs(%c : !rows)
  linalg.matmul ins(%w, %b : !square, !tall) outs(%d : !columns)
  return
}

// CHECK-LABEL: func @on_tensors
// CHECK:         heddle.group
// CHECK-COUNT-2: bufferization.to_tensor
!x = tensor<64x64xf16>
!y = tensor<64x64xf32>
func.func @on_tensors(%x: !x, %v: !x, %w: !x, %c: !y) -> (!y, !y) {
  %k = linalg.matmul ins(%x, %v : !x, !x) outs(%c : !y) -> !y
  %q = linalg.matmul ins(%x, %w : !x, !x) outs(%c : !y) -> !y
  return %k, %q : !y, !y
}
