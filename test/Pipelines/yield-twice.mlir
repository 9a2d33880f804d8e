// The results of a loop that yields one tensor twice do not share a buffer.
// RUN: heddle-sim %s --values=2=1 | FileCheck %s
// RUN: heddle-sim %s --values=2=3 | FileCheck %s
// CHECK-COUNT-2: no race, no deadlock, right values
//
// The reference runs on tensors, and so notices if bufferization lets them share one.
// RUN: heddle-opt %s --heddle-match-gemm -o %t.mlir --one-shot-bufferize="bufferize-function-boundaries \
// RUN:   allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map"
// RUN: not heddle-sim %t.mlir --reference=%s --values=2=1 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: error: result 1 has {{.*}} elements wrong

!m = tensor<8x8xf32>
func.func @f(%x: !m, %w: !m, %n: index) -> (!m, !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p, %q = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %w) -> (!m, !m) {
    %d = linalg.matmul ins(%a, %b : !m, !m) outs(%x : !m) -> !m
    scf.yield %d, %d : !m, !m
  }
  %r = linalg.add ins(%p, %p : !m, !m) outs(%p : !m) -> !m
  return %r, %q : !m, !m
}
