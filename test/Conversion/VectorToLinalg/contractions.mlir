// RUN: heddle-opt %s --heddle-raise-contractions --verify-diagnostics | FileCheck %s

#product = {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
    affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]}
!m = memref<32x32xf32>
!v = vector<32x32xf32>

// The result replaces a factor, so it is summed elsewhere. Transposes and broadcasts become maps.
// CHECK-DAG:   #[[KM:.*]] = affine_map<(d0, d1, d2) -> (d2, d0)>
// CHECK-DAG:   #[[N:.*]] = affine_map<(d0, d1) -> (d1)>
// CHECK-LABEL: func.func @over_a_factor
// CHECK:         %[[SUMS:.*]] = memref.alloc
// CHECK:         indexing_maps = [#[[N]], {{.*}} ins(%arg1 : {{.*}} outs(%[[SUMS]]
// CHECK:         indexing_maps = [#[[KM]], {{.*}} ins(%arg0, %arg0 : {{.*}} outs(%[[SUMS]]
// CHECK:         ins(%[[SUMS]] : {{.*}} outs(%arg0
// CHECK:         arith.negf
// CHECK-NOT:     vector
func.func @over_a_factor(%a: !m, %bias: memref<32xf32>) {
  %i = arith.constant 0 : index
  %f = arith.constant 0.0 : f32
  %x = vector.transfer_read %a[%i, %i], %f : !m, !v
  %t = vector.transpose %x, [1, 0] : !v to !v
  %row = vector.transfer_read %bias[%i], %f : memref<32xf32>, vector<32xf32>
  %c = vector.broadcast %row : vector<32xf32> to !v
  %d = vector.contract #product %t, %x, %c : !v, !v into !v
  %y = arith.negf %d : !v
  vector.transfer_write %y, %a[%i, %i] : !v, !m
  return
}

// CHECK-LABEL: func.func @refused
func.func @refused(%a: !m, %c: !m, %j: index) -> !v {
  %i = arith.constant 0 : index
  %f = arith.constant 0.0 : f32
  %x = vector.transfer_read %a[%i, %i], %f : !m, !v
  %padded = vector.transfer_read %a[%j, %i], %f : !m, !v
  // expected-remark @+1 {{is not taken: a transfer may be out of bounds}}
  %d = vector.contract #product %padded, %x, %x : !v, !v into !v
  vector.transfer_write %d, %c[%i, %i] : !v, !m
  memref.store %f, %a[%i, %i] : !m
  // expected-remark @+1 {{is not taken: what it reads may change before its result is written}}
  %e = vector.contract #product %x, %x, %x : !v, !v into !v
  vector.transfer_write %e, %c[%i, %i] : !v, !m
  // expected-remark @+1 {{is not taken: its result goes elsewhere}}
  %g = vector.contract #product %x, %x, %x : !v, !v into !v
  return %g : !v
}
