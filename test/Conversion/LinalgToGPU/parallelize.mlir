// RUN: heddle-opt %s --heddle-parallelize | FileCheck %s 


// CHECK-LABEL: func @row_sums
// CHECK:         gpu.launch_func {{.*}}@row_sums_parallel blocks in (%c3, {{.*}} threads in (%c128,
func.func @row_sums(%x: memref<300x64xf32>, %sums: memref<300xf32>) {
  linalg.reduce { arith.addf } ins(%x : memref<300x64xf32>) outs(%sums : memref<300xf32>) dimensions = [1]
  return
}

// CHECK-LABEL: func @dynamic_sizes
// CHECK:         cf.assert
// CHECK:         gpu.launch_func
func.func @dynamic_sizes(%x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.exp ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

// A thread runs the reduction of its row.
// CHECK-LABEL: gpu.func @row_sums_parallel
// CHECK:         scf.for
// CHECK:           arith.addf
