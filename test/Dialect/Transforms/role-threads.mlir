// A role keeps the threads that its barriers count on, although the op that needed them is erased.
// RUN: heddle-opt %s --heddle-plan-resources --heddle-lower-channels -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir
// CHECK: heddle.barriers @ring_empty count(1) arrivals(4)
// CHECK: heddle.role @drain {{.*}} threads(all)
// CHECK-NOT: heddle.first_row
// RUN: heddle-sim %t.mlir

!a = memref<64x64xf16>
!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!slot = !heddle.slot<@ring>
func.func @f(%a: !a) {
  %one = arith.constant 1 : index
  heddle.launch "k" clusters(%one) {
    heddle.channel @ring stages(1) [!tile]
    heddle.role @load warpgroups(1) captures(%a : !a) {
    ^bb0(%source: !a):
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      scf.for %i = %c0 to %c3 step %c1 : i32 {
        %slot = heddle.acquire @ring
        heddle.copy %source[%c0, %c0] into %slot[0] : !a, !slot
        heddle.commit %slot : !slot
      }
    }
    heddle.role @drain warpgroups(1) {
    ^bb0:
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      %row = heddle.first_row !heddle.acc<64x64xf32, wgmma, 1x1>
      scf.for %i = %c0 to %c3 step %c1 : i32 {
        %slot = heddle.wait @ring
        heddle.release %slot : !slot
      }
    }
  }
  return
}
