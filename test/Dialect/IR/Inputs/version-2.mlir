module {
  func.func @packed(%arg0: memref<40x130xf8E4M3FN>, %arg1: memref<64x130xf8E4M3FN>) -> memref<40x64xbf16> {
    %memref = gpu.alloc  () : memref<10240xf8E4M3FN>
    %reinterpret_cast = memref.reinterpret_cast %memref to offset: [0], sizes: [40, 130], strides: [256, 1] : memref<10240xf8E4M3FN> to memref<40x130xf8E4M3FN, strided<[256, 1]>>
    heddle.pack ins(%arg0 : memref<40x130xf8E4M3FN>) outs(%reinterpret_cast : memref<40x130xf8E4M3FN, strided<[256, 1]>>) {
    ^bb0(%arg2: f8E4M3FN):
      heddle.yield %arg2 : f8E4M3FN
    }
    %memref_0 = gpu.alloc  () : memref<16384xf8E4M3FN>
    %reinterpret_cast_1 = memref.reinterpret_cast %memref_0 to offset: [0], sizes: [64, 130], strides: [256, 1] : memref<16384xf8E4M3FN> to memref<64x130xf8E4M3FN, strided<[256, 1]>>
    heddle.pack ins(%arg1 : memref<64x130xf8E4M3FN>) outs(%reinterpret_cast_1 : memref<64x130xf8E4M3FN, strided<[256, 1]>>) {
    ^bb0(%arg2: f8E4M3FN):
      heddle.yield %arg2 : f8E4M3FN
    }
    %reinterpret_cast_2 = memref.reinterpret_cast %memref_0 to offset: [0], sizes: [130, 64], strides: [1, 256] : memref<16384xf8E4M3FN> to memref<130x64xf8E4M3FN, strided<[1, 256]>>
    %memref_3 = gpu.alloc  () : memref<40x64xbf16>
    heddle.gemm %reinterpret_cast, %reinterpret_cast_2 : memref<40x130xf8E4M3FN, strided<[256, 1]>>, memref<130x64xf8E4M3FN, strided<[1, 256]>> outs(%memref_3 : memref<40x64xbf16>) arithmetic(fast_accumulate) schedule(#heddle.schedule<family = wgmma, tile = 64x8x256, stages = 11, consumers = 1x1, cluster = 1x1, min_blocks = 1, group = 1, teams = 1, split = 1, swap = true, early_start = true, evict_first = lhs+results>) {
    ^bb0(%arg2: f32):
      %0 = arith.truncf %arg2 : f32 to bf16
      heddle.yield %0 : bf16
    }
    gpu.dealloc  %memref : memref<10240xf8E4M3FN>
    gpu.dealloc  %memref_0 : memref<16384xf8E4M3FN>
    return %memref_3 : memref<40x64xbf16>
  }
  func.func @promoted_split(%arg0: memref<40x256xf8E4M3FN>, %arg1: memref<64x256xf8E4M3FN>) -> memref<40x64xbf16> {
    %transpose = memref.transpose %arg1 (d0, d1) -> (d1, d0) : memref<64x256xf8E4M3FN> to memref<256x64xf8E4M3FN, strided<[1, 256]>>
    %memref = gpu.alloc  () : memref<40x64xbf16>
    %c8 = arith.constant 8 : index
    %memref_0 = gpu.alloc  () : memref<8x5120xi8>
    heddle.launch "layer_kernel" clusters(%c8) persistent early_start(true) {
      heddle.channel @ring stages(16) [!heddle.tile<64x128xf8E4M3FN, row_major, swizzle = 128>, !heddle.tile<128x16xf8E4M3FN, col_major, swizzle = 128>]
      heddle.role @load warpgroups(1) captures(%arg0, %transpose : memref<40x256xf8E4M3FN>, memref<256x64xf8E4M3FN, strided<[1, 256]>>) {
      ^bb0(%arg2: memref<40x256xf8E4M3FN>, %arg3: memref<256x64xf8E4M3FN, strided<[1, 256]>>):
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        %c4_i32 = arith.constant 4 : i32
        %2 = arith.remui %c4_i32, %1 : i32
        %c2_i32 = arith.constant 2 : i32
        %3 = arith.subi %c4_i32, %2 : i32
        %c1_i32 = arith.constant 1 : i32
        %4 = arith.maxui %2, %c1_i32 : i32
        %5 = arith.divui %1, %4 : i32
        %6 = arith.minui %5, %c2_i32 : i32
        %7 = arith.subi %c4_i32, %3 : i32
        %8 = arith.muli %7, %6 : i32
        %9 = arith.addi %8, %3 : i32
        scf.for %arg4 = %0 to %9 step %1  : i32 {
          %10 = arith.minui %arg4, %3 : i32
          %11 = arith.subi %arg4, %10 : i32
          %12 = arith.divui %11, %6 : i32
          %13 = arith.addi %10, %12 : i32
          %14 = arith.divui %13, %c4_i32 : i32
          %15 = arith.remui %13, %c4_i32 : i32
          %c64_i32 = arith.constant 64 : i32
          %16 = arith.muli %14, %c64_i32 : i32
          %17 = arith.andi %14, %c1_i32 : i32
          %c0_i32 = arith.constant 0 : i32
          %18 = arith.cmpi eq, %17, %c0_i32 : i32
          %c3_i32 = arith.constant 3 : i32
          %19 = arith.subi %c3_i32, %15 : i32
          %20 = arith.select %18, %15, %19 : i32
          %c16_i32 = arith.constant 16 : i32
          %21 = arith.muli %20, %c16_i32 : i32
          %22 = arith.cmpi ult, %arg4, %3 : i32
          %23 = arith.select %22, %c1_i32, %6 : i32
          %24 = arith.remui %11, %6 : i32
          %25 = arith.addi %23, %c2_i32 : i32
          %26 = arith.subi %25, %c1_i32 : i32
          %27 = arith.divui %26, %23 : i32
          %28 = arith.muli %24, %27 : i32
          scf.for %arg5 = %c0_i32 to %27 step %c1_i32  : i32 {
            %29 = arith.addi %28, %arg5 : i32
            %c128_i32 = arith.constant 128 : i32
            %30 = arith.muli %29, %c128_i32 : i32
            %31 = heddle.acquire @ring
            heddle.copy %arg2[%16, %30] into %31[0] clipped(true) : memref<40x256xf8E4M3FN>, !heddle.slot<@ring>
            heddle.copy %arg3[%30, %21] into %31[1] evict_first(true) : memref<256x64xf8E4M3FN, strided<[1, 256]>>, !heddle.slot<@ring>
            heddle.commit %31 : !heddle.slot<@ring>
          }
        }
      }
      heddle.role @compute warpgroups(1) captures(%memref, %memref_0 : memref<40x64xbf16>, memref<8x5120xi8>) {
      ^bb0(%arg2: memref<40x64xbf16>, %arg3: memref<8x5120xi8>):
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        %c4_i32 = arith.constant 4 : i32
        %2 = arith.remui %c4_i32, %1 : i32
        %c2_i32 = arith.constant 2 : i32
        %3 = arith.subi %c4_i32, %2 : i32
        %c1_i32 = arith.constant 1 : i32
        %4 = arith.maxui %2, %c1_i32 : i32
        %5 = arith.divui %1, %4 : i32
        %6 = arith.minui %5, %c2_i32 : i32
        %7 = arith.subi %c4_i32, %3 : i32
        %8 = arith.muli %7, %6 : i32
        %9 = arith.addi %8, %3 : i32
        scf.for %arg4 = %0 to %9 step %1  : i32 {
          %10 = arith.minui %arg4, %3 : i32
          %11 = arith.subi %arg4, %10 : i32
          %12 = arith.divui %11, %6 : i32
          %13 = arith.addi %10, %12 : i32
          %14 = arith.divui %13, %c4_i32 : i32
          %15 = arith.remui %13, %c4_i32 : i32
          %c64_i32 = arith.constant 64 : i32
          %16 = arith.muli %14, %c64_i32 : i32
          %17 = arith.andi %14, %c1_i32 : i32
          %c0_i32 = arith.constant 0 : i32
          %18 = arith.cmpi eq, %17, %c0_i32 : i32
          %c3_i32 = arith.constant 3 : i32
          %19 = arith.subi %c3_i32, %15 : i32
          %20 = arith.select %18, %15, %19 : i32
          %c16_i32 = arith.constant 16 : i32
          %21 = arith.muli %20, %c16_i32 : i32
          %22 = arith.cmpi ult, %arg4, %3 : i32
          %23 = arith.select %22, %c1_i32, %6 : i32
          %24 = arith.remui %11, %6 : i32
          %25 = arith.addi %23, %c2_i32 : i32
          %26 = arith.subi %25, %c1_i32 : i32
          %27 = arith.divui %26, %23 : i32
          %28 = heddle.zero : !heddle.acc<64x16xf32, wgmma, 1x1>
          %29 = scf.for %arg5 = %c0_i32 to %27 step %c1_i32 iter_args(%arg6 = %28) -> (!heddle.acc<64x16xf32, wgmma, 1x1>)  : i32 {
            %31 = heddle.wait @ring
            %32 = heddle.view %31[0] : !heddle.slot<@ring> -> !heddle.tile<64x128xf8E4M3FN, row_major, swizzle = 128>
            %33 = heddle.view %31[1] : !heddle.slot<@ring> -> !heddle.tile<128x16xf8E4M3FN, col_major, swizzle = 128>
            %34 = heddle.mma %32, %33 : !heddle.tile<64x128xf8E4M3FN, row_major, swizzle = 128>, !heddle.tile<128x16xf8E4M3FN, col_major, swizzle = 128> -> !heddle.acc<64x16xf32, wgmma, 1x1>
            %35 = heddle.mma_wait %34 pending(0) : !heddle.acc<64x16xf32, wgmma, 1x1>
            heddle.release %31 : !heddle.slot<@ring>
            %36 = heddle.add %arg6, %35 : !heddle.acc<64x16xf32, wgmma, 1x1>
            scf.yield %36 : !heddle.acc<64x16xf32, wgmma, 1x1>
          }
          %30 = arith.cmpi eq, %23, %c1_i32 : i32
          scf.if %30 {
            heddle.store %29 at[%16, %21] : !heddle.acc<64x16xf32, wgmma, 1x1> outs(%arg2 : memref<40x64xbf16>) evict_first(true) {
            ^bb0(%arg5: f32):
              %31 = arith.truncf %arg5 : f32 to bf16
              heddle.yield %31 : bf16
            }
          } else {
            heddle.share %29 as %24 of %23 through %arg3 : !heddle.acc<64x16xf32, wgmma, 1x1> through memref<8x5120xi8>
            scf.for %arg5 = %24 to %c2_i32 step %23  : i32 {
              %c8_i32 = arith.constant 8 : i32
              %31 = arith.muli %arg5, %c8_i32 : i32
              %32 = heddle.gather %arg3 as %24 of %23 limit(2) from %31 : memref<8x5120xi8> -> !heddle.acc<64x8xf32, wgmma, 1x1>
              %33 = arith.addi %21, %31 : i32
              heddle.store %32 at[%16, %33] : !heddle.acc<64x8xf32, wgmma, 1x1> outs(%arg2 : memref<40x64xbf16>) evict_first(true) {
              ^bb0(%arg6: f32):
                %34 = arith.truncf %arg6 : f32 to bf16
                heddle.yield %34 : bf16
              }
            }
          }
        }
      }
    }
    gpu.dealloc  %memref_0 : memref<8x5120xi8>
    return %memref : memref<40x64xbf16>
  }
  func.func @teams(%arg0: memref<40x128xbf16>, %arg1: memref<64x128xbf16>) -> memref<40x64xbf16> {
    %transpose = memref.transpose %arg1 (d0, d1) -> (d1, d0) : memref<64x128xbf16> to memref<128x64xbf16, strided<[1, 128]>>
    %memref = gpu.alloc  () : memref<40x64xbf16>
    %c1 = arith.constant 1 : index
    heddle.launch "layer_kernel" clusters(%c1) persistent early_start(true) {
      heddle.channel @ring stages(10) [!heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128>]
      heddle.role @load warpgroups(1) captures(%arg0, %transpose : memref<40x128xbf16>, memref<128x64xbf16, strided<[1, 128]>>) {
      ^bb0(%arg2: memref<40x128xbf16>, %arg3: memref<128x64xbf16, strided<[1, 128]>>):
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        %c1_i32 = arith.constant 1 : i32
        scf.for %arg4 = %0 to %c1_i32 step %1  : i32 {
          %c0_i32 = arith.constant 0 : i32
          %c64_i32 = arith.constant 64 : i32
          %2 = arith.muli %arg4, %c64_i32 : i32
          %3 = arith.andi %arg4, %c1_i32 : i32
          %4 = arith.cmpi eq, %3, %c0_i32 : i32
          %5 = arith.select %4, %c0_i32, %c0_i32 : i32
          %6 = arith.muli %5, %c64_i32 : i32
          %c2_i32 = arith.constant 2 : i32
          scf.for %arg5 = %c0_i32 to %c2_i32 step %c1_i32  : i32 {
            %7 = arith.muli %arg5, %c64_i32 : i32
            %8 = heddle.acquire @ring
            heddle.copy %arg2[%2, %7] into %8[0] clipped(true) : memref<40x128xbf16>, !heddle.slot<@ring>
            heddle.copy %arg3[%7, %6] into %8[1] : memref<128x64xbf16, strided<[1, 128]>>, !heddle.slot<@ring>
            heddle.commit %8 : !heddle.slot<@ring>
          }
        }
      }
      heddle.role @compute warpgroups(4) teams(2) captures(%memref : memref<40x64xbf16>) {
      ^bb0(%arg2: memref<40x64xbf16>):
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        %2 = heddle.team_id
        %3 = arith.muli %2, %1 : i32
        %4 = arith.addi %3, %0 : i32
        %c1_i32 = arith.constant 1 : i32
        %c2_i32 = arith.constant 2 : i32
        %5 = arith.muli %1, %c2_i32 : i32
        scf.for %arg3 = %4 to %c1_i32 step %5  : i32 {
          %c0_i32 = arith.constant 0 : i32
          %c64_i32 = arith.constant 64 : i32
          %6 = arith.muli %arg3, %c64_i32 : i32
          %7 = arith.andi %arg3, %c1_i32 : i32
          %8 = arith.cmpi eq, %7, %c0_i32 : i32
          %9 = arith.select %8, %c0_i32, %c0_i32 : i32
          %10 = arith.muli %9, %c64_i32 : i32
          %11 = arith.divui %arg3, %1 : i32
          %12 = arith.minui %11, %c1_i32 : i32
          %13 = arith.muli %12, %c2_i32 : i32
          heddle.take_turn @ring after %13
          %14 = heddle.wait @ring
          %15 = heddle.view %14[0] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, row_major, swizzle = 128>
          %16 = heddle.view %14[1] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, col_major, swizzle = 128>
          %17 = heddle.mma %15, %16 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x2>
          %18:2 = scf.for %arg4 = %c1_i32 to %c2_i32 step %c1_i32 iter_args(%arg5 = %17, %arg6 = %14) -> (!heddle.acc<64x64xf32, wgmma, 1x2>, !heddle.slot<@ring>)  : i32 {
            %20 = heddle.wait @ring
            %21 = heddle.view %20[0] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, row_major, swizzle = 128>
            %22 = heddle.view %20[1] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, col_major, swizzle = 128>
            %23 = heddle.mma %21, %22 plus %arg5 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x2>
            %24 = heddle.mma_wait %23 pending(1) : !heddle.acc<64x64xf32, wgmma, 1x2>
            heddle.release %arg6 : !heddle.slot<@ring>
            scf.yield %24, %20 : !heddle.acc<64x64xf32, wgmma, 1x2>, !heddle.slot<@ring>
          }
          heddle.pass_turn @ring
          %19 = heddle.mma_wait %18#0 pending(0) : !heddle.acc<64x64xf32, wgmma, 1x2>
          heddle.release %18#1 : !heddle.slot<@ring>
          heddle.store %19 at[%6, %10] : !heddle.acc<64x64xf32, wgmma, 1x2> outs(%arg2 : memref<40x64xbf16>) {
          ^bb0(%arg4: f32):
            %20 = arith.truncf %arg4 : f32 to bf16
            heddle.yield %20 : bf16
          }
        }
      }
    }
    return %memref : memref<40x64xbf16>
  }
  func.func @lowered(%arg0: memref<40x128xbf16>, %arg1: memref<64x128xbf16>) -> memref<40x64xbf16> {
    %transpose = memref.transpose %arg1 (d0, d1) -> (d1, d0) : memref<64x128xbf16> to memref<128x64xbf16, strided<[1, 128]>>
    %memref = gpu.alloc  () : memref<40x64xbf16>
    %c1 = arith.constant 1 : index
    heddle.launch "layer_kernel" clusters(%c1) persistent shared_bytes(230400) early_start(true) {
      heddle.barriers @ring_full count(10) arrivals(1) offset(0)
      heddle.barriers @ring_empty count(10) arrivals(8) offset(80)
      heddle.barriers @ring_turn count(2) arrivals(8) offset(160)
      heddle.role @load warpgroups(1) registers(40) captures(%arg0, %transpose : memref<40x128xbf16>, memref<128x64xbf16, strided<[1, 128]>>) {
      ^bb0(%arg2: memref<40x128xbf16>, %arg3: memref<128x64xbf16, strided<[1, 128]>>):
        %alloca = memref.alloca() : memref<i32>
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %alloca[] : memref<i32>
        %alloca_0 = memref.alloca() : memref<i32>
        %c1_i32 = arith.constant 1 : i32
        memref.store %c1_i32, %alloca_0[] : memref<i32>
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        scf.for %arg4 = %0 to %c1_i32 step %1  : i32 {
          %c64_i32 = arith.constant 64 : i32
          %2 = arith.muli %arg4, %c64_i32 : i32
          %3 = arith.andi %arg4, %c1_i32 : i32
          %4 = arith.cmpi eq, %3, %c0_i32 : i32
          %5 = arith.select %4, %c0_i32, %c0_i32 : i32
          %6 = arith.muli %5, %c64_i32 : i32
          %c2_i32 = arith.constant 2 : i32
          scf.for %arg5 = %c0_i32 to %c2_i32 step %c1_i32  : i32 {
            %7 = arith.muli %arg5, %c64_i32 : i32
            %8 = memref.load %alloca[] : memref<i32>
            %9 = memref.load %alloca_0[] : memref<i32>
            heddle.barrier_wait @ring_empty[%8] parity(%9)
            %10 = arith.addi %8, %c1_i32 : i32
            %c10_i32 = arith.constant 10 : i32
            %11 = arith.cmpi eq, %10, %c10_i32 : i32
            %12 = arith.select %11, %c0_i32, %10 : i32
            memref.store %12, %alloca[] : memref<i32>
            %13 = arith.xori %9, %c1_i32 : i32
            %14 = arith.select %11, %13, %9 : i32
            memref.store %14, %alloca_0[] : memref<i32>
            %c16384_i32 = arith.constant 16384 : i32
            %15 = arith.muli %8, %c16384_i32 : i32
            %c1024_i32 = arith.constant 1024 : i32
            %16 = arith.addi %15, %c1024_i32 : i32
            %17 = heddle.tile_at %16 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>
            heddle.bulk_load %arg2[%2, %7] into %17 signal @ring_full[%8] evict_first(true) clipped(true) : memref<40x128xbf16>, !heddle.tile<64x64xbf16, row_major, swizzle = 128>
            %c9216_i32 = arith.constant 9216 : i32
            %18 = arith.addi %15, %c9216_i32 : i32
            %19 = heddle.tile_at %18 : !heddle.tile<64x64xbf16, col_major, swizzle = 128>
            heddle.bulk_load %arg3[%7, %6] into %19 signal @ring_full[%8] : memref<128x64xbf16, strided<[1, 128]>>, !heddle.tile<64x64xbf16, col_major, swizzle = 128>
            heddle.barrier_arrive @ring_full[%8]
          }
        }
      }
      heddle.role @compute warpgroups(4) teams(2) registers(104) staging(#heddle.staging<offset = 164864, buffers = 2>) captures(%memref : memref<40x64xbf16>) {
      ^bb0(%arg2: memref<40x64xbf16>):
        %0 = heddle.team_id
        %c0_i32 = arith.constant 0 : i32
        %1 = arith.cmpi eq, %0, %c0_i32 : i32
        %c1_i32 = arith.constant 1 : i32
        %2 = arith.select %1, %c1_i32, %c0_i32 : i32
        %alloca = memref.alloca() : memref<i32>
        memref.store %2, %alloca[] : memref<i32>
        %alloca_0 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_0[] : memref<i32>
        %alloca_1 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_1[] : memref<i32>
        %3 = heddle.cluster_id
        %4 = heddle.num_clusters
        %5 = arith.muli %0, %4 : i32
        %6 = arith.addi %5, %3 : i32
        %c2_i32 = arith.constant 2 : i32
        %7 = arith.muli %4, %c2_i32 : i32
        scf.for %arg3 = %6 to %c1_i32 step %7  : i32 {
          %c64_i32 = arith.constant 64 : i32
          %8 = arith.muli %arg3, %c64_i32 : i32
          %9 = arith.andi %arg3, %c1_i32 : i32
          %10 = arith.cmpi eq, %9, %c0_i32 : i32
          %11 = arith.select %10, %c0_i32, %c0_i32 : i32
          %12 = arith.muli %11, %c64_i32 : i32
          %13 = arith.divui %arg3, %4 : i32
          %14 = arith.minui %13, %c1_i32 : i32
          %15 = arith.muli %14, %c2_i32 : i32
          %16 = memref.load %alloca_0[] : memref<i32>
          %17 = arith.addi %16, %15 : i32
          %c10_i32 = arith.constant 10 : i32
          %18 = arith.remui %17, %c10_i32 : i32
          memref.store %18, %alloca_0[] : memref<i32>
          %19 = arith.divui %17, %c10_i32 : i32
          %20 = arith.andi %19, %c1_i32 : i32
          %21 = memref.load %alloca_1[] : memref<i32>
          %22 = arith.xori %21, %20 : i32
          memref.store %22, %alloca_1[] : memref<i32>
          %23 = memref.load %alloca[] : memref<i32>
          %24 = arith.xori %23, %c1_i32 : i32
          memref.store %24, %alloca[] : memref<i32>
          heddle.barrier_wait @ring_turn[%0] parity(%23)
          %25 = memref.load %alloca_0[] : memref<i32>
          %26 = memref.load %alloca_1[] : memref<i32>
          heddle.barrier_wait @ring_full[%25] parity(%26)
          %27 = arith.addi %25, %c1_i32 : i32
          %28 = arith.cmpi eq, %27, %c10_i32 : i32
          %29 = arith.select %28, %c0_i32, %27 : i32
          memref.store %29, %alloca_0[] : memref<i32>
          %30 = arith.xori %26, %c1_i32 : i32
          %31 = arith.select %28, %30, %26 : i32
          memref.store %31, %alloca_1[] : memref<i32>
          %c16384_i32 = arith.constant 16384 : i32
          %32 = arith.muli %25, %c16384_i32 : i32
          %c1024_i32 = arith.constant 1024 : i32
          %33 = arith.addi %32, %c1024_i32 : i32
          %34 = heddle.tile_at %33 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>
          %c9216_i32 = arith.constant 9216 : i32
          %35 = arith.addi %32, %c9216_i32 : i32
          %36 = heddle.tile_at %35 : !heddle.tile<64x64xbf16, col_major, swizzle = 128>
          %37 = heddle.mma %34, %36 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x2>
          %38:2 = scf.for %arg4 = %c1_i32 to %c2_i32 step %c1_i32 iter_args(%arg5 = %37, %arg6 = %25) -> (!heddle.acc<64x64xf32, wgmma, 1x2>, i32)  : i32 {
            %42 = memref.load %alloca_0[] : memref<i32>
            %43 = memref.load %alloca_1[] : memref<i32>
            heddle.barrier_wait @ring_full[%42] parity(%43)
            %44 = arith.addi %42, %c1_i32 : i32
            %45 = arith.cmpi eq, %44, %c10_i32 : i32
            %46 = arith.select %45, %c0_i32, %44 : i32
            memref.store %46, %alloca_0[] : memref<i32>
            %47 = arith.xori %43, %c1_i32 : i32
            %48 = arith.select %45, %47, %43 : i32
            memref.store %48, %alloca_1[] : memref<i32>
            %49 = arith.muli %42, %c16384_i32 : i32
            %50 = arith.addi %49, %c1024_i32 : i32
            %51 = heddle.tile_at %50 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>
            %52 = arith.addi %49, %c9216_i32 : i32
            %53 = heddle.tile_at %52 : !heddle.tile<64x64xbf16, col_major, swizzle = 128>
            %54 = heddle.mma %51, %53 plus %arg5 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x2>
            %55 = heddle.mma_wait %54 pending(1) : !heddle.acc<64x64xf32, wgmma, 1x2>
            heddle.barrier_arrive @ring_empty[%arg6]
            scf.yield %55, %42 : !heddle.acc<64x64xf32, wgmma, 1x2>, i32
          }
          %39 = arith.addi %0, %c1_i32 : i32
          %40 = arith.remui %39, %c2_i32 : i32
          heddle.barrier_arrive @ring_turn[%40]
          %41 = heddle.mma_wait %38#0 pending(0) : !heddle.acc<64x64xf32, wgmma, 1x2>
          heddle.barrier_arrive @ring_empty[%38#1]
          heddle.store %41 at[%8, %12] : !heddle.acc<64x64xf32, wgmma, 1x2> outs(%arg2 : memref<40x64xbf16>) {
          ^bb0(%arg4: f32):
            %42 = arith.truncf %arg4 : f32 to bf16
            heddle.yield %42 : bf16
          }
        }
      }
    }
    return %memref : memref<40x64xbf16>
  }
  func.func @group(%arg0: memref<8x64xbf16>, %arg1: memref<64x64xbf16>, %arg2: memref<8x64xbf16>, %arg3: memref<16x64xbf16>, %arg4: memref<64x64xbf16>, %arg5: memref<16x64xbf16>) {
    %transpose = memref.transpose %arg1 (d0, d1) -> (d1, d0) : memref<64x64xbf16> to memref<64x64xbf16, strided<[1, 64]>>
    %transpose_0 = memref.transpose %arg4 (d0, d1) -> (d1, d0) : memref<64x64xbf16> to memref<64x64xbf16, strided<[1, 64]>>
    %cast = memref.cast %arg0 : memref<8x64xbf16> to memref<?x64xbf16, strided<[64, 1]>>
    %cast_1 = memref.cast %arg3 : memref<16x64xbf16> to memref<?x64xbf16, strided<[64, 1]>>
    %cast_2 = memref.cast %arg2 : memref<8x64xbf16> to memref<?x64xbf16, strided<[64, 1]>>
    %cast_3 = memref.cast %arg5 : memref<16x64xbf16> to memref<?x64xbf16, strided<[64, 1]>>
    heddle.group schedule(#heddle.schedule<family = wgmma, tile = 64x8x64, stages = 16, consumers = 1x1, cluster = 1x1, min_blocks = 1, group = 4, teams = 1, split = 1, swap = false, early_start = true, evict_first = none>) {
      heddle.gemm %cast, %transpose : memref<?x64xbf16, strided<[64, 1]>>, memref<64x64xbf16, strided<[1, 64]>> outs(%cast_2 : memref<?x64xbf16, strided<[64, 1]>>) {
      ^bb0(%arg6: f32):
        %0 = arith.truncf %arg6 : f32 to bf16
        heddle.yield %0 : bf16
      }
      heddle.gemm %cast_1, %transpose_0 : memref<?x64xbf16, strided<[64, 1]>>, memref<64x64xbf16, strided<[1, 64]>> outs(%cast_3 : memref<?x64xbf16, strided<[64, 1]>>) {
      ^bb0(%arg6: f32):
        %0 = arith.truncf %arg6 : f32 to bf16
        heddle.yield %0 : bf16
      }
    }
    return
  }
  func.func @picks(%arg0: memref<8x64xbf16>, %arg1: memref<64x64xbf16>, %arg2: memref<8x64xbf16>, %arg3: memref<16x64xbf16>, %arg4: memref<64x64xbf16>, %arg5: memref<16x64xbf16>) {
    %transpose = memref.transpose %arg1 (d0, d1) -> (d1, d0) : memref<64x64xbf16> to memref<64x64xbf16, strided<[1, 64]>>
    %transpose_0 = memref.transpose %arg4 (d0, d1) -> (d1, d0) : memref<64x64xbf16> to memref<64x64xbf16, strided<[1, 64]>>
    %cast = memref.cast %arg0 : memref<8x64xbf16> to memref<?x64xbf16, strided<[64, 1]>>
    %cast_1 = memref.cast %arg3 : memref<16x64xbf16> to memref<?x64xbf16, strided<[64, 1]>>
    %cast_2 = memref.cast %arg2 : memref<8x64xbf16> to memref<?x64xbf16, strided<[64, 1]>>
    %cast_3 = memref.cast %arg5 : memref<16x64xbf16> to memref<?x64xbf16, strided<[64, 1]>>
    %c8_i32 = arith.constant 8 : i32
    %c16_i32 = arith.constant 16 : i32
    %c16 = arith.constant 16 : index
    heddle.launch "layer_kernel" clusters(%c16) persistent early_start(true) {
      heddle.channel @ring stages(16) [!heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x8xbf16, col_major, swizzle = 128>]
      heddle.role @load warpgroups(1) captures(%c8_i32, %c16_i32, %c8_i32, %c16_i32, %cast, %cast_1, %transpose, %transpose_0 : i32, i32, i32, i32, memref<?x64xbf16, strided<[64, 1]>>, memref<?x64xbf16, strided<[64, 1]>>, memref<64x64xbf16, strided<[1, 64]>>, memref<64x64xbf16, strided<[1, 64]>>) {
      ^bb0(%arg6: i32, %arg7: i32, %arg8: i32, %arg9: i32, %arg10: memref<?x64xbf16, strided<[64, 1]>>, %arg11: memref<?x64xbf16, strided<[64, 1]>>, %arg12: memref<64x64xbf16, strided<[1, 64]>>, %arg13: memref<64x64xbf16, strided<[1, 64]>>):
        %alloca = memref.alloca() : memref<i32>
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %alloca[] : memref<i32>
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        %c16_i32_4 = arith.constant 16 : i32
        scf.for %arg14 = %0 to %c16_i32_4 step %1  : i32 {
          scf.while : () -> () {
            %14 = memref.load %alloca[] : memref<i32>
            %15 = heddle.pick %14 of %arg6, %arg7 : i32, i32 -> i32
            %c1_i32_6 = arith.constant 1 : i32
            %16 = arith.addi %arg14, %c1_i32_6 : i32
            %17 = arith.cmpi ult, %15, %16 : i32
            scf.condition(%17)
          } do {
            %14 = memref.load %alloca[] : memref<i32>
            %c1_i32_6 = arith.constant 1 : i32
            %15 = arith.addi %14, %c1_i32_6 : i32
            memref.store %15, %alloca[] : memref<i32>
            scf.yield
          }
          %2 = memref.load %alloca[] : memref<i32>
          %3 = heddle.pick %2 of %arg6, %arg7 : i32, i32 -> i32
          %c8_i32_5 = arith.constant 8 : i32
          %4 = arith.addi %arg14, %c8_i32_5 : i32
          %5 = arith.subi %4, %3 : i32
          %6 = arith.divui %5, %c8_i32_5 : i32
          %7 = arith.remui %5, %c8_i32_5 : i32
          %c64_i32 = arith.constant 64 : i32
          %8 = arith.muli %6, %c64_i32 : i32
          %c1_i32 = arith.constant 1 : i32
          %9 = arith.andi %6, %c1_i32 : i32
          %10 = arith.cmpi eq, %9, %c0_i32 : i32
          %c7_i32 = arith.constant 7 : i32
          %11 = arith.subi %c7_i32, %7 : i32
          %12 = arith.select %10, %7, %11 : i32
          %13 = arith.muli %12, %c8_i32_5 : i32
          scf.for %arg15 = %c0_i32 to %c1_i32 step %c1_i32  : i32 {
            %14 = arith.muli %arg15, %c64_i32 : i32
            %15 = heddle.acquire @ring
            %16 = heddle.pick %2 of %arg10, %arg11 : memref<?x64xbf16, strided<[64, 1]>>, memref<?x64xbf16, strided<[64, 1]>> -> memref<?x64xbf16, strided<[64, 1]>>
            heddle.copy %16[%8, %14] into %15[0] clipped(true) : memref<?x64xbf16, strided<[64, 1]>>, !heddle.slot<@ring>
            %17 = heddle.pick %2 of %arg12, %arg13 : memref<64x64xbf16, strided<[1, 64]>>, memref<64x64xbf16, strided<[1, 64]>> -> memref<64x64xbf16, strided<[1, 64]>>
            heddle.copy %17[%14, %13] into %15[1] : memref<64x64xbf16, strided<[1, 64]>>, !heddle.slot<@ring>
            heddle.commit %15 : !heddle.slot<@ring>
          }
        }
      }
      heddle.role @compute warpgroups(1) captures(%c8_i32, %c16_i32, %c8_i32, %c16_i32, %cast_2, %cast_3 : i32, i32, i32, i32, memref<?x64xbf16, strided<[64, 1]>>, memref<?x64xbf16, strided<[64, 1]>>) {
      ^bb0(%arg6: i32, %arg7: i32, %arg8: i32, %arg9: i32, %arg10: memref<?x64xbf16, strided<[64, 1]>>, %arg11: memref<?x64xbf16, strided<[64, 1]>>):
        %alloca = memref.alloca() : memref<i32>
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %alloca[] : memref<i32>
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        %c16_i32_4 = arith.constant 16 : i32
        scf.for %arg12 = %0 to %c16_i32_4 step %1  : i32 {
          scf.while : () -> () {
            %18 = memref.load %alloca[] : memref<i32>
            %19 = heddle.pick %18 of %arg6, %arg7 : i32, i32 -> i32
            %c1_i32_6 = arith.constant 1 : i32
            %20 = arith.addi %arg12, %c1_i32_6 : i32
            %21 = arith.cmpi ult, %19, %20 : i32
            scf.condition(%21)
          } do {
            %18 = memref.load %alloca[] : memref<i32>
            %c1_i32_6 = arith.constant 1 : i32
            %19 = arith.addi %18, %c1_i32_6 : i32
            memref.store %19, %alloca[] : memref<i32>
            scf.yield
          }
          %2 = memref.load %alloca[] : memref<i32>
          %3 = heddle.pick %2 of %arg6, %arg7 : i32, i32 -> i32
          %c8_i32_5 = arith.constant 8 : i32
          %4 = arith.addi %arg12, %c8_i32_5 : i32
          %5 = arith.subi %4, %3 : i32
          %6 = arith.divui %5, %c8_i32_5 : i32
          %7 = arith.remui %5, %c8_i32_5 : i32
          %c64_i32 = arith.constant 64 : i32
          %8 = arith.muli %6, %c64_i32 : i32
          %c1_i32 = arith.constant 1 : i32
          %9 = arith.andi %6, %c1_i32 : i32
          %10 = arith.cmpi eq, %9, %c0_i32 : i32
          %c7_i32 = arith.constant 7 : i32
          %11 = arith.subi %c7_i32, %7 : i32
          %12 = arith.select %10, %7, %11 : i32
          %13 = arith.muli %12, %c8_i32_5 : i32
          %14 = heddle.pick %2 of %arg8, %arg9 : i32, i32 -> i32
          %15 = heddle.first_row !heddle.acc<64x8xf32, wgmma, 1x1>
          %16 = arith.addi %8, %15 : i32
          %17 = arith.cmpi ult, %16, %14 : i32
          scf.if %17 {
            %18 = heddle.wait @ring
            %19 = heddle.view %18[0] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, row_major, swizzle = 128>
            %20 = heddle.view %18[1] : !heddle.slot<@ring> -> !heddle.tile<64x8xbf16, col_major, swizzle = 128>
            %21 = heddle.mma %19, %20 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x8xbf16, col_major, swizzle = 128> -> !heddle.acc<64x8xf32, wgmma, 1x1>
            %22 = heddle.mma_wait %21 pending(0) : !heddle.acc<64x8xf32, wgmma, 1x1>
            heddle.release %18 : !heddle.slot<@ring>
            %23 = heddle.pick %2 of %arg10, %arg11 : memref<?x64xbf16, strided<[64, 1]>>, memref<?x64xbf16, strided<[64, 1]>> -> memref<?x64xbf16, strided<[64, 1]>>
            heddle.store %22 at[%8, %13] : !heddle.acc<64x8xf32, wgmma, 1x1> outs(%23 : memref<?x64xbf16, strided<[64, 1]>>) {
            ^bb0(%arg13: f32):
              %24 = arith.truncf %arg13 : f32 to bf16
              heddle.yield %24 : bf16
            }
          } else {
            scf.for %arg13 = %c0_i32 to %c1_i32 step %c1_i32  : i32 {
              %18 = heddle.wait @ring
              heddle.release %18 : !heddle.slot<@ring>
            }
          }
        }
      }
    }
    return
  }
  func.func @stacked(%arg0: memref<40x64xbf16>, %arg1: memref<2x64x64xbf16, strided<[4096, 1, 64]>>, %arg2: memref<2xi32>, %arg3: memref<40x64xbf16>) {
    heddle.grouped_gemm %arg0, %arg1 : memref<40x64xbf16>, memref<2x64x64xbf16, strided<[4096, 1, 64]>> ends(%arg2 : memref<2xi32>) outs(%arg3 : memref<40x64xbf16>) {
    ^bb0(%arg4: f32):
      %0 = arith.truncf %arg4 : f32 to bf16
      heddle.yield %0 : bf16
    }
    return
  }
  func.func @reads(%arg0: memref<40x64xbf16>, %arg1: memref<2x64x64xbf16, strided<[4096, 1, 64]>>, %arg2: memref<2xi32>, %arg3: memref<40x64xbf16>) {
    %c2 = arith.constant 2 : index
    heddle.launch "layer_kernel" clusters(%c2) persistent early_start(true) {
      heddle.channel @ring stages(12) [!heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128>]
      heddle.role @load warpgroups(1) captures(%arg2, %arg0, %arg1 : memref<2xi32>, memref<40x64xbf16>, memref<2x64x64xbf16, strided<[4096, 1, 64]>>) {
      ^bb0(%arg4: memref<2xi32>, %arg5: memref<40x64xbf16>, %arg6: memref<2x64x64xbf16, strided<[4096, 1, 64]>>):
        %alloca = memref.alloca() : memref<i32>
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %alloca[] : memref<i32>
        %alloca_0 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_0[] : memref<i32>
        %alloca_1 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_1[] : memref<i32>
        %alloca_2 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_2[] : memref<i32>
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        %c2_i32 = arith.constant 2 : i32
        scf.for %arg7 = %0 to %c2_i32 step %1  : i32 {
          scf.while : () -> () {
            %4 = memref.load %alloca_2[] : memref<i32>
            %5 = arith.cmpi ult, %4, %c2_i32 : i32
            %6 = memref.load %alloca[] : memref<i32>
            %c1_i32 = arith.constant 1 : i32
            %7 = arith.addi %arg7, %c1_i32 : i32
            %8 = arith.cmpi ult, %6, %7 : i32
            %9 = arith.andi %5, %8 : i1
            scf.condition(%9)
          } do {
            %4 = memref.load %alloca_2[] : memref<i32>
            %5 = heddle.read %arg4[%4] : memref<2xi32>
            %6 = memref.load %alloca_0[] : memref<i32>
            memref.store %6, %alloca_1[] : memref<i32>
            %7 = arith.maxsi %5, %6 : i32
            %c40_i32 = arith.constant 40 : i32
            %8 = arith.minui %7, %c40_i32 : i32
            memref.store %8, %alloca_0[] : memref<i32>
            %9 = memref.load %alloca_0[] : memref<i32>
            %10 = memref.load %alloca_1[] : memref<i32>
            %11 = arith.subi %9, %10 : i32
            %c64_i32 = arith.constant 64 : i32
            %12 = arith.addi %11, %c64_i32 : i32
            %c1_i32 = arith.constant 1 : i32
            %13 = arith.subi %12, %c1_i32 : i32
            %14 = arith.divui %13, %c64_i32 : i32
            %15 = memref.load %alloca[] : memref<i32>
            %16 = arith.addi %15, %14 : i32
            memref.store %16, %alloca[] : memref<i32>
            %17 = arith.addi %4, %c1_i32 : i32
            memref.store %17, %alloca_2[] : memref<i32>
            scf.yield
          }
          %2 = memref.load %alloca[] : memref<i32>
          %3 = arith.cmpi ult, %arg7, %2 : i32
          scf.if %3 {
            %4 = memref.load %alloca_0[] : memref<i32>
            %5 = memref.load %alloca_1[] : memref<i32>
            %6 = arith.subi %4, %5 : i32
            %c64_i32 = arith.constant 64 : i32
            %7 = arith.addi %6, %c64_i32 : i32
            %c1_i32 = arith.constant 1 : i32
            %8 = arith.subi %7, %c1_i32 : i32
            %9 = arith.divui %8, %c64_i32 : i32
            %10 = arith.addi %9, %arg7 : i32
            %11 = arith.subi %10, %2 : i32
            %c11_i32 = arith.constant 11 : i32
            %12 = arith.minui %9, %c11_i32 : i32
            %13 = arith.divui %11, %12 : i32
            %14 = arith.muli %13, %12 : i32
            %15 = arith.remui %11, %12 : i32
            %16 = arith.subi %9, %14 : i32
            %17 = arith.minui %16, %12 : i32
            %18 = arith.remui %15, %17 : i32
            %19 = arith.addi %14, %18 : i32
            %20 = arith.muli %19, %c64_i32 : i32
            %21 = arith.divui %15, %17 : i32
            %22 = arith.andi %13, %c1_i32 : i32
            %23 = arith.cmpi eq, %22, %c0_i32 : i32
            %24 = arith.subi %c0_i32, %21 : i32
            %25 = arith.select %23, %21, %24 : i32
            %26 = arith.muli %25, %c64_i32 : i32
            %27 = arith.addi %20, %5 : i32
            %28 = memref.load %alloca_2[] : memref<i32>
            %29 = arith.subi %28, %c1_i32 : i32
            scf.for %arg8 = %c0_i32 to %c1_i32 step %c1_i32  : i32 {
              %30 = arith.muli %arg8, %c64_i32 : i32
              %31 = heddle.acquire @ring
              heddle.copy %arg5[%27, %30] into %31[0] : memref<40x64xbf16>, !heddle.slot<@ring>
              heddle.copy %arg6[%29, %30, %26] into %31[1] : memref<2x64x64xbf16, strided<[4096, 1, 64]>>, !heddle.slot<@ring>
              heddle.commit %31 : !heddle.slot<@ring>
            }
          }
        }
      }
      heddle.role @compute warpgroups(2) captures(%arg2, %arg3 : memref<2xi32>, memref<40x64xbf16>) {
      ^bb0(%arg4: memref<2xi32>, %arg5: memref<40x64xbf16>):
        %alloca = memref.alloca() : memref<i32>
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %alloca[] : memref<i32>
        %alloca_0 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_0[] : memref<i32>
        %alloca_1 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_1[] : memref<i32>
        %alloca_2 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_2[] : memref<i32>
        %0 = heddle.cluster_id
        %1 = heddle.num_clusters
        %c2_i32 = arith.constant 2 : i32
        scf.for %arg6 = %0 to %c2_i32 step %1  : i32 {
          scf.while : () -> () {
            %4 = memref.load %alloca_2[] : memref<i32>
            %5 = arith.cmpi ult, %4, %c2_i32 : i32
            %6 = memref.load %alloca[] : memref<i32>
            %c1_i32 = arith.constant 1 : i32
            %7 = arith.addi %arg6, %c1_i32 : i32
            %8 = arith.cmpi ult, %6, %7 : i32
            %9 = arith.andi %5, %8 : i1
            scf.condition(%9)
          } do {
            %4 = memref.load %alloca_2[] : memref<i32>
            %5 = heddle.read %arg4[%4] : memref<2xi32>
            %6 = memref.load %alloca_0[] : memref<i32>
            memref.store %6, %alloca_1[] : memref<i32>
            %7 = arith.maxsi %5, %6 : i32
            %c40_i32 = arith.constant 40 : i32
            %8 = arith.minui %7, %c40_i32 : i32
            memref.store %8, %alloca_0[] : memref<i32>
            %9 = memref.load %alloca_0[] : memref<i32>
            %10 = memref.load %alloca_1[] : memref<i32>
            %11 = arith.subi %9, %10 : i32
            %c64_i32 = arith.constant 64 : i32
            %12 = arith.addi %11, %c64_i32 : i32
            %c1_i32 = arith.constant 1 : i32
            %13 = arith.subi %12, %c1_i32 : i32
            %14 = arith.divui %13, %c64_i32 : i32
            %15 = memref.load %alloca[] : memref<i32>
            %16 = arith.addi %15, %14 : i32
            memref.store %16, %alloca[] : memref<i32>
            %17 = arith.addi %4, %c1_i32 : i32
            memref.store %17, %alloca_2[] : memref<i32>
            scf.yield
          }
          %2 = memref.load %alloca[] : memref<i32>
          %3 = arith.cmpi ult, %arg6, %2 : i32
          scf.if %3 {
            %4 = memref.load %alloca_0[] : memref<i32>
            %5 = memref.load %alloca_1[] : memref<i32>
            %6 = arith.subi %4, %5 : i32
            %c64_i32 = arith.constant 64 : i32
            %7 = arith.addi %6, %c64_i32 : i32
            %c1_i32 = arith.constant 1 : i32
            %8 = arith.subi %7, %c1_i32 : i32
            %9 = arith.divui %8, %c64_i32 : i32
            %10 = arith.addi %9, %arg6 : i32
            %11 = arith.subi %10, %2 : i32
            %c11_i32 = arith.constant 11 : i32
            %12 = arith.minui %9, %c11_i32 : i32
            %13 = arith.divui %11, %12 : i32
            %14 = arith.muli %13, %12 : i32
            %15 = arith.remui %11, %12 : i32
            %16 = arith.subi %9, %14 : i32
            %17 = arith.minui %16, %12 : i32
            %18 = arith.remui %15, %17 : i32
            %19 = arith.addi %14, %18 : i32
            %20 = arith.muli %19, %c64_i32 : i32
            %21 = arith.divui %15, %17 : i32
            %22 = arith.andi %13, %c1_i32 : i32
            %23 = arith.cmpi eq, %22, %c0_i32 : i32
            %24 = arith.subi %c0_i32, %21 : i32
            %25 = arith.select %23, %21, %24 : i32
            %26 = arith.muli %25, %c64_i32 : i32
            %27 = arith.addi %20, %5 : i32
            %28 = heddle.first_row !heddle.acc<64x64xf32, wgmma, 1x2>
            %29 = arith.addi %27, %28 : i32
            %30 = arith.cmpi ult, %29, %4 : i32
            scf.if %30 {
              %31 = heddle.wait @ring
              %32 = heddle.view %31[0] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, row_major, swizzle = 128>
              %33 = heddle.view %31[1] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, col_major, swizzle = 128>
              %34 = heddle.mma %32, %33 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x2>
              %35 = heddle.mma_wait %34 pending(0) : !heddle.acc<64x64xf32, wgmma, 1x2>
              heddle.release %31 : !heddle.slot<@ring>
              heddle.store %35 at[%27, %26] above %4 : !heddle.acc<64x64xf32, wgmma, 1x2> outs(%arg5 : memref<40x64xbf16>) {
              ^bb0(%arg7: f32):
                %36 = arith.truncf %arg7 : f32 to bf16
                heddle.yield %36 : bf16
              }
            } else {
              scf.for %arg7 = %c0_i32 to %c1_i32 step %c1_i32  : i32 {
                %31 = heddle.wait @ring
                heddle.release %31 : !heddle.slot<@ring>
              }
            }
          }
        }
      }
    }
    return
  }
}

