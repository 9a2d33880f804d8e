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
  func.func @gemm(%arg0: tensor<4096x4096xf32>, %arg1: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
    %0 = bufferization.to_buffer %arg0 read_only {read = 0 : i64} : tensor<4096x4096xf32> to memref<4096x4096xf32>
    %1 = bufferization.to_buffer %arg1 read_only {read = 1 : i64} : tensor<4096x4096xf32> to memref<4096x4096xf32>
    %memref = gpu.alloc  () : memref<4096x4096xf32>
    %c1024 = arith.constant 1024 : index
    heddle.launch "gemm_kernel" clusters(%c1024) min_blocks(2) shared_bytes(49152) fixed_registers static_shared {
      heddle.channel @ring stages(3) [!heddle.tile<128x16xf32, row_major, swizzle = 64>, !heddle.tile<16x128xf32, row_major, swizzle = 128>] placement(#heddle.placement<barriers = 0, slots = 0>)
      heddle.role @compute warpgroups(2) registers(128) captures(%memref, %0, %1 : memref<4096x4096xf32>, memref<4096x4096xf32>, memref<4096x4096xf32>) {
      ^bb0(%arg2: memref<4096x4096xf32>, %arg3: memref<4096x4096xf32>, %arg4: memref<4096x4096xf32>):
        %3 = heddle.cluster_id
        %c512_i32 = arith.constant 512 : i32
        %4 = arith.divui %3, %c512_i32 : i32
        %c16_i32 = arith.constant 16 : i32
        %5 = arith.muli %4, %c16_i32 : i32
        %6 = arith.remui %3, %c512_i32 : i32
        %7 = arith.remui %6, %c16_i32 : i32
        %8 = arith.addi %5, %7 : i32
        %9 = arith.divui %6, %c16_i32 : i32
        %c128_i32 = arith.constant 128 : i32
        %10 = arith.muli %8, %c128_i32 : i32
        %11 = arith.muli %9, %c128_i32 : i32
        %c0_i32 = arith.constant 0 : i32
        %12 = heddle.acquire @ring
        heddle.copy %arg3[%10, %c0_i32] into %12[0] : memref<4096x4096xf32>, !heddle.slot<@ring>
        heddle.copy %arg4[%c0_i32, %11] into %12[1] : memref<4096x4096xf32>, !heddle.slot<@ring>
        heddle.commit %12 : !heddle.slot<@ring>
        %13 = heddle.acquire @ring
        heddle.copy %arg3[%10, %c16_i32] into %13[0] : memref<4096x4096xf32>, !heddle.slot<@ring>
        heddle.copy %arg4[%c16_i32, %11] into %13[1] : memref<4096x4096xf32>, !heddle.slot<@ring>
        heddle.commit %13 : !heddle.slot<@ring>
        %14 = heddle.zero : !heddle.acc<128x128xf32, fma, 4x2>
        %c32_i32 = arith.constant 32 : i32
        %c4128_i32 = arith.constant 4128 : i32
        %15 = scf.for %arg5 = %c32_i32 to %c4128_i32 step %c16_i32 iter_args(%arg6 = %14) -> (!heddle.acc<128x128xf32, fma, 4x2>)  : i32 {
          %16 = heddle.wait @ring ahead(1)
          %17 = heddle.view %16[0] : !heddle.slot<@ring> -> !heddle.tile<128x16xf32, row_major, swizzle = 64>
          %18 = heddle.view %16[1] : !heddle.slot<@ring> -> !heddle.tile<16x128xf32, row_major, swizzle = 128>
          %19 = heddle.mma %17, %18 plus %arg6 : !heddle.tile<128x16xf32, row_major, swizzle = 64>, !heddle.tile<16x128xf32, row_major, swizzle = 128> -> !heddle.acc<128x128xf32, fma, 4x2>
          %20 = heddle.acquire @ring
          heddle.copy %arg3[%10, %arg5] into %20[0] : memref<4096x4096xf32>, !heddle.slot<@ring>
          heddle.copy %arg4[%arg5, %11] into %20[1] : memref<4096x4096xf32>, !heddle.slot<@ring>
          heddle.commit %20 : !heddle.slot<@ring>
          heddle.release %16 : !heddle.slot<@ring>
          scf.yield %19 : !heddle.acc<128x128xf32, fma, 4x2>
        }
        heddle.store %15 at[%10, %11] : !heddle.acc<128x128xf32, fma, 4x2> outs(%arg2 : memref<4096x4096xf32>) {
        ^bb0(%arg5: f32):
          heddle.yield %arg5 : f32
        }
      }
    }
    %2 = bufferization.to_tensor %memref restrict : memref<4096x4096xf32> to tensor<4096x4096xf32>
    return %2 : tensor<4096x4096xf32>
  }
  func.func @linear(%arg0: tensor<4096x4096xbf16>, %arg1: tensor<4096x4096xbf16>) -> tensor<4096x4096xbf16> {
    %0 = bufferization.to_buffer %arg0 read_only {read = 0 : i64} : tensor<4096x4096xbf16> to memref<4096x4096xbf16>
    %1 = bufferization.to_buffer %arg1 read_only {read = 1 : i64} : tensor<4096x4096xbf16> to memref<4096x4096xbf16>
    %transpose = memref.transpose %1 (d0, d1) -> (d1, d0) : memref<4096x4096xbf16> to memref<4096x4096xbf16, strided<[1, 4096]>>
    %memref = gpu.alloc  () : memref<4096x4096xbf16>
    %c4096 = arith.constant 4096 : index
    heddle.launch "linear_kernel" clusters(%c4096) min_blocks(3) shared_bytes(16384) fixed_registers static_shared {
      heddle.role @compute warpgroups(1) registers(168) captures(%memref, %0, %transpose : memref<4096x4096xbf16>, memref<4096x4096xbf16>, memref<4096x4096xbf16, strided<[1, 4096]>>) {
      ^bb0(%arg2: memref<4096x4096xbf16>, %arg3: memref<4096x4096xbf16>, %arg4: memref<4096x4096xbf16, strided<[1, 4096]>>):
        %alloca = memref.alloca() : memref<i32>
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %alloca[] : memref<i32>
        %alloca_0 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_0[] : memref<i32>
        %alloca_1 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_1[] : memref<i32>
        %alloca_2 = memref.alloca() : memref<i32>
        %c1_i32 = arith.constant 1 : i32
        memref.store %c1_i32, %alloca_2[] : memref<i32>
        %3 = heddle.cluster_id
        %c1280_i32 = arith.constant 1280 : i32
        %4 = arith.divui %3, %c1280_i32 : i32
        %c20_i32 = arith.constant 20 : i32
        %5 = arith.muli %4, %c20_i32 : i32
        %6 = arith.remui %3, %c1280_i32 : i32
        %c64_i32 = arith.constant 64 : i32
        %7 = arith.subi %c64_i32, %5 : i32
        %8 = arith.minui %7, %c20_i32 : i32
        %9 = arith.remui %6, %8 : i32
        %10 = arith.addi %5, %9 : i32
        %11 = arith.divui %6, %8 : i32
        %12 = arith.muli %10, %c64_i32 : i32
        %13 = arith.muli %11, %c64_i32 : i32
        %14 = memref.load %alloca_1[] : memref<i32>
        %15 = memref.load %alloca_2[] : memref<i32>
        %16 = arith.addi %14, %c1_i32 : i32
        %c2_i32 = arith.constant 2 : i32
        %17 = arith.cmpi eq, %16, %c2_i32 : i32
        %18 = arith.select %17, %c0_i32, %16 : i32
        memref.store %18, %alloca_1[] : memref<i32>
        %19 = arith.xori %15, %c1_i32 : i32
        %20 = arith.select %17, %19, %15 : i32
        memref.store %20, %alloca_2[] : memref<i32>
        %c8192_i32 = arith.constant 8192 : i32
        %21 = arith.muli %14, %c8192_i32 : i32
        %22 = heddle.tile_at %21 : !heddle.tile<64x32xbf16, row_major, swizzle = 64>
        heddle.thread_load %arg3[%12, %c0_i32] into %22 : memref<4096x4096xbf16>, !heddle.tile<64x32xbf16, row_major, swizzle = 64>
        %c4096_i32 = arith.constant 4096 : i32
        %23 = arith.addi %21, %c4096_i32 : i32
        %24 = heddle.tile_at %23 : !heddle.tile<32x64xbf16, col_major, swizzle = 64>
        heddle.thread_load %arg4[%c0_i32, %13] into %24 : memref<4096x4096xbf16, strided<[1, 4096]>>, !heddle.tile<32x64xbf16, col_major, swizzle = 64>
        heddle.thread_commit
        %25 = heddle.zero : !heddle.acc<64x64xf32, mma_sync, 2x2>
        %c32_i32 = arith.constant 32 : i32
        %c4128_i32 = arith.constant 4128 : i32
        %26 = scf.for %arg5 = %c32_i32 to %c4128_i32 step %c32_i32 iter_args(%arg6 = %25) -> (!heddle.acc<64x64xf32, mma_sync, 2x2>)  : i32 {
          heddle.role_sync pending(0)
          %27 = memref.load %alloca[] : memref<i32>
          %28 = memref.load %alloca_0[] : memref<i32>
          %29 = arith.addi %27, %c1_i32 : i32
          %30 = arith.cmpi eq, %29, %c2_i32 : i32
          %31 = arith.select %30, %c0_i32, %29 : i32
          memref.store %31, %alloca[] : memref<i32>
          %32 = arith.xori %28, %c1_i32 : i32
          %33 = arith.select %30, %32, %28 : i32
          memref.store %33, %alloca_0[] : memref<i32>
          %34 = memref.load %alloca_1[] : memref<i32>
          %35 = memref.load %alloca_2[] : memref<i32>
          %36 = arith.addi %34, %c1_i32 : i32
          %37 = arith.cmpi eq, %36, %c2_i32 : i32
          %38 = arith.select %37, %c0_i32, %36 : i32
          memref.store %38, %alloca_1[] : memref<i32>
          %39 = arith.xori %35, %c1_i32 : i32
          %40 = arith.select %37, %39, %35 : i32
          memref.store %40, %alloca_2[] : memref<i32>
          %41 = arith.muli %34, %c8192_i32 : i32
          %42 = heddle.tile_at %41 : !heddle.tile<64x32xbf16, row_major, swizzle = 64>
          heddle.thread_load %arg3[%12, %arg5] into %42 : memref<4096x4096xbf16>, !heddle.tile<64x32xbf16, row_major, swizzle = 64>
          %43 = arith.addi %41, %c4096_i32 : i32
          %44 = heddle.tile_at %43 : !heddle.tile<32x64xbf16, col_major, swizzle = 64>
          heddle.thread_load %arg4[%arg5, %13] into %44 : memref<4096x4096xbf16, strided<[1, 4096]>>, !heddle.tile<32x64xbf16, col_major, swizzle = 64>
          heddle.thread_commit
          %45 = arith.muli %27, %c8192_i32 : i32
          %46 = heddle.tile_at %45 : !heddle.tile<64x32xbf16, row_major, swizzle = 64>
          %47 = arith.addi %45, %c4096_i32 : i32
          %48 = heddle.tile_at %47 : !heddle.tile<32x64xbf16, col_major, swizzle = 64>
          %49 = heddle.mma %46, %48 plus %arg6 : !heddle.tile<64x32xbf16, row_major, swizzle = 64>, !heddle.tile<32x64xbf16, col_major, swizzle = 64> -> !heddle.acc<64x64xf32, mma_sync, 2x2>
          scf.yield %49 : !heddle.acc<64x64xf32, mma_sync, 2x2>
        }
        heddle.store %26 at[%12, %13] : !heddle.acc<64x64xf32, mma_sync, 2x2> outs(%arg2 : memref<4096x4096xbf16>) {
        ^bb0(%arg5: f32):
          %27 = arith.truncf %arg5 : f32 to bf16
          heddle.yield %27 : bf16
        }
      }
    }
    %2 = bufferization.to_tensor %memref restrict : memref<4096x4096xbf16> to tensor<4096x4096xbf16>
    return %2 : tensor<4096x4096xbf16>
  }
}

