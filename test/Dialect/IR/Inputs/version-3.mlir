module attributes {heddle.chip = "sm_90a"} {
  func.func @wrapped_split(%arg0: tensor<2x48x256xbf16>, %arg1: tensor<3x32x256xbf16>, %arg2: tensor<2x3x48x32xbf16>) -> tensor<2x3x48x32xbf16> {
    %0 = bufferization.to_buffer %arg0 read_only {read = 0 : i64} : tensor<2x48x256xbf16> to memref<2x48x256xbf16>
    %reinterpret_cast = memref.reinterpret_cast %0 to offset: [0], sizes: [2, 3, 48, 256], strides: [12288, 0, 256, 1] : memref<2x48x256xbf16> to memref<2x3x48x256xbf16, strided<[12288, 0, 256, 1]>>
    %1 = bufferization.to_buffer %arg1 read_only {read = 1 : i64} : tensor<3x32x256xbf16> to memref<3x32x256xbf16>
    %reinterpret_cast_0 = memref.reinterpret_cast %1 to offset: [0], sizes: [2, 3, 256, 32], strides: [0, 8192, 1, 256] : memref<3x32x256xbf16> to memref<2x3x256x32xbf16, strided<[0, 8192, 1, 256]>>
    %2 = bufferization.to_buffer %arg2 read_only {read = 2 : i64} : tensor<2x3x48x32xbf16> to memref<2x3x48x32xbf16>
    %memref = gpu.alloc  () : memref<2x3x48x32xbf16>
    %reinterpret_cast_1 = memref.reinterpret_cast %reinterpret_cast to offset: [0], sizes: [1, 3, 96, 256], strides: [12288, 0, 256, 1] : memref<2x3x48x256xbf16, strided<[12288, 0, 256, 1]>> to memref<1x3x96x256xbf16, strided<[12288, 0, 256, 1]>>
    %reinterpret_cast_2 = memref.reinterpret_cast %reinterpret_cast_1 to offset: [0], sizes: [1, 1, 96, 256], strides: [12288, 0, 256, 1] : memref<1x3x96x256xbf16, strided<[12288, 0, 256, 1]>> to memref<1x1x96x256xbf16, strided<[12288, 0, 256, 1]>>
    %reinterpret_cast_3 = memref.reinterpret_cast %reinterpret_cast_0 to offset: [0], sizes: [1, 3, 256, 32], strides: [0, 8192, 1, 256] : memref<2x3x256x32xbf16, strided<[0, 8192, 1, 256]>> to memref<1x3x256x32xbf16, strided<[0, 8192, 1, 256]>>
    %reinterpret_cast_4 = memref.reinterpret_cast %reinterpret_cast_3 to offset: [0], sizes: [1, 1, 256, 96], strides: [0, 8192, 1, 256] : memref<1x3x256x32xbf16, strided<[0, 8192, 1, 256]>> to memref<1x1x256x96xbf16, strided<[0, 8192, 1, 256]>>
    %c8 = arith.constant 8 : index
    %memref_5 = gpu.alloc  () : memref<8x17408xi8>
    heddle.launch "wrapped_split_kernel" clusters(%c8) persistent early_start(true) {
      heddle.channel @ring stages(13) [!heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128>]
      heddle.role @load warpgroups(1) captures(%reinterpret_cast_2, %reinterpret_cast_4 : memref<1x1x96x256xbf16, strided<[12288, 0, 256, 1]>>, memref<1x1x256x96xbf16, strided<[0, 8192, 1, 256]>>) {
      ^bb0(%arg3: memref<1x1x96x256xbf16, strided<[12288, 0, 256, 1]>>, %arg4: memref<1x1x256x96xbf16, strided<[0, 8192, 1, 256]>>):
        %4 = heddle.cluster_id
        %5 = heddle.num_clusters
        %c4_i32 = arith.constant 4 : i32
        %6 = arith.remui %c4_i32, %5 : i32
        %c2_i32 = arith.constant 2 : i32
        %7 = arith.subi %c4_i32, %6 : i32
        %c1_i32 = arith.constant 1 : i32
        %8 = arith.maxui %6, %c1_i32 : i32
        %9 = arith.divui %5, %8 : i32
        %10 = arith.minui %9, %c2_i32 : i32
        %11 = arith.muli %6, %10 : i32
        %12 = arith.addi %11, %7 : i32
        scf.for %arg5 = %4 to %12 step %5  : i32 {
          %13 = arith.minui %arg5, %7 : i32
          %14 = arith.subi %arg5, %13 : i32
          %15 = arith.divui %14, %10 : i32
          %16 = arith.addi %13, %15 : i32
          %17 = arith.remui %16, %c4_i32 : i32
          %18 = arith.divui %17, %c2_i32 : i32
          %19 = arith.remui %17, %c2_i32 : i32
          %c64_i32 = arith.constant 64 : i32
          %20 = arith.muli %18, %c64_i32 : i32
          %21 = arith.andi %18, %c1_i32 : i32
          %c0_i32 = arith.constant 0 : i32
          %22 = arith.cmpi eq, %21, %c0_i32 : i32
          %23 = arith.subi %c1_i32, %19 : i32
          %24 = arith.select %22, %19, %23 : i32
          %25 = arith.muli %24, %c64_i32 : i32
          %26 = arith.divui %16, %c4_i32 : i32
          %27 = arith.cmpi ult, %arg5, %7 : i32
          %28 = arith.select %27, %c1_i32, %10 : i32
          %29 = arith.remui %14, %10 : i32
          %30 = arith.addi %28, %c4_i32 : i32
          %31 = arith.subi %30, %c1_i32 : i32
          %32 = arith.divui %31, %28 : i32
          %33 = arith.muli %29, %32 : i32
          scf.for %arg6 = %c0_i32 to %32 step %c1_i32  : i32 {
            %34 = arith.addi %33, %arg6 : i32
            %35 = arith.muli %34, %c64_i32 : i32
            %36 = heddle.acquire @ring
            heddle.copy %arg3[%26, %c0_i32, %20, %35] into %36[0] clipped(true) : memref<1x1x96x256xbf16, strided<[12288, 0, 256, 1]>>, !heddle.slot<@ring>
            heddle.copy %arg4[%26, %c0_i32, %35, %25] into %36[1] clipped(true) : memref<1x1x256x96xbf16, strided<[0, 8192, 1, 256]>>, !heddle.slot<@ring>
            heddle.commit %36 : !heddle.slot<@ring>
          }
        }
      }
      heddle.role @compute warpgroups(1) captures(%memref_5, %2, %memref : memref<8x17408xi8>, memref<2x3x48x32xbf16>, memref<2x3x48x32xbf16>) {
      ^bb0(%arg3: memref<8x17408xi8>, %arg4: memref<2x3x48x32xbf16>, %arg5: memref<2x3x48x32xbf16>):
        %4 = heddle.cluster_id
        %5 = heddle.num_clusters
        %c4_i32 = arith.constant 4 : i32
        %6 = arith.remui %c4_i32, %5 : i32
        %c2_i32 = arith.constant 2 : i32
        %7 = arith.subi %c4_i32, %6 : i32
        %c1_i32 = arith.constant 1 : i32
        %8 = arith.maxui %6, %c1_i32 : i32
        %9 = arith.divui %5, %8 : i32
        %10 = arith.minui %9, %c2_i32 : i32
        %11 = arith.muli %6, %10 : i32
        %12 = arith.addi %11, %7 : i32
        scf.for %arg6 = %4 to %12 step %5  : i32 {
          %13 = arith.minui %arg6, %7 : i32
          %14 = arith.subi %arg6, %13 : i32
          %15 = arith.divui %14, %10 : i32
          %16 = arith.addi %13, %15 : i32
          %17 = arith.remui %16, %c4_i32 : i32
          %18 = arith.divui %17, %c2_i32 : i32
          %19 = arith.remui %17, %c2_i32 : i32
          %c64_i32 = arith.constant 64 : i32
          %20 = arith.muli %18, %c64_i32 : i32
          %21 = arith.andi %18, %c1_i32 : i32
          %c0_i32 = arith.constant 0 : i32
          %22 = arith.cmpi eq, %21, %c0_i32 : i32
          %23 = arith.subi %c1_i32, %19 : i32
          %24 = arith.select %22, %19, %23 : i32
          %25 = arith.muli %24, %c64_i32 : i32
          %26 = arith.divui %16, %c4_i32 : i32
          %27 = arith.cmpi ult, %arg6, %7 : i32
          %28 = arith.select %27, %c1_i32, %10 : i32
          %29 = arith.remui %14, %10 : i32
          %30 = arith.addi %28, %c4_i32 : i32
          %31 = arith.subi %30, %c1_i32 : i32
          %32 = arith.divui %31, %28 : i32
          %33 = arith.cmpi ugt, %28, %c1_i32 : i32
          scf.if %33 {
            heddle.join %arg3 as %29 of %28 pieces(2) : memref<8x17408xi8>
          }
          %34 = heddle.wait @ring
          %35 = heddle.view %34[0] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, row_major, swizzle = 128>
          %36 = heddle.view %34[1] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, col_major, swizzle = 128>
          %37 = heddle.mma %35, %36 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x1>
          %38:2 = scf.for %arg7 = %c1_i32 to %32 step %c1_i32 iter_args(%arg8 = %37, %arg9 = %34) -> (!heddle.acc<64x64xf32, wgmma, 1x1>, !heddle.slot<@ring>)  : i32 {
            %41 = heddle.wait @ring
            %42 = heddle.view %41[0] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, row_major, swizzle = 128>
            %43 = heddle.view %41[1] : !heddle.slot<@ring> -> !heddle.tile<64x64xbf16, col_major, swizzle = 128>
            %44 = heddle.mma %42, %43 plus %arg8 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x1>
            %45 = heddle.mma_wait %44 pending(1) : !heddle.acc<64x64xf32, wgmma, 1x1>
            heddle.release %arg9 : !heddle.slot<@ring>
            scf.yield %45, %41 : !heddle.acc<64x64xf32, wgmma, 1x1>, !heddle.slot<@ring>
          }
          %39 = heddle.mma_wait %38#0 pending(0) : !heddle.acc<64x64xf32, wgmma, 1x1>
          heddle.release %38#1 : !heddle.slot<@ring>
          %40 = arith.cmpi eq, %28, %c1_i32 : i32
          scf.if %40 {
            heddle.store %39 at[%26, %c0_i32, %20, %25] : !heddle.acc<64x64xf32, wgmma, 1x1> ins(%arg4 : memref<2x3x48x32xbf16>) outs(%arg5 : memref<2x3x48x32xbf16>) wrap_rows(0) wrap_columns(1) {
            ^bb0(%arg7: f32, %arg8: bf16):
              %41 = arith.extf %arg8 : bf16 to f32
              %42 = arith.addf %arg7, %41 : f32
              %43 = arith.truncf %42 : f32 to bf16
              heddle.yield %43 : bf16
            }
          } else {
            %41 = heddle.contribute %39 as %29 of %28 pieces(2) through %arg3 : !heddle.acc<64x64xf32, wgmma, 1x1> through memref<8x17408xi8>
            %42 = scf.while (%arg7 = %41) : (i32) -> i32 {
              %43 = arith.cmpi ugt, %arg7, %c0_i32 : i32
              scf.condition(%43) %arg7 : i32
            } do {
            ^bb0(%arg7: i32):
              %43 = arith.subi %arg7, %c1_i32 : i32
              %44 = arith.andi %arg7, %43 : i32
              %45 = math.cttz %arg7 : i32
              %c32_i32 = arith.constant 32 : i32
              %46 = arith.muli %45, %c32_i32 : i32
              %47 = heddle.gather %arg3 as %29 of %28 limit(2) from %46 : memref<8x17408xi8> -> !heddle.acc<64x32xf32, wgmma, 1x1>
              %48 = arith.addi %25, %46 : i32
              heddle.store %47 at[%26, %c0_i32, %20, %48] : !heddle.acc<64x32xf32, wgmma, 1x1> ins(%arg4 : memref<2x3x48x32xbf16>) outs(%arg5 : memref<2x3x48x32xbf16>) wrap_rows(0) wrap_columns(1) {
              ^bb0(%arg8: f32, %arg9: bf16):
                %49 = arith.extf %arg9 : bf16 to f32
                %50 = arith.addf %arg8, %49 : f32
                %51 = arith.truncf %50 : f32 to bf16
                heddle.yield %51 : bf16
              }
              scf.yield %44 : i32
            }
          }
        }
      }
    }
    gpu.dealloc  %memref_5 : memref<8x17408xi8>
    %3 = bufferization.to_tensor %memref restrict : memref<2x3x48x32xbf16> to tensor<2x3x48x32xbf16>
    return %3 : tensor<2x3x48x32xbf16>
  }
  func.func @lowered(%arg0: tensor<1x40x64xbf16>, %arg1: tensor<1x64x64xbf16>, %arg2: tensor<1x1x40x64xbf16>) -> tensor<1x1x40x64xbf16> {
    %0 = bufferization.to_buffer %arg0 read_only {read = 0 : i64} : tensor<1x40x64xbf16> to memref<1x40x64xbf16>
    %reinterpret_cast = memref.reinterpret_cast %0 to offset: [0], sizes: [40, 64], strides: [64, 1] : memref<1x40x64xbf16> to memref<40x64xbf16, strided<[64, 1]>>
    %1 = bufferization.to_buffer %arg1 read_only {read = 1 : i64} : tensor<1x64x64xbf16> to memref<1x64x64xbf16>
    %reinterpret_cast_0 = memref.reinterpret_cast %1 to offset: [0], sizes: [64, 64], strides: [1, 64] : memref<1x64x64xbf16> to memref<64x64xbf16, strided<[1, 64]>>
    %2 = bufferization.to_buffer %arg2 read_only {read = 2 : i64} : tensor<1x1x40x64xbf16> to memref<1x1x40x64xbf16>
    %reinterpret_cast_1 = memref.reinterpret_cast %2 to offset: [0], sizes: [40, 64], strides: [64, 1] : memref<1x1x40x64xbf16> to memref<40x64xbf16, strided<[64, 1]>>
    %memref = gpu.alloc  () : memref<1x1x40x64xbf16>
    %reinterpret_cast_2 = memref.reinterpret_cast %memref to offset: [0], sizes: [40, 64], strides: [64, 1] : memref<1x1x40x64xbf16> to memref<40x64xbf16, strided<[64, 1]>>
    %c1 = arith.constant 1 : index
    heddle.launch "lowered_kernel" clusters(%c1) persistent shared_bytes(230400) early_start(true) {
      heddle.barriers @ring_full count(12) arrivals(1) offset(0)
      heddle.barriers @ring_empty count(12) arrivals(8) offset(96)
      heddle.role @load warpgroups(1) registers(40) captures(%reinterpret_cast, %reinterpret_cast_0 : memref<40x64xbf16, strided<[64, 1]>>, memref<64x64xbf16, strided<[1, 64]>>) threads(one) {
      ^bb0(%arg3: memref<40x64xbf16, strided<[64, 1]>>, %arg4: memref<64x64xbf16, strided<[1, 64]>>):
        %alloca = memref.alloca() : memref<i32>
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %alloca[] : memref<i32>
        %alloca_3 = memref.alloca() : memref<i32>
        %c1_i32 = arith.constant 1 : i32
        memref.store %c1_i32, %alloca_3[] : memref<i32>
        %4 = heddle.cluster_id
        %5 = heddle.num_clusters
        scf.for %arg5 = %4 to %c1_i32 step %5  : i32 {
          %c64_i32 = arith.constant 64 : i32
          %6 = arith.muli %arg5, %c64_i32 : i32
          %7 = arith.andi %arg5, %c1_i32 : i32
          %8 = arith.cmpi eq, %7, %c0_i32 : i32
          %9 = arith.select %8, %c0_i32, %c0_i32 : i32
          %10 = arith.muli %9, %c64_i32 : i32
          scf.for %arg6 = %c0_i32 to %c1_i32 step %c1_i32  : i32 {
            %11 = arith.muli %arg6, %c64_i32 : i32
            %12 = memref.load %alloca[] : memref<i32>
            %13 = memref.load %alloca_3[] : memref<i32>
            heddle.barrier_wait @ring_empty[%12] parity(%13)
            %14 = arith.addi %12, %c1_i32 : i32
            %c12_i32 = arith.constant 12 : i32
            %15 = arith.cmpi eq, %14, %c12_i32 : i32
            %16 = arith.select %15, %c0_i32, %14 : i32
            memref.store %16, %alloca[] : memref<i32>
            %17 = arith.xori %13, %c1_i32 : i32
            %18 = arith.select %15, %17, %13 : i32
            memref.store %18, %alloca_3[] : memref<i32>
            %c16384_i32 = arith.constant 16384 : i32
            %19 = arith.muli %12, %c16384_i32 : i32
            %c1024_i32 = arith.constant 1024 : i32
            %20 = arith.addi %19, %c1024_i32 : i32
            %21 = heddle.tile_at %20 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>
            heddle.bulk_load %arg3[%6, %11] into %21 signal @ring_full[%12] clipped(true) : memref<40x64xbf16, strided<[64, 1]>>, !heddle.tile<64x64xbf16, row_major, swizzle = 128>
            %c9216_i32 = arith.constant 9216 : i32
            %22 = arith.addi %19, %c9216_i32 : i32
            %23 = heddle.tile_at %22 : !heddle.tile<64x64xbf16, col_major, swizzle = 128>
            heddle.bulk_load %arg4[%11, %10] into %23 signal @ring_full[%12] : memref<64x64xbf16, strided<[1, 64]>>, !heddle.tile<64x64xbf16, col_major, swizzle = 128>
            heddle.barrier_arrive @ring_full[%12]
          }
        }
      }
      heddle.role @compute warpgroups(2) registers(232) staging(#heddle.staging<offset = 197632, buffers = 2>) captures(%reinterpret_cast_1, %reinterpret_cast_2 : memref<40x64xbf16, strided<[64, 1]>>, memref<40x64xbf16, strided<[64, 1]>>) threads(all) {
      ^bb0(%arg3: memref<40x64xbf16, strided<[64, 1]>>, %arg4: memref<40x64xbf16, strided<[64, 1]>>):
        %alloca = memref.alloca() : memref<i32>
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %alloca[] : memref<i32>
        %alloca_3 = memref.alloca() : memref<i32>
        memref.store %c0_i32, %alloca_3[] : memref<i32>
        %4 = heddle.cluster_id
        %5 = heddle.num_clusters
        %c1_i32 = arith.constant 1 : i32
        scf.for %arg5 = %4 to %c1_i32 step %5  : i32 {
          %c64_i32 = arith.constant 64 : i32
          %6 = arith.muli %arg5, %c64_i32 : i32
          %7 = arith.andi %arg5, %c1_i32 : i32
          %8 = arith.cmpi eq, %7, %c0_i32 : i32
          %9 = arith.select %8, %c0_i32, %c0_i32 : i32
          %10 = arith.muli %9, %c64_i32 : i32
          %11 = memref.load %alloca[] : memref<i32>
          %12 = memref.load %alloca_3[] : memref<i32>
          heddle.barrier_wait @ring_full[%11] parity(%12)
          %13 = arith.addi %11, %c1_i32 : i32
          %c12_i32 = arith.constant 12 : i32
          %14 = arith.cmpi eq, %13, %c12_i32 : i32
          %15 = arith.select %14, %c0_i32, %13 : i32
          memref.store %15, %alloca[] : memref<i32>
          %16 = arith.xori %12, %c1_i32 : i32
          %17 = arith.select %14, %16, %12 : i32
          memref.store %17, %alloca_3[] : memref<i32>
          %c16384_i32 = arith.constant 16384 : i32
          %18 = arith.muli %11, %c16384_i32 : i32
          %c1024_i32 = arith.constant 1024 : i32
          %19 = arith.addi %18, %c1024_i32 : i32
          %20 = heddle.tile_at %19 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>
          %c9216_i32 = arith.constant 9216 : i32
          %21 = arith.addi %18, %c9216_i32 : i32
          %22 = heddle.tile_at %21 : !heddle.tile<64x64xbf16, col_major, swizzle = 128>
          %23 = heddle.mma %20, %22 : !heddle.tile<64x64xbf16, row_major, swizzle = 128>, !heddle.tile<64x64xbf16, col_major, swizzle = 128> -> !heddle.acc<64x64xf32, wgmma, 1x2>
          %24 = heddle.mma_wait %23 pending(0) : !heddle.acc<64x64xf32, wgmma, 1x2>
          heddle.barrier_arrive @ring_empty[%11]
          heddle.store %24 at[%6, %10] : !heddle.acc<64x64xf32, wgmma, 1x2> ins(%arg3 : memref<40x64xbf16, strided<[64, 1]>>) outs(%arg4 : memref<40x64xbf16, strided<[64, 1]>>) {
          ^bb0(%arg6: f32, %arg7: bf16):
            %25 = arith.extf %arg7 : bf16 to f32
            %26 = arith.addf %arg6, %25 : f32
            %27 = arith.truncf %26 : f32 to bf16
            heddle.yield %27 : bf16
          }
        }
      }
    }
    %3 = bufferization.to_tensor %memref restrict : memref<1x1x40x64xbf16> to tensor<1x1x40x64xbf16>
    return %3 : tensor<1x1x40x64xbf16>
  }
  func.func @numbered(%arg0: tensor<1x40x64xbf16>, %arg1: tensor<1x64x64xbf16>, %arg2: tensor<1x1x40x64xbf16>) -> tensor<1x1x40x64xbf16> {
    %0 = bufferization.to_buffer %arg0 read_only {read = 0 : i64} : tensor<1x40x64xbf16> to memref<1x40x64xbf16>
    %reinterpret_cast = memref.reinterpret_cast %0 to offset: [0], sizes: [40, 64], strides: [64, 1] : memref<1x40x64xbf16> to memref<40x64xbf16, strided<[64, 1]>>
    %1 = bufferization.to_buffer %arg1 read_only {read = 1 : i64} : tensor<1x64x64xbf16> to memref<1x64x64xbf16>
    %reinterpret_cast_0 = memref.reinterpret_cast %1 to offset: [0], sizes: [64, 64], strides: [1, 64] : memref<1x64x64xbf16> to memref<64x64xbf16, strided<[1, 64]>>
    %2 = bufferization.to_buffer %arg2 read_only {read = 2 : i64} : tensor<1x1x40x64xbf16> to memref<1x1x40x64xbf16>
    %reinterpret_cast_1 = memref.reinterpret_cast %2 to offset: [0], sizes: [40, 64], strides: [64, 1] : memref<1x1x40x64xbf16> to memref<40x64xbf16, strided<[64, 1]>>
    %memref = gpu.alloc  () : memref<1x1x40x64xbf16>
    %reinterpret_cast_2 = memref.reinterpret_cast %memref to offset: [0], sizes: [40, 64], strides: [64, 1] : memref<1x1x40x64xbf16> to memref<40x64xbf16, strided<[64, 1]>>
    heddle.gemm %reinterpret_cast, %reinterpret_cast_0 : memref<40x64xbf16, strided<[64, 1]>>, memref<64x64xbf16, strided<[1, 64]>> ins(%reinterpret_cast_1 : memref<40x64xbf16, strided<[64, 1]>>) outs(%reinterpret_cast_2 : memref<40x64xbf16, strided<[64, 1]>>) attributes {heddle.id = 0 : i64} {
    ^bb0(%arg3: f32, %arg4: bf16):
      %4 = arith.extf %arg4 : bf16 to f32
      %5 = arith.addf %arg3, %4 : f32
      %6 = arith.truncf %5 : f32 to bf16
      heddle.yield %6 : bf16
    }
    %3 = bufferization.to_tensor %memref restrict : memref<1x1x40x64xbf16> to tensor<1x1x40x64xbf16>
    return %3 : tensor<1x1x40x64xbf16>
  }
}

