// A tensor argument may be a destination, and the caller's array stays as it is.
// RUN: heddle-sim %s | FileCheck %s
// CHECK-COUNT-2: no race, no deadlock, right values

!a = tensor<64x64xf16>
!c = tensor<64x64xf32>
func.func @f(%a: !a, %c: !c) -> !c {
  %s = linalg.matmul ins(%a, %a : !a, !a) outs(%c : !c) -> !c
  %r = bufferization.materialize_in_destination %s in %c : (!c, !c) -> !c
  return %r : !c
}
