// RUN: heddle-opt %s --split-input-file --heddle-lower-channels --verify-diagnostics | FileCheck %s

// Eight warps release, here and in the two other blocks that share the copy.
// CHECK:      heddle.barriers @ring_full count(3) arrivals(1) offset(0)
// CHECK-NEXT: heddle.barriers @ring_empty count(3) arrivals(24) offset(24)

// CHECK:      heddle.role @load
// CHECK:        memref.store %c0_i32, %[[STAGE:.*]][]
// CHECK:        memref.store %c1_i32, %[[PHASE:.*]][]
// CHECK:        %[[S:.*]] = memref.load %[[STAGE]][]
// CHECK-NEXT:   %[[P:.*]] = memref.load %[[PHASE]][]
// CHECK-NEXT:   heddle.barrier_wait @ring_empty[%[[S]]] parity(%[[P]])
// CHECK:        %[[SLOT:.*]] = arith.muli %[[S]], %c9216_i32
// CHECK:        %[[OFFSET:.*]] = arith.addi %[[SLOT]], %c2048_i32
// CHECK-NEXT:   %[[TILE:.*]] = heddle.tile_at %[[OFFSET]]
// CHECK-NEXT:   heddle.bulk_load {{.*}} into %[[TILE]] signal @ring_full[%[[S]]] multicast(1)
// CHECK-NEXT:   heddle.barrier_arrive @ring_full[%[[S]]]{{$}}
// The block stays until its neighbours have stopped signalling it.
// CHECK-NEXT:   scf.for {{.*}} to %c3_i32
// CHECK:          heddle.barrier_wait @ring_empty

// CHECK:      heddle.role @compute
// CHECK:        heddle.barrier_wait @ring_full[%[[S:.*]]] parity
// CHECK:        heddle.barrier_arrive @ring_empty[%[[S]]] across [1]
!array = memref<64x64xf16>
func.func @multicast(%a: !array, %n: index) {
  heddle.launch "k" clusters(%n) cluster_shape([2, 3]) {
    heddle.channel @ring stages(3)
        [!heddle.tile<8x8xf16, row_major, swizzle = 16>, !heddle.tile<64x64xf16, row_major, swizzle = 128>]
        placement(#heddle.placement<barriers = 0, slots = 1024>)
    heddle.role @load warpgroups(1) captures(%a : !array) {
    ^bb0(%source: !array):
      %c0 = arith.constant 0 : i32
      %slot = heddle.acquire @ring
      heddle.copy %source[%c0, %c0] into %slot[1] multicast(1) : !array, !heddle.slot<@ring>
      heddle.commit %slot : !heddle.slot<@ring>
    }
    heddle.role @compute warpgroups(2) {
      %zero = heddle.zero : !heddle.acc<128x8xf32, wgmma, 2x1>
      %slot = heddle.wait @ring
      heddle.release %slot : !heddle.slot<@ring>
    }
  }
  return
}

// -----

func.func @unplanned(%n: index) {
  heddle.launch "k" clusters(%n) {
    // expected-error @+1 {{has no placement; run heddle-plan-resources first}}
    heddle.channel @ring stages(1) []
    heddle.role @both warpgroups(1) {
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
    }
  }
  return
}
