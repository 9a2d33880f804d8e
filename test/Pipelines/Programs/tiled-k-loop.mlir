// A loop along K is one kernel.
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm{require-gemm})' 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark --implicit-check-not=gpu.launch_func \
// RUN:       --implicit-check-not=linalg. --implicit-check-not=scf.for --implicit-check-not=vector.
// CHECK: gpu.launch_func
// RUN: heddle-sim %s | grep "1 launch(es), no race, no deadlock, right values"

!a = tensor<128x256xf16>
!b = tensor<256x128xf16>
!c = tensor<128x128xf32>
func.func @steps(%a: !a, %b: !b) -> !c {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %f = arith.constant 0.0 : f32
  %e = tensor.empty() : !c
  %z = linalg.fill ins(%f : f32) outs(%e : !c) -> !c
  %r = scf.for %k = %c0 to %c256 step %c64 iter_args(%s = %z) -> !c {
    %sa = tensor.extract_slice %a[0, %k] [128, 64] [1, 1] : !a to tensor<128x64xf16>
    %sb = tensor.extract_slice %b[%k, 0] [64, 128] [1, 1] : !b to tensor<64x128xf16>
    %n = linalg.matmul ins(%sa, %sb : tensor<128x64xf16>, tensor<64x128xf16>) outs(%s : !c) -> !c
    scf.yield %n : !c
  }
  return %r : !c
}
