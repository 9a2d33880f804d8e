// A projection that is stored by heads gets the schedule of the plain one, and a store that wraps.
// RUN: heddle-opt %s --heddle-match-gemm --heddle-select-schedule -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir
// CHECK: schedule([[SCHEDULE:.*]]) {
// CHECK: schedule([[SCHEDULE]]) {
// RUN: heddle-opt %t.mlir --heddle-specialize | FileCheck %s --check-prefix=STORE
// STORE: heddle.store {{.*}} memref<32x2048x128xbf16{{.*}} wrap_columns(0)

!x = tensor<2048x4096xbf16>
!w = tensor<4096x4096xbf16>
func.func @plain(%x: !x, %w: !w) -> !x {
  %z = arith.constant dense<0.0> : !x
  %y = linalg.matmul ins(%x, %w : !x, !w) outs(%z : !x) -> !x
  return %y : !x
}
func.func @heads(%x: !x, %w: !w) -> tensor<32x2048x128xbf16> {
  %z = arith.constant dense<0.0> : !x
  %y = linalg.matmul ins(%x, %w : !x, !w) outs(%z : !x) -> !x
  %s = tensor.expand_shape %y [[0], [1, 2]] output_shape [2048, 32, 128] : !x into tensor<2048x32x128xbf16>
  %e = tensor.empty() : tensor<32x2048x128xbf16>
  %t = linalg.transpose ins(%s : tensor<2048x32x128xbf16>) outs(%e : tensor<32x2048x128xbf16>) permutation = [1, 0, 2]
  return %t : tensor<32x2048x128xbf16>
}
