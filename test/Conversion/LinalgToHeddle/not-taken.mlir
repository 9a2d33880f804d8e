// RUN: heddle-opt %s --split-input-file --heddle-match-gemm --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=heddle.gemm

// CHECK-COUNT-2: linalg.matmul
func.func @types(%f: memref<8x8xf64>, %g: memref<8x8xf64>, %i: memref<8x8xi16>, %j: memref<8x8xi32>) {
  // expected-remark @+1 {{'linalg.matmul' is not taken: it sums in f64}}
  linalg.matmul ins(%f, %f : memref<8x8xf64>, memref<8x8xf64>) outs(%g : memref<8x8xf64>)
  // expected-remark @+1 {{tensor cores multiply integers of at most 8 bits}}
  linalg.matmul ins(%i, %i : memref<8x8xi16>, memref<8x8xi16>) outs(%j : memref<8x8xi32>)
  return
}

// -----

!b = memref<8x8xf16>
!c = memref<8x8xf32>
!shared = memref<8x8xf16, 3>
!folded = memref<8x8xf32, strided<[4, 1]>>
// CHECK-COUNT-2: linalg.matmul
func.func @layouts(%shared: !shared, %folded: !folded, %b: !b, %c: !c) {
  // expected-remark @+1 {{is not in global memory}}
  linalg.matmul ins(%shared, %b : !shared, !b) outs(%c : !c)
  // expected-remark @+1 {{has elements that may overlap}}
  linalg.matmul ins(%b, %b : !b, !b) outs(%folded : !folded)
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

func.func @views(%bytes: memref<1024xi8>) {
  %c0 = arith.constant 0 : index
  %c112 = arith.constant 112 : index
  %a = memref.view %bytes[%c0][] : memref<1024xi8> to memref<8x8xf16>
  %c = memref.view %bytes[%c112][] : memref<1024xi8> to memref<8x8xf32>
  // expected-error @+1 {{the output overlaps a factor}}
  linalg.matmul ins(%a, %a : memref<8x8xf16>, memref<8x8xf16>) outs(%c : memref<8x8xf32>)
  return
}
