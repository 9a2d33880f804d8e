// The rules of computing on accumulators.
// RUN: heddle-opt %s --split-input-file --verify-diagnostics

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
!rows = !heddle.acc<128x1xf32, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %s = heddle.zero : !sums
      // expected-error @below {{cannot repeat}}
      %r = heddle.map %s : !sums -> !rows {
      ^bb0(%x: f32):
        heddle.yield %x : f32
      }
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
!rows = !heddle.acc<128x1xf32, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %s = heddle.zero : !sums
      // expected-error @below {{expected results of one shape}}
      %r:2 = heddle.map %s : !sums -> !sums, !rows {
      ^bb0(%x: f32):
        heddle.yield %x, %x : f32, f32
      }
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!half = !heddle.acc<128x64xf16, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      // expected-error @below {{expected a tile of 128x64}}
      %r = heddle.map ins(%tile : !tile) -> !half {
      ^bb0(%x: f16):
        heddle.yield %x : f16
      }
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      // expected-error @below {{has 0 indices, and input 0 has rank 2}}
      %r = heddle.map ins(%wide : memref<128x64xf64>) -> !sums {
      ^bb0(%x: f64):
        %y = arith.truncf %x : f64 to f32
        heddle.yield %y : f32
      }
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
!half = !heddle.acc<128x64xf16, wgmma, 2x1>
!rows = !heddle.acc<128x1xf32, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %h = heddle.zero : !half
      %s = heddle.mma_rs %h, %tile : !half, !tile -> !sums
      // expected-error @below {{reads an accumulator that is still in flight}}
      %r = heddle.reduce_lines addf %s : !sums -> !rows
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %s = heddle.zero : !sums
      // expected-error @below {{expected a result with the rows, or the columns}}
      %r = heddle.reduce_lines addf %s : !sums -> !sums
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
!rows = !heddle.acc<128x1xf32, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %s = heddle.zero : !sums
      // expected-error @below {{cannot combine 'f32' by addi}}
      %r = heddle.reduce_lines addi %s : !sums -> !rows
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %s = heddle.zero : !sums
      // expected-error @below {{expected a lhs of f16 or bf16, found 'f32'}}
      %r = heddle.mma_rs %s, %tile : !sums, !tile -> !sums
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!beside = !heddle.acc<64x64xf16, wgmma, 1x2>
!beside_sums = !heddle.acc<64x64xf32, wgmma, 1x2>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %h = heddle.zero : !beside
      // expected-error @below {{expected a lhs on the result's grid, which has one column}}
      %r = heddle.mma_rs %h, %tile : !beside, !tile -> !beside_sums
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %free = heddle.acquire @ring
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %s = heddle.zero : !sums
      %c0 = arith.constant 0 : i32
      // expected-error @below {{can add only to arrays of f32, f16, bf16 or i32}}
      heddle.store %s at[%c0, %c0] : !sums outs(%wide : memref<128x64xf64>) adds(true) {
      ^bb0(%x: f32):
        %y = arith.extf %x : f32 to f64
        heddle.yield %y : f64
      }
    }
  }
  return
}

// -----

!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
func.func @f(%n: index, %array: memref<128x64xf64>) {
  heddle.launch "k" clusters(%n) {
    heddle.channel @ring stages(2) [!tile]
    heddle.role @load warpgroups(1) {
      %free = heddle.acquire @ring
    }
    heddle.role @all warpgroups(2) captures(%array : memref<128x64xf64>) {
    ^bb0(%wide: memref<128x64xf64>):
      %full = heddle.wait @ring
      %tile = heddle.view %full[0] : !heddle.slot<@ring> -> !tile
      %c0 = arith.constant 0 : i32
      // expected-error @below {{expected 'after' in a role with teams, and in no other}}
      heddle.take_turn @ring after %c0
    }
  }
  return
}

// -----

!sums = !heddle.acc<128x64xf32, wgmma, 1x2>
!run = !heddle.acc<128x32xf32, wgmma, 1x2>
func.func @f(%n: index) {
  heddle.launch "k" clusters(%n) {
    heddle.role @all warpgroups(2) {
      %s = heddle.zero : !sums
      // expected-error @below {{expected a matrix with one consumer along N}}
      %r:2 = heddle.cut %s : !sums -> !run, !run
    }
  }
  return
}

// -----

!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
!run = !heddle.acc<128x32xf16, wgmma, 2x1>
func.func @f(%n: index) {
  heddle.launch "k" clusters(%n) {
    heddle.role @all warpgroups(2) {
      %s = heddle.zero : !sums
      // expected-error @below {{in their columns alone}}
      %r:2 = heddle.cut %s : !sums -> !run, !run
    }
  }
  return
}

// -----

!sums = !heddle.acc<128x64xf32, wgmma, 2x1>
!run = !heddle.acc<128x16xf32, wgmma, 2x1>
func.func @f(%n: index) {
  heddle.launch "k" clusters(%n) {
    heddle.role @all warpgroups(2) {
      %s = heddle.zero : !sums
      // expected-error @below {{expected 64 columns in all, found 32}}
      %r:2 = heddle.cut %s : !sums -> !run, !run
    }
  }
  return
}
