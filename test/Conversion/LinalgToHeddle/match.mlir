// RUN: heddle-opt %s --split-input-file --heddle-match-gemm --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @fill_and_truncation
// CHECK-NEXT:    %[[A:.*]] = bufferization.to_buffer %arg0 read_only
// CHECK-NEXT:    %[[AT:.*]] = memref.transpose %[[A]]
// CHECK-NEXT:    %[[B:.*]] = bufferization.to_buffer %arg1 read_only
// CHECK-NEXT:    %[[D:.*]] = gpu.alloc () : memref<8x24xf16>
// CHECK-NEXT:    heddle.gemm %[[AT]], %[[B]] : memref<8x16xf16, strided<[1, 8]>>, memref<16x24xf16>
// CHECK-SAME:      outs(%[[D]] : memref<8x24xf16>) schedule(#heddle.schedule<stages = 2>)
// CHECK-NEXT:    ^bb0(%[[SUM:.*]]: f32):
// CHECK-NEXT:      arith.truncf %[[SUM]]
// CHECK-NEXT:      math.exp
// CHECK:         %[[R:.*]] = bufferization.to_tensor %[[D]] restrict
// CHECK-NEXT:    return %[[R]]
#same = affine_map<(i, j) -> (i, j)>
func.func @fill_and_truncation(%a: tensor<16x8xf16>, %b: tensor<16x24xf16>) -> tensor<8x24xf16> {
  %zero = arith.constant 0.0 : f32
  %wide = tensor.empty() : tensor<8x24xf32>
  %c = linalg.fill ins(%zero : f32) outs(%wide : tensor<8x24xf32>) -> tensor<8x24xf32>
  %sums = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>,
      affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      {heddle.schedule = #heddle.schedule<stages = 2>}
      ins(%a, %b : tensor<16x8xf16>, tensor<16x24xf16>) outs(%c : tensor<8x24xf32>) -> tensor<8x24xf32>
  %narrow = tensor.empty() : tensor<8x24xf16>
  %d = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%sums : tensor<8x24xf32>) outs(%narrow : tensor<8x24xf16>) {
  ^bb0(%x: f32, %unused: f16):
    %y = arith.truncf %x : f32 to f16
    linalg.yield %y : f16
  } -> tensor<8x24xf16>
  %other = math.exp %d : tensor<8x24xf16>
  return %other : tensor<8x24xf16>
}

// -----

// A transposed result swaps the factors.
// CHECK-LABEL: func @transposed_result
// CHECK-NEXT:    %[[B:.*]] = memref.transpose %arg1
// CHECK-NEXT:    %[[A:.*]] = memref.transpose %arg0
// CHECK-NEXT:    heddle.gemm %[[B]], %[[A]] {{.*}} ins(%arg2 : {{.*}}) outs(%arg2 :
// CHECK:           arith.addf
func.func @transposed_result(%a: memref<8x16xbf16>, %b: memref<16x24xbf16>, %c: memref<24x8xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (n, m)>]
      ins(%a, %b : memref<8x16xbf16>, memref<16x24xbf16>) outs(%c : memref<24x8xf32>)
  return
}

// -----

!x = memref<8x8xf16>
!sums = memref<8x8xf32>

// CHECK-LABEL: func @temporary_goes_away
// CHECK-NEXT:    heddle.gemm %arg0, %arg0 : {{.*}}f16> outs(%arg1 : memref<8x8xf16>)
// CHECK-NOT:     memref.dealloc
func.func @temporary_goes_away(%a: !x, %d: !x) {
  %zero = arith.constant 0.0 : f32
  %c = memref.alloc() : !sums
  linalg.fill ins(%zero : f32) outs(%c : !sums)
  linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums)
  linalg.copy ins(%c : !sums) outs(%d : !x)
  memref.dealloc %c : !sums
  return
}

// The fill is read before the product, so it has to stay.
// CHECK-LABEL: func @fill_is_read
// CHECK:         linalg.fill
// CHECK:         heddle.gemm {{.*}} ins(%arg1 :
func.func @fill_is_read(%a: !x, %c: !sums, %other: !sums) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : !sums)
  memref.copy %c, %other : !sums to !sums
  linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums)
  return
}

// Fusing would overwrite the factor while it is being read.
// CHECK-LABEL: func @truncation_into_a_factor
// CHECK:         heddle.gemm {{.*}} outs(%arg1 : memref<8x8xf32>)
// CHECK:         linalg.copy
func.func @truncation_into_a_factor(%a: !x, %c: !sums) {
  linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums)
  linalg.copy ins(%c : !sums) outs(%a : !x)
  return
}

