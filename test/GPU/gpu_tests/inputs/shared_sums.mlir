// Four clusters multiply a quarter of K each, wait for each other, and store 16 columns each.
!a = memref<64x256xf16>
!b = memref<256x64xf16>
!c = memref<64x64xf32>
!workspace = memref<4x17408xi8>
!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!slot = !heddle.slot<@ring>
!sums = !heddle.acc<64x64xf32, wgmma, 1x1>
!piece = !heddle.acc<64x16xf32, wgmma, 1x1>
func.func @gemm(%a: !a, %b: !b, %c: !c) {
  %four = arith.constant 4 : index
  %scratch = gpu.alloc () : !workspace
  heddle.launch "gemm_kernel" clusters(%four) {
    heddle.channel @ring stages(1) [!tile, !tile]
    heddle.role @load warpgroups(1) captures(%a, %b : !a, !b) {
    ^bb0(%lhs: !a, %rhs: !b):
      %zero = arith.constant 0 : i32
      %depth = arith.constant 64 : i32
      %part = heddle.cluster_id
      %k = arith.muli %part, %depth : i32
      %slot = heddle.acquire @ring
      heddle.copy %lhs[%zero, %k] into %slot[0] : !a, !slot
      heddle.copy %rhs[%k, %zero] into %slot[1] : !b, !slot
      heddle.commit %slot : !slot
    }
    heddle.role @compute warpgroups(1) captures(%c, %scratch : !c, !workspace) {
    ^bb0(%target: !c, %workspace: !workspace):
      %zero = arith.constant 0 : i32
      %parts = arith.constant 4 : i32
      %width = arith.constant 16 : i32
      %part = heddle.cluster_id
      %slot = heddle.wait @ring
      %x = heddle.view %slot[0] : !slot -> !tile
      %y = heddle.view %slot[1] : !slot -> !tile
      %running = heddle.mma %x, %y : !tile, !tile -> !sums
      %sums = heddle.mma_wait %running pending(0) : !sums
      heddle.release %slot : !slot
      heddle.share %sums as %part of %parts through %workspace : !sums through !workspace
      %column = arith.muli %part, %width : i32
      %total = heddle.gather %workspace as %part of %parts limit(4) from %column
          : !workspace -> !piece
      heddle.store %total at[%zero, %column] : !piece outs(%target : !c) {
      ^bb0(%sum: f32):
        heddle.yield %sum : f32
      }
    }
  }
  gpu.dealloc %scratch : !workspace
  return
}
