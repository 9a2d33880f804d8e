!x = memref<?x256xbf16>
!w1 = memref<256x512xbf16>
!w2 = memref<512x128xbf16>
!bias = memref<?x512xbf16, strided<[0, 1]>>
!y = memref<?x128xbf16>
!square = !heddle.tile<64x64xbf16, row_major, swizzle = 128>
!wide = !heddle.tile<64x128xbf16, row_major, swizzle = 128>
!piece = !heddle.acc<64x64xf32, wgmma, 1x1>
!total = !heddle.acc<64x128xf32, wgmma, 1x1>
func.func @chained(%x: !x, %w1: !w1, %b: memref<512xbf16>, %w2: !w2, %y: !y) {
  %i0 = arith.constant 0 : index
  %i64 = arith.constant 64 : index
  %rows = memref.dim %x, %i0 : !x
  %count = arith.ceildivui %rows, %i64 : index
  %tiles = arith.index_cast %count : index to i32
  %bias = memref.reinterpret_cast %b to offset: [0], sizes: [%rows, 512], strides: [0, 1]
      : memref<512xbf16> to !bias
  heddle.launch "chained" clusters(%count) persistent {
    heddle.channel @up stages(4) [!square, !square]
    heddle.channel @hidden stages(2) [!square]
    heddle.channel @down stages(3) [!wide]
    heddle.role @load warpgroups(1) captures(%x, %w1, %w2, %tiles : !x, !w1, !w2, i32) {
    ^bb0(%input: !x, %up: !w1, %down: !w2, %end: i32):
      %c0 = arith.constant 0 : i32
      %c64 = arith.constant 64 : i32
      %c256 = arith.constant 256 : i32
      %c512 = arith.constant 512 : i32
      %block = heddle.cluster_id
      %blocks = heddle.num_clusters
      scf.for %tile = %block to %end step %blocks : i32 {
        %row = arith.muli %tile, %c64 : i32
        scf.for %h = %c0 to %c512 step %c64 : i32 {
          scf.for %k = %c0 to %c256 step %c64 : i32 {
            %factors = heddle.acquire @up
            heddle.copy %input[%row, %k] into %factors[0] : !x, !heddle.slot<@up>
            heddle.copy %up[%k, %h] into %factors[1] : !w1, !heddle.slot<@up>
            heddle.commit %factors : !heddle.slot<@up>
          }
          %weights = heddle.acquire @down
          heddle.copy %down[%h, %c0] into %weights[0] : !w2, !heddle.slot<@down>
          heddle.commit %weights : !heddle.slot<@down>
        }
      }
    }
    heddle.role @first warpgroups(1) captures(%bias, %tiles : !bias, i32) {
    ^bb0(%biases: !bias, %end: i32):
      %c0 = arith.constant 0 : i32
      %c64 = arith.constant 64 : i32
      %c256 = arith.constant 256 : i32
      %c512 = arith.constant 512 : i32
      %block = heddle.cluster_id
      %blocks = heddle.num_clusters
      scf.for %tile = %block to %end step %blocks : i32 {
        scf.for %h = %c0 to %c512 step %c64 : i32 {
          %zero = heddle.zero : !piece
          %sums = scf.for %k = %c0 to %c256 step %c64 iter_args(%so_far = %zero) -> !piece : i32 {
            %factors = heddle.wait @up
            %lhs = heddle.view %factors[0] : !heddle.slot<@up> -> !square
            %rhs = heddle.view %factors[1] : !heddle.slot<@up> -> !square
            %running = heddle.mma %lhs, %rhs plus %so_far : !square, !square -> !piece
            %next = heddle.mma_wait %running pending(0) : !piece
            heddle.release %factors : !heddle.slot<@up>
            scf.yield %next : !piece
          }
          %free = heddle.acquire @hidden
          %target = heddle.view %free[0] : !heddle.slot<@hidden> -> !square
          heddle.store %sums at[%c0, %h] : !piece ins(%biases : !bias) outs(%target : !square) {
          ^bb0(%sum: f32, %offset: bf16):
            %floor = arith.constant 0.0 : f32
            %widened = arith.extf %offset : bf16 to f32
            %biased = arith.addf %sum, %widened : f32
            %relu = arith.maximumf %biased, %floor : f32
            %narrow = arith.truncf %relu : f32 to bf16
            heddle.yield %narrow : bf16
          }
          heddle.commit %free : !heddle.slot<@hidden>
        }
      }
    }
    heddle.role @second warpgroups(1) captures(%y, %tiles : !y, i32) {
    ^bb0(%output: !y, %end: i32):
      %c0 = arith.constant 0 : i32
      %c64 = arith.constant 64 : i32
      %c512 = arith.constant 512 : i32
      %block = heddle.cluster_id
      %blocks = heddle.num_clusters
      scf.for %tile = %block to %end step %blocks : i32 {
        %zero = heddle.zero : !total
        %sums = scf.for %h = %c0 to %c512 step %c64 iter_args(%so_far = %zero) -> !total : i32 {
          %weights = heddle.wait @down
          %hidden = heddle.wait @hidden
          %lhs = heddle.view %hidden[0] : !heddle.slot<@hidden> -> !square
          %rhs = heddle.view %weights[0] : !heddle.slot<@down> -> !wide
          %running = heddle.mma %lhs, %rhs plus %so_far : !square, !wide -> !total
          %next = heddle.mma_wait %running pending(0) : !total
          heddle.release %hidden : !heddle.slot<@hidden>
          heddle.release %weights : !heddle.slot<@down>
          scf.yield %next : !total
        }
        %row = arith.muli %tile, %c64 : i32
        heddle.store %sums at[%row, %c0] : !total outs(%output : !y) {
        ^bb0(%sum: f32):
          %narrow = arith.truncf %sum : f32 to bf16
          heddle.yield %narrow : bf16
        }
      }
    }
  }
  return
}
