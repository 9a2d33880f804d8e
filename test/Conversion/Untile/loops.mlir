// A loop stays unless it is a tiling. Either way, the values are those of the loop.
// RUN: heddle-opt %s --heddle-untile --verify-diagnostics | FileCheck %s
// RUN: heddle-sim %s 2> /dev/null | grep -c "barriers.*right values" | grep -x 7

!m = tensor<64x32xf16>
!w = tensor<32x32xf16>
!t = tensor<16x32xf16>

// CHECK-LABEL: func.func @part
// CHECK-NOT:     scf.for
// CHECK:         tensor.insert_slice {{.*}}[8, 0] [48, 32]
func.func @part(%a: !m, %w: !w, %c: !m) -> !m {
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c50 = arith.constant 50 : index
  %r = scf.for %i = %c8 to %c50 step %c16 iter_args(%o = %c) -> !m {
    %from = arith.subi %i, %c8 : index
    %x = tensor.extract_slice %a[%from, 0] [16, 32] [1, 1] : !m to !t
    %s = tensor.extract_slice %o[%i, 0] [16, 32] [1, 1] : !m to !t
    %y = linalg.matmul ins(%x, %w : !t, !w) outs(%s : !t) -> !t
    %n = tensor.insert_slice %y into %o[%i, 0] [16, 32] [1, 1] : !t into !m
    scf.yield %n : !m
  }
  return %r : !m
}

// CHECK-LABEL: func.func @reads_earlier_tile
// CHECK:         scf.for
func.func @reads_earlier_tile(%w: !w, %c: !m) -> !m {
  %c16 = arith.constant 16 : index
  %c48 = arith.constant 48 : index
  // expected-remark @+1 {{each trip launches its own: a trip reads what another one writes}}
  %r = scf.for %i = %c16 to %c48 step %c16 iter_args(%o = %c) -> !m {
    %from = arith.subi %i, %c16 : index
    %x = tensor.extract_slice %o[%from, 0] [16, 32] [1, 1] : !m to !t
    %s = tensor.extract_slice %o[%i, 0] [16, 32] [1, 1] : !m to !t
    %y = linalg.matmul ins(%x, %w : !t, !w) outs(%s : !t) -> !t
    %n = tensor.insert_slice %y into %o[%i, 0] [16, 32] [1, 1] : !t into !m
    scf.yield %n : !m
  }
  return %r : !m
}

// CHECK-LABEL: func.func @overlapping_tiles
// CHECK:         scf.for
func.func @overlapping_tiles(%a: !m, %w: !w, %c: !m) -> !m {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %r = scf.for %i = %c0 to %c32 step %c8 iter_args(%o = %c) -> !m {
    %x = tensor.extract_slice %a[%i, 0] [16, 32] [1, 1] : !m to !t
    %s = tensor.extract_slice %o[%i, 0] [16, 32] [1, 1] : !m to !t
    %y = linalg.matmul ins(%x, %w : !t, !w) outs(%s : !t) -> !t
    %n = tensor.insert_slice %y into %o[%i, 0] [16, 32] [1, 1] : !t into !m
    scf.yield %n : !m
  }
  return %r : !m
}

// CHECK-LABEL: func.func @same_rows_each_time
// CHECK:         scf.for
func.func @same_rows_each_time(%x: !t, %w: !w, %c: !m) -> !m {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  // expected-remark @+1 {{a trip uses an array that is no tile of a larger one}}
  %r = scf.for %i = %c0 to %c64 step %c16 iter_args(%o = %c) -> !m {
    %s = tensor.extract_slice %o[%i, 0] [16, 32] [1, 1] : !m to !t
    %y = linalg.matmul ins(%x, %w : !t, !w) outs(%s : !t) -> !t
    %n = tensor.insert_slice %y into %o[%i, 0] [16, 32] [1, 1] : !t into !m
    scf.yield %n : !m
  }
  return %r : !m
}

// CHECK-LABEL: func.func @repeated_sum
// CHECK:         scf.for
func.func @repeated_sum(%x: !t, %w: !w, %c: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%s = %c) -> !t {
    %y = linalg.matmul ins(%x, %w : !t, !w) outs(%s : !t) -> !t
    scf.yield %y : !t
  }
  return %r : !t
}

!rows = memref<16x32xf16, strided<[32, 1], offset: ?>>

// CHECK-LABEL: func.func @buffer_of_one_trip
// CHECK-NOT:     scf.for
// CHECK:         memref.alloc() : memref<64x32xf16>
func.func @buffer_of_one_trip(%a: memref<64x32xf16>, %w: memref<32x32xf16>, %c: memref<64x32xf16>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : f16
  scf.for %i = %c0 to %c64 step %c16 {
    %x = memref.subview %a[%i, 0] [16, 32] [1, 1] : memref<64x32xf16> to !rows
    %y = memref.subview %c[%i, 0] [16, 32] [1, 1] : memref<64x32xf16> to !rows
    %s = memref.alloc() : memref<16x32xf16>
    linalg.fill ins(%zero : f16) outs(%s : memref<16x32xf16>)
    linalg.matmul ins(%x, %w : !rows, memref<32x32xf16>) outs(%s : memref<16x32xf16>)
    memref.copy %s, %y : memref<16x32xf16> to !rows
    memref.dealloc %s : memref<16x32xf16>
  }
  return
}

// CHECK-LABEL: func.func @reads_earlier_rows
// CHECK:         scf.for
func.func @reads_earlier_rows(%w: memref<32x32xf16>, %c: memref<64x32xf16>) {
  %c16 = arith.constant 16 : index
  %c48 = arith.constant 48 : index
  // expected-remark @+1 {{a trip may read what another one writes}}
  scf.for %i = %c16 to %c48 step %c16 {
    %from = arith.subi %i, %c16 : index
    %x = memref.subview %c[%from, 0] [16, 32] [1, 1] : memref<64x32xf16> to !rows
    %y = memref.subview %c[%i, 0] [16, 32] [1, 1] : memref<64x32xf16> to !rows
    linalg.matmul ins(%x, %w : !rows, memref<32x32xf16>) outs(%y : !rows)
  }
  return
}