// CHECK-LABEL: func @factor_changes_before_truncation
// CHECK-NEXT:    heddle.gemm {{.*}} outs(%arg1 : memref<8x8xf32>)
// CHECK:         memref.copy
// CHECK-NEXT:    linalg.copy
func.func @factor_changes_before_truncation(%a: !x, %c: !sums, %d: !x) {
  linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums)
  memref.copy %d, %a : !x to !x
  linalg.copy ins(%c : !sums) outs(%d : !x)
  return
}

// -----

!x = tensor<8x8xf16>
!sums = tensor<8x8xf32>

// CHECK-LABEL: func @other_rounding
// CHECK:         heddle.gemm {{.*}} outs(%{{.*}} : memref<8x8xf16>)
// CHECK:           arith.truncf %{{.*}} toward_zero : f32
func.func @other_rounding(%a: !x, %c: !sums) -> !x {
  %sums = linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums) -> !sums
  %d = arith.truncf %sums toward_zero : !sums to !x
  return %d : !x
}

// CHECK-LABEL: func @intermediate_is_freed
// CHECK:         %[[FIRST:.*]] = gpu.alloc
// CHECK:         heddle.gemm {{.*}} outs(%[[FIRST]] :
// CHECK:         heddle.gemm {{.*}} ins(%[[FIRST]] :
// CHECK:         gpu.dealloc %[[FIRST]]
// CHECK-NOT:     gpu.dealloc
func.func @intermediate_is_freed(%a: !x, %c: !sums) -> !sums {
  %first = linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums) -> !sums
  %second = linalg.matmul ins(%a, %a : !x, !x) outs(%first : !sums) -> !sums
  return %second : !sums
}

// CHECK-LABEL: func @splat
// CHECK:         heddle.gemm
// CHECK:           %[[ONE:.*]] = arith.constant 1.0{{.*}} : f32
// CHECK:           arith.addf %{{.*}}, %[[ONE]]
func.func @splat(%a: !x) -> !sums {
  %ones = arith.constant dense<1.0> : !sums
  %sums = linalg.matmul ins(%a, %a : !x, !x) outs(%ones : !sums) -> !sums
  return %sums : !sums
}

// Once the truncation is fused, nothing uses the branch and its matmul.
// CHECK-LABEL: func @dead_branch
// CHECK-COUNT-2: heddle.gemm
func.func @dead_branch(%a: !x, %c: !sums, %flag: i1) -> !x {
  %sums = linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums) -> !sums
  %shape = scf.if %flag -> !x {
    %other = linalg.matmul ins(%a, %a : !x, !x) outs(%c : !sums) -> !sums
    %narrow = arith.truncf %other : !sums to !x
    scf.yield %narrow : !x
  } else {
    scf.yield %a : !x
  }
  %d = linalg.copy ins(%sums : !sums) outs(%shape : !x) -> !x
  return %d : !x
}

// -----

!c = memref<8x8xf32>
!unknown = memref<8x8xf16, strided<[?, 1]>>

// CHECK-LABEL: func @unaligned_rows
// CHECK:         heddle.pack ins(%arg0 : {{.*}}) outs(%{{.*}} : memref<8x12xf16, strided<[16, 1]>>)
// CHECK-NOT:     heddle.pack
// CHECK:         heddle.gemm %{{.*}}, %arg1
// CHECK:         gpu.dealloc
func.func @unaligned_rows(%a: memref<8x12xf16>, %b: memref<12x8xf16>, %c: !c) {
  linalg.matmul ins(%a, %b : memref<8x12xf16>, memref<12x8xf16>) outs(%c : !c)
  return
}

// CHECK-LABEL: func @rows_that_may_be_aligned
// CHECK:         scf.if
// CHECK-NEXT:      heddle.pack
// CHECK:         %[[A:.*]] = arith.select {{.*}} : memref
// CHECK:         heddle.gemm %[[A]], %arg1
func.func @rows_that_may_be_aligned(%a: !unknown, %b: memref<8x8xf16>, %c: !c) {
  linalg.matmul ins(%a, %b : !unknown, memref<8x8xf16>) outs(%c : !c)
  return
}

// A weight that the batch shares makes the batch a part of M.
// CHECK-LABEL: func @shared_weight
// CHECK-NOT:     linalg.broadcast
// CHECK:         heddle.gemm {{.*}} : memref<32x16xf16, {{.*}}>, memref<16x24xf16>
func.func @shared_weight(%a: tensor<4x8x16xf16>, %w: tensor<16x24xf16>,
                         %c: tensor<4x8x24xf32>) -> tensor<4x8x24xf32> {
  %empty = tensor.empty() : tensor<4x16x24xf16>
  %b = linalg.broadcast ins(%w : tensor<16x24xf16>) outs(%empty : tensor<4x16x24xf16>) dimensions = [0]
  %d = linalg.batch_matmul ins(%a, %b : tensor<4x8x16xf16>, tensor<4x16x24xf16>)
      outs(%c : tensor<4x8x24xf32>) -> tensor<4x8x24xf32>
  return %d : tensor<4x8x24xf32>
}
