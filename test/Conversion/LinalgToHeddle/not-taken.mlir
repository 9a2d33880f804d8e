// RUN: heddle-opt %s --split-input-file --heddle-match-gemm --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=heddle.gemm

// CHECK-COUNT-3: linalg.matmul
func.func @types(%f: memref<8x8xf64>, %h: memref<8x8xf16>, %b: memref<8x8xbf16>,
                 %c: memref<8x8xf32>, %d: memref<8x8xf16>) {
  // expected-remark @+1 {{'linalg.matmul' is not taken: the factors are f64 and f64, not both f16, both bf16 or both f32}}
  linalg.matmul ins(%f, %f : memref<8x8xf64>, memref<8x8xf64>) outs(%c : memref<8x8xf32>)
  // expected-remark @+1 {{the factors are f16 and bf16}}
  linalg.matmul ins(%h, %b : memref<8x8xf16>, memref<8x8xbf16>) outs(%c : memref<8x8xf32>)
  // expected-remark @+1 {{it accumulates in f16, not in f32}}
  linalg.matmul ins(%h, %h : memref<8x8xf16>, memref<8x8xf16>) outs(%d : memref<8x8xf16>)
  return
}

// -----

!b = memref<8x8xf16>
!c = memref<8x8xf32>
!dynamic = memref<?x8xf16>
!unaligned = memref<8x8xf16, strided<[12, 1]>>
!shifted = memref<8x8xf16, strided<[8, 1], offset: 4>>
!unknown = memref<8x8xf16, strided<[?, 1]>>
!gaps = memref<8x8xf16, strided<[16, 2]>>
!shared = memref<8x8xf16, 3>
!folded = memref<8x8xf32, strided<[4, 1]>>
// CHECK-COUNT-8: linalg.matmul
func.func @layouts(%dynamic: !dynamic, %unaligned: !unaligned, %shifted: !shifted,
                   %unknown: !unknown, %gaps: !gaps, %shared: !shared, %folded: !folded,
                   %row: memref<8xf16>, %b: !b, %c: !c) {
  // expected-remark @+1 {{A (memref<?x8xf16>) has a dynamic shape}}
  linalg.matmul ins(%dynamic, %b : !dynamic, !b) outs(%c : !c)
  // expected-remark-re @+1 {{B ({{.*}}) has rows 24 bytes apart, which is not a multiple of 16}}
  linalg.matmul ins(%b, %unaligned : !b, !unaligned) outs(%c : !c)
  // expected-remark @+1 {{starts 4 elements into its buffer, which is not a multiple of 16 bytes}}
  linalg.matmul ins(%shifted, %b : !shifted, !b) outs(%c : !c)
  // expected-remark @+1 {{has a dynamic stride or offset}}
  linalg.matmul ins(%unknown, %b : !unknown, !b) outs(%c : !c)
  // expected-remark @+1 {{is not row-major: dimension 1 has stride 2}}
  linalg.matmul ins(%gaps, %b : !gaps, !b) outs(%c : !c)
  // expected-remark @+1 {{is not in global memory}}
  linalg.matmul ins(%shared, %b : !shared, !b) outs(%c : !c)
  // expected-remark @+1 {{has elements that may overlap}}
  linalg.matmul ins(%b, %b : !b, !b) outs(%folded : !folded)
  // expected-remark @+1 {{its indexing maps broadcast an operand}}
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (k, n)>,
      affine_map<(m, n, k) -> (m, n)>] ins(%row, %b : memref<8xf16>, !b) outs(%c : !c)
  return
}

// -----

// CHECK: linalg.batch_matmul
func.func @batched(%a: memref<2x8x8xf16>, %c: memref<2x8x8xf32>) {
  // expected-remark @+1 {{'linalg.batch_matmul' is not taken: only 'linalg.matmul' is}}
  linalg.batch_matmul ins(%a, %a : memref<2x8x8xf16>, memref<2x8x8xf16>) outs(%c : memref<2x8x8xf32>)
  return
}

// -----

// CHECK: linalg.matmul
gpu.module @kernels {
  gpu.func @kernel(%a: memref<8x8xf16>, %c: memref<8x8xf32>) kernel {
    // expected-remark @+1 {{it is inside a kernel or a nested module}}
    linalg.matmul ins(%a, %a : memref<8x8xf16>, memref<8x8xf16>) outs(%c : memref<8x8xf32>)
    gpu.return
  }
}

// -----

func.func @views(%bytes: memref<1024xi8>, %shift: index, %out: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c112 = arith.constant 112 : index
  %a = memref.view %bytes[%c0][] : memref<1024xi8> to memref<8x8xf16>
  %c = memref.view %bytes[%c112][] : memref<1024xi8> to memref<8x8xf32>
  // expected-error @+1 {{the output overlaps a factor}}
  linalg.matmul ins(%a, %a : memref<8x8xf16>, memref<8x8xf16>) outs(%c : memref<8x8xf32>)
  %moved = memref.view %bytes[%shift][] : memref<1024xi8> to memref<8x8xf16>
  // expected-remark @+1 {{A is a view that may not start on a multiple of 16 bytes}}
  linalg.matmul ins(%moved, %a : memref<8x8xf16>, memref<8x8xf16>) outs(%out : memref<8x8xf32>)
  return
}
