// A kernel that the GEMM path does not build: one block for each of a batch, the
// producer last, and two consumer roles on one channel.
!lhs = !heddle.tile<64x32xbf16, row_major, swizzle = 64>
!rhs = !heddle.tile<32x64xbf16, row_major, swizzle = 128>
!sums = !heddle.acc<64x64xf32, wgmma, 1x1>
!slot = !heddle.slot<@ring>
!out = memref<3x64x64xf32>
func.func @batched(%a: memref<3x64x96xbf16>, %b: memref<96x64xbf16>, %plus: !out, %minus: !out) {
  %blocks = arith.constant 3 : index
  heddle.launch "batched" clusters(%blocks) {
    heddle.channel @ring stages(2) [!lhs, !rhs]
    heddle.role @plain warpgroups(1) captures(%plus : !out) {
    ^bb0(%target: !out):
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      %zero = heddle.zero : !sums
      %sums = scf.for %k = %c0 to %c3 step %c1 iter_args(%acc = %zero) -> !sums : i32 {
        %slot = heddle.wait @ring
        %x = heddle.view %slot[0] : !slot -> !lhs
        %y = heddle.view %slot[1] : !slot -> !rhs
        %running = heddle.mma %x, %y plus %acc : !lhs, !rhs -> !sums
        %done = heddle.mma_wait %running pending(0) : !sums
        heddle.release %slot : !slot
        scf.yield %done : !sums
      }
      %batch = heddle.cluster_id
      heddle.store %sums at[%batch, %c0, %c0] : !sums outs(%target : !out) {
      ^bb0(%sum: f32):
        heddle.yield %sum : f32
      }
    }
    heddle.role @negated warpgroups(1) captures(%minus : !out) {
    ^bb0(%target: !out):
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      %zero = heddle.zero : !sums
      %sums = scf.for %k = %c0 to %c3 step %c1 iter_args(%acc = %zero) -> !sums : i32 {
        %slot = heddle.wait @ring
        %x = heddle.view %slot[0] : !slot -> !lhs
        %y = heddle.view %slot[1] : !slot -> !rhs
        %running = heddle.mma %x, %y plus %acc : !lhs, !rhs -> !sums
        %done = heddle.mma_wait %running pending(0) : !sums
        heddle.release %slot : !slot
        scf.yield %done : !sums
      }
      %batch = heddle.cluster_id
      heddle.store %sums at[%batch, %c0, %c0] : !sums outs(%target : !out) {
      ^bb0(%sum: f32):
        %negated = arith.negf %sum : f32
        heddle.yield %negated : f32
      }
    }
    heddle.role @load warpgroups(1) captures(%a, %b : memref<3x64x96xbf16>, memref<96x64xbf16>) {
    ^bb0(%lhs: memref<3x64x96xbf16>, %rhs: memref<96x64xbf16>):
      %c0 = arith.constant 0 : i32
      %c32 = arith.constant 32 : i32
      %c96 = arith.constant 96 : i32
      %batch = heddle.cluster_id
      scf.for %k = %c0 to %c96 step %c32 : i32 {
        %slot = heddle.acquire @ring
        heddle.copy %lhs[%batch, %c0, %k] into %slot[0] : memref<3x64x96xbf16>, !slot
        heddle.copy %rhs[%k, %c0] into %slot[1] : memref<96x64xbf16>, !slot
        heddle.commit %slot : !slot
      }
    }
  }
  return
}
