// A schedule is reported for its own kernel, whatever the names and locations are.
// RUN: heddle-opt %s --strip-debuginfo --mlir-print-debuginfo \
// RUN:   | heddle-compile - -o /dev/null --report=- | FileCheck %s
// CHECK:     "name": "idle_kernel"
// CHECK-NOT: "schedule"
// CHECK:     "name": "f_kernel"
// CHECK:     "schedule"

!a = memref<256x256xf16>
!c = memref<256x256xf32>
func.func @f(%a: !a, %b: !a, %c: !c) {
  %one = arith.constant 1 : index
  heddle.launch "idle_kernel" clusters(%one) {
    heddle.role @r warpgroups(1) {
    ^bb0:
    }
  }
  linalg.matmul ins(%a, %b : !a, !a) outs(%c : !c)
  return
}
