module {
  func.func @gated(%arg0: memref<200x136xbf16>, %arg1: memref<136x264xbf16>, %arg2: memref<136x264xbf16, strided<[1, 136]>>, %arg3: memref<200x264xbf16, strided<[0, 1]>>, %arg4: f32, %arg5: memref<200x264xbf16>) {
    heddle.gemm %arg0, %arg1, %arg2 : memref<200x136xbf16>, memref<136x264xbf16>, memref<136x264xbf16, strided<[1, 136]>> ins(%arg3, %arg4 : memref<200x264xbf16, strided<[0, 1]>>, f32) outs(%arg5 : memref<200x264xbf16>) schedule(#heddle.schedule<family = wgmma, tile = 64x16x64, stages = 8, consumers = 1x1, cluster = 1x1, min_blocks = 1, group = 4, producer_registers = 40, consumer_registers = 200>) {
    ^bb0(%arg6: f32, %arg7: f32, %arg8: bf16, %arg9: f32):
      %0 = arith.extf %arg8 : bf16 to f32
      %1 = arith.mulf %arg6, %arg9 : f32
      %2 = arith.addf %1, %0 : f32
      %3 = math.tanh %2 : f32
      %4 = arith.mulf %3, %arg7 : f32
      %5 = arith.truncf %4 : f32 to bf16
      heddle.yield %5 : bf16
    }
    return
  }
  func.func @batched(%arg0: memref<3x64x96xbf16>, %arg1: memref<96x64xbf16>, %arg2: memref<3x64x64xf32>, %arg3: memref<3x64x64xf32>) {
    %c3 = arith.constant 3 : index
    heddle.launch "batched" clusters(%c3) shared_bytes(148480) {
      heddle.channel @ring stages(2) [!heddle.tile<64x32xbf16, row_major, swizzle = 64>, !heddle.tile<32x64xbf16, row_major, swizzle = 128>] placement(#heddle.placement<barriers = 0, slots = 1024>)
      heddle.role @plain warpgroups(1) registers(232) staging(#heddle.staging<offset = 17408, buffers = 8>) captures(%arg2 : memref<3x64x64xf32>) {
      ^bb0(%arg4: memref<3x64x64xf32>):
        %c0_i32 = arith.constant 0 : i32
        %c1_i32 = arith.constant 1 : i32
        %c3_i32 = arith.constant 3 : i32
        %0 = heddle.zero : !heddle.acc<64x64xf32, wgmma, 1x1>
        %1 = scf.for %arg5 = %c0_i32 to %c3_i32 step %c1_i32 iter_args(%arg6 = %0) -> (!heddle.acc<64x64xf32, wgmma, 1x1>)  : i32 {
          %3 = heddle.wait @ring
          %4 = heddle.view %3[0] : !heddle.slot<@ring> -> !heddle.tile<64x32xbf16, row_major, swizzle = 64>
          %5 = heddle.view %3[1] : !heddle.slot<@ring> -> !heddle.tile<32x64xbf16, row_major, swizzle = 128>
          %6 = heddle.mma %4, %5 plus %arg6 : !heddle.tile<64x32xbf16, row_major, swizzle = 64>, !heddle.tile<32x64xbf16, row_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x1>
          %7 = heddle.mma_wait %6 pending(0) : !heddle.acc<64x64xf32, wgmma, 1x1>
          heddle.release %3 : !heddle.slot<@ring>
          scf.yield %7 : !heddle.acc<64x64xf32, wgmma, 1x1>
        }
        %2 = heddle.cluster_id
        heddle.store %1 at[%2, %c0_i32, %c0_i32] : !heddle.acc<64x64xf32, wgmma, 1x1> outs(%arg4 : memref<3x64x64xf32>) {
        ^bb0(%arg5: f32):
          heddle.yield %arg5 : f32
        }
      }
      heddle.role @negated warpgroups(1) registers(232) staging(#heddle.staging<offset = 82944, buffers = 8>) captures(%arg3 : memref<3x64x64xf32>) {
      ^bb0(%arg4: memref<3x64x64xf32>):
        %c0_i32 = arith.constant 0 : i32
        %c1_i32 = arith.constant 1 : i32
        %c3_i32 = arith.constant 3 : i32
        %0 = heddle.zero : !heddle.acc<64x64xf32, wgmma, 1x1>
        %1 = scf.for %arg5 = %c0_i32 to %c3_i32 step %c1_i32 iter_args(%arg6 = %0) -> (!heddle.acc<64x64xf32, wgmma, 1x1>)  : i32 {
          %3 = heddle.wait @ring
          %4 = heddle.view %3[0] : !heddle.slot<@ring> -> !heddle.tile<64x32xbf16, row_major, swizzle = 64>
          %5 = heddle.view %3[1] : !heddle.slot<@ring> -> !heddle.tile<32x64xbf16, row_major, swizzle = 128>
          %6 = heddle.mma %4, %5 plus %arg6 : !heddle.tile<64x32xbf16, row_major, swizzle = 64>, !heddle.tile<32x64xbf16, row_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x1>
          %7 = heddle.mma_wait %6 pending(0) : !heddle.acc<64x64xf32, wgmma, 1x1>
          heddle.release %3 : !heddle.slot<@ring>
          scf.yield %7 : !heddle.acc<64x64xf32, wgmma, 1x1>
        }
        %2 = heddle.cluster_id
        heddle.store %1 at[%2, %c0_i32, %c0_i32] : !heddle.acc<64x64xf32, wgmma, 1x1> outs(%arg4 : memref<3x64x64xf32>) {
        ^bb0(%arg5: f32):
          %3 = arith.negf %arg5 : f32
          heddle.yield %3 : f32
        }
      }
      heddle.role @load warpgroups(1) registers(40) captures(%arg0, %arg1 : memref<3x64x96xbf16>, memref<96x64xbf16>) {
      ^bb0(%arg4: memref<3x64x96xbf16>, %arg5: memref<96x64xbf16>):
        %c0_i32 = arith.constant 0 : i32
        %c32_i32 = arith.constant 32 : i32
        %c96_i32 = arith.constant 96 : i32
        %0 = heddle.cluster_id
        scf.for %arg6 = %c0_i32 to %c96_i32 step %c32_i32  : i32 {
          %1 = heddle.acquire @ring
          heddle.copy %arg4[%0, %c0_i32, %arg6] into %1[0] : memref<3x64x96xbf16>, !heddle.slot<@ring>
          heddle.copy %arg5[%arg6, %c0_i32] into %1[1] : memref<96x64xbf16>, !heddle.slot<@ring>
          heddle.commit %1 : !heddle.slot<@ring>
        }
      }
    }
    return
  }
  func.func @accumulate(%arg0: memref<136x128xf16>, %arg1: memref<64x72xf16>, %arg2: memref<136x152xf32>, %arg3: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %subview = memref.subview %arg0[0, 64] [136, 64] [1, 1] : memref<136x128xf16> to memref<136x64xf16, strided<[128, 1], offset: 64>>
    %subview_0 = memref.subview %arg2[0, 80] [136, 72] [1, 1] : memref<136x152xf32> to memref<136x72xf32, strided<[152, 1], offset: 80>>
    scf.for %arg4 = %c0 to %arg3 step %c1 {
      %c10 = arith.constant 10 : index
      heddle.launch "accumulate_kernel" clusters(%c10) persistent cluster_shape([2, 1]) shared_bytes(148480) {
        heddle.barriers @ring_full count(8) arrivals(1) offset(0)
        heddle.barriers @ring_empty count(8) arrivals(8) offset(64)
        heddle.role @load warpgroups(1) registers(40) captures(%subview, %arg1 : memref<136x64xf16, strided<[128, 1], offset: 64>>, memref<64x72xf16>) {
        ^bb0(%arg5: memref<136x64xf16, strided<[128, 1], offset: 64>>, %arg6: memref<64x72xf16>):
          %alloca = memref.alloca() : memref<i32>
          %c0_i32 = arith.constant 0 : i32
          memref.store %c0_i32, %alloca[] : memref<i32>
          %alloca_1 = memref.alloca() : memref<i32>
          %c1_i32 = arith.constant 1 : i32
          memref.store %c1_i32, %alloca_1[] : memref<i32>
          %0 = heddle.cluster_id
          %1 = heddle.num_clusters
          %c10_i32 = arith.constant 10 : i32
          scf.for %arg7 = %0 to %c10_i32 step %1  : i32 {
            %2 = arith.divui %arg7, %c10_i32 : i32
            %c2_i32 = arith.constant 2 : i32
            %3 = arith.muli %2, %c2_i32 : i32
            %4 = arith.remui %arg7, %c10_i32 : i32
            %5 = arith.remui %4, %c2_i32 : i32
            %6 = arith.addi %3, %5 : i32
            %7 = arith.divui %4, %c2_i32 : i32
            %8 = heddle.block_in_cluster 0
            %9 = arith.muli %6, %c2_i32 : i32
            %10 = arith.addi %9, %8 : i32
            %c64_i32 = arith.constant 64 : i32
            %11 = arith.muli %10, %c64_i32 : i32
            %c16_i32 = arith.constant 16 : i32
            %12 = arith.muli %7, %c16_i32 : i32
            scf.for %arg8 = %c0_i32 to %c64_i32 step %c64_i32  : i32 {
              %13 = memref.load %alloca[] : memref<i32>
              %14 = memref.load %alloca_1[] : memref<i32>
              heddle.barrier_wait @ring_empty[%13] parity(%14)
              %15 = arith.addi %13, %c1_i32 : i32
              %c8_i32_2 = arith.constant 8 : i32
              %16 = arith.cmpi eq, %15, %c8_i32_2 : i32
              %17 = arith.select %16, %c0_i32, %15 : i32
              memref.store %17, %alloca[] : memref<i32>
              %18 = arith.xori %14, %c1_i32 : i32
              %19 = arith.select %16, %18, %14 : i32
              memref.store %19, %alloca_1[] : memref<i32>
              %c10240_i32 = arith.constant 10240 : i32
              %20 = arith.muli %13, %c10240_i32 : i32
              %c1024_i32 = arith.constant 1024 : i32
              %21 = arith.addi %20, %c1024_i32 : i32
              %22 = heddle.tile_at %21 : !heddle.tile<64x64xf16, row_major, swizzle = 128>
              heddle.bulk_load %arg5[%11, %arg8] into %22 signal @ring_full[%13] : memref<136x64xf16, strided<[128, 1], offset: 64>>, !heddle.tile<64x64xf16, row_major, swizzle = 128>
              %c9216_i32 = arith.constant 9216 : i32
              %23 = arith.addi %20, %c9216_i32 : i32
              %24 = heddle.tile_at %23 : !heddle.tile<64x16xf16, row_major, swizzle = 32>
              heddle.bulk_load %arg6[%arg8, %12] into %24 signal @ring_full[%13] multicast(0) : memref<64x72xf16>, !heddle.tile<64x16xf16, row_major, swizzle = 32>
              heddle.barrier_arrive @ring_full[%13]
            }
          }
          %c8_i32 = arith.constant 8 : i32
          scf.for %arg7 = %c0_i32 to %c8_i32 step %c1_i32  : i32 {
            %2 = memref.load %alloca[] : memref<i32>
            %3 = memref.load %alloca_1[] : memref<i32>
            heddle.barrier_wait @ring_empty[%2] parity(%3)
            %4 = arith.addi %2, %c1_i32 : i32
            %5 = arith.cmpi eq, %4, %c8_i32 : i32
            %6 = arith.select %5, %c0_i32, %4 : i32
            memref.store %6, %alloca[] : memref<i32>
            %7 = arith.xori %3, %c1_i32 : i32
            %8 = arith.select %5, %7, %3 : i32
            memref.store %8, %alloca_1[] : memref<i32>
          }
        }
        heddle.role @compute warpgroups(1) registers(256) staging(#heddle.staging<offset = 82944, buffers = 8>) captures(%subview_0, %subview_0 : memref<136x72xf32, strided<[152, 1], offset: 80>>, memref<136x72xf32, strided<[152, 1], offset: 80>>) {
        ^bb0(%arg5: memref<136x72xf32, strided<[152, 1], offset: 80>>, %arg6: memref<136x72xf32, strided<[152, 1], offset: 80>>):
          %alloca = memref.alloca() : memref<i32>
          %c0_i32 = arith.constant 0 : i32
          memref.store %c0_i32, %alloca[] : memref<i32>
          %alloca_1 = memref.alloca() : memref<i32>
          memref.store %c0_i32, %alloca_1[] : memref<i32>
          %0 = heddle.cluster_id
          %1 = heddle.num_clusters
          %c10_i32 = arith.constant 10 : i32
          scf.for %arg7 = %0 to %c10_i32 step %1  : i32 {
            %2 = arith.divui %arg7, %c10_i32 : i32
            %c2_i32 = arith.constant 2 : i32
            %3 = arith.muli %2, %c2_i32 : i32
            %4 = arith.remui %arg7, %c10_i32 : i32
            %5 = arith.remui %4, %c2_i32 : i32
            %6 = arith.addi %3, %5 : i32
            %7 = arith.divui %4, %c2_i32 : i32
            %8 = heddle.block_in_cluster 0
            %9 = arith.muli %6, %c2_i32 : i32
            %10 = arith.addi %9, %8 : i32
            %c64_i32 = arith.constant 64 : i32
            %11 = arith.muli %10, %c64_i32 : i32
            %c16_i32 = arith.constant 16 : i32
            %12 = arith.muli %7, %c16_i32 : i32
            %13 = memref.load %alloca[] : memref<i32>
            %14 = memref.load %alloca_1[] : memref<i32>
            heddle.barrier_wait @ring_full[%13] parity(%14)
            %c1_i32 = arith.constant 1 : i32
            %15 = arith.addi %13, %c1_i32 : i32
            %c8_i32 = arith.constant 8 : i32
            %16 = arith.cmpi eq, %15, %c8_i32 : i32
            %17 = arith.select %16, %c0_i32, %15 : i32
            memref.store %17, %alloca[] : memref<i32>
            %18 = arith.xori %14, %c1_i32 : i32
            %19 = arith.select %16, %18, %14 : i32
            memref.store %19, %alloca_1[] : memref<i32>
            %c10240_i32 = arith.constant 10240 : i32
            %20 = arith.muli %13, %c10240_i32 : i32
            %c1024_i32 = arith.constant 1024 : i32
            %21 = arith.addi %20, %c1024_i32 : i32
            %22 = heddle.tile_at %21 : !heddle.tile<64x64xf16, row_major, swizzle = 128>
            %c9216_i32 = arith.constant 9216 : i32
            %23 = arith.addi %20, %c9216_i32 : i32
            %24 = heddle.tile_at %23 : !heddle.tile<64x16xf16, row_major, swizzle = 32>
            %25 = heddle.mma %22, %24 : !heddle.tile<64x64xf16, row_major, swizzle = 128>, !heddle.tile<64x16xf16, row_major, swizzle = 32> -> !heddle.acc<64x16xf32, wgmma, 1x1>
            %26 = heddle.mma_wait %25 pending(0) : !heddle.acc<64x16xf32, wgmma, 1x1>
            heddle.barrier_arrive @ring_empty[%13] across [0]
            heddle.store %26 at[%11, %12] : !heddle.acc<64x16xf32, wgmma, 1x1> ins(%arg5 : memref<136x72xf32, strided<[152, 1], offset: 80>>) outs(%arg6 : memref<136x72xf32, strided<[152, 1], offset: 80>>) {
            ^bb0(%arg8: f32, %arg9: f32):
              %27 = arith.addf %arg8, %arg9 : f32
              heddle.yield %27 : f32
            }
          }
        }
      }
    }
    return
  }
}

