// A contraction between transfers is one kernel.
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm{require-gemm})' 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark --implicit-check-not=gpu.launch_func \
// RUN:       --implicit-check-not=linalg. --implicit-check-not=scf.for --implicit-check-not=vector.
// CHECK: gpu.launch_func

func.func @vec(%a: memref<64x64xf16>, %b: memref<64x64xf16>, %c: memref<64x64xf32>) {
  %i = arith.constant 0 : index
  %h = arith.constant 0.0 : f16
  %f = arith.constant 0.0 : f32
  %va = vector.transfer_read %a[%i, %i], %h : memref<64x64xf16>, vector<64x64xf16>
  %vb = vector.transfer_read %b[%i, %i], %h : memref<64x64xf16>, vector<64x64xf16>
  %vc = vector.transfer_read %c[%i, %i], %f : memref<64x64xf32>, vector<64x64xf32>
  %d = vector.contract {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]} %va, %vb, %vc : vector<64x64xf16>, vector<64x64xf16> into vector<64x64xf32>
  vector.transfer_write %d, %c[%i, %i] : vector<64x64xf32>, memref<64x64xf32>
  return
}
