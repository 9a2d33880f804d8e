// RUN: heddle-opt %s --split-input-file --heddle-specialize --verify-diagnostics | FileCheck %s

#late = #heddle.schedule<tile = 128x96x64, stages = 3, consumers = 2x1, cluster = 1x1,
                         min_blocks = 1, group = 1, late_stores = true>

// The sums are kept as they are rounded, and the rest of the epilogue runs under the next tile.
// CHECK-LABEL: func @rounds_first
// CHECK:       heddle.role @compute
// CHECK:         %[[LAST:.*]]:3 = scf.for {{.*}} iter_args(%{{.*}}, %[[LEFT:.*]] = %{{.*}}, %[[RIGHT:.*]] = %
// CHECK:           heddle.mma %
// CHECK:           heddle.store %[[LEFT]]
// CHECK-NEXT:      ^bb0(%[[ROUNDED:.*]]: f16):
// CHECK-NEXT:        math.exp %[[ROUNDED]]
// CHECK:           heddle.mma_wait {{.*}} pending(1)
// CHECK:           heddle.store %[[RIGHT]]
// CHECK:           scf.for %{{.*}} = %c2_i32 to %c8_i32
// CHECK:           %[[KEPT:.*]] = heddle.map
// CHECK:             arith.truncf
// CHECK:           heddle.cut %[[KEPT]] : {{.*}} -> !heddle.acc<128x64xf16, wgmma, 2x1>, !heddle.acc<128x32xf16, wgmma, 2x1>
// CHECK:         heddle.store %[[LAST]]#1
// CHECK:         heddle.store %[[LAST]]#2
func.func @rounds_first(%a: memref<512x512xf16>, %c: memref<512x512xf16>) {
  heddle.gemm %a, %a : memref<512x512xf16>, memref<512x512xf16> outs(%c : memref<512x512xf16>) schedule(#late) {
  ^bb0(%sum: f32):
    %rounded = arith.truncf %sum : f32 to f16
    %result = math.exp %rounded : f16
    heddle.yield %result : f16
  }
  return
}

// An epilogue that needs all bits of the sums runs at once, and only its store is late.
// CHECK-LABEL: func @rounds_last
// CHECK:         heddle.store
// CHECK-NEXT:    ^bb0(%[[RESULT:.*]]: f16):
// CHECK-NEXT:      heddle.yield %[[RESULT]]
// CHECK:         math.exp {{.*}} : f32
// CHECK:         heddle.cut
func.func @rounds_last(%a: memref<512x512xf16>, %c: memref<512x512xf16>) {
  heddle.gemm %a, %a : memref<512x512xf16>, memref<512x512xf16> outs(%c : memref<512x512xf16>) schedule(#late) {
  ^bb0(%sum: f32):
    %result = math.exp %sum : f32
    %rounded = arith.truncf %result : f32 to f16
    heddle.yield %rounded : f16
  }
  return
}

// -----

func.func @never_rounds(%a: memref<512x512xf16>, %c: memref<512x512xf32>) {
  // expected-error @below {{late stores need an epilogue that first rounds its sums to 16 bits}}
  heddle.gemm %a, %a : memref<512x512xf16>, memref<512x512xf16> outs(%c : memref<512x512xf32>)
      schedule(#heddle.schedule<tile = 128x96x64, stages = 3, consumers = 2x1, cluster = 1x1,
                                min_blocks = 1, group = 1, late_stores = true>) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  return
}
