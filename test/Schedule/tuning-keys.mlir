// GEMMs that differ only in their arrays' layouts have different keys.
// RUN: heddle-compile %s -o /dev/null --report=- | FileCheck %s
// CHECK: "key": "{{.*}} ins f32[0,1] outs f32[4096,1] plain addf:f32"
// CHECK: "key": "{{.*}} ins f32[4096,1] outs f32[4096,1] plain addf:f32"
// CHECK: "key": "{{.*}} ins f32[1,4096] outs f32[1,4096] plain addf:f32"

!a = memref<4096x512xf16>
!b = memref<512x4096xf16>
!c = memref<4096x4096xf32>
!bias = memref<4096x4096xf32, strided<[0, 1]>>
!t = memref<4096x4096xf32, strided<[1, 4096]>>
func.func @bias(%a: !a, %b: !b, %x: !bias, %c: !c) {
  heddle.gemm %a, %b : !a, !b ins(%x : !bias) outs(%c : !c) {
  ^bb0(%s: f32, %e: f32):
    %r = arith.addf %s, %e : f32
    heddle.yield %r : f32
  }
  return
}
func.func @residual(%a: !a, %b: !b, %x: !c, %c: !c) {
  heddle.gemm %a, %b : !a, !b ins(%x : !c) outs(%c : !c) {
  ^bb0(%s: f32, %e: f32):
    %r = arith.addf %s, %e : f32
    heddle.yield %r : f32
  }
  return
}
func.func @transposed(%a: !a, %b: !b, %x: !t, %c: !t) {
  heddle.gemm %a, %b : !a, !b ins(%x : !t) outs(%c : !t) {
  ^bb0(%s: f32, %e: f32):
    %r = arith.addf %s, %e : f32
    heddle.yield %r : f32
  }
  return
}
