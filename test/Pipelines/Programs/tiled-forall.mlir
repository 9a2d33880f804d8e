// A loop over blocks is one kernel.
// RUN: mlir-opt %load-passes %s --pass-pipeline='builtin.module(heddle-lower-to-nvvm{require-gemm})' 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark --implicit-check-not=gpu.launch_func \
// RUN:       --implicit-check-not=linalg. --implicit-check-not=scf.for --implicit-check-not=vector.
// CHECK: gpu.launch_func

!a = tensor<256x128xf16>
!b = tensor<128x256xf16>
!c = tensor<256x256xf32>
func.func @tiled(%a: !a, %b: !b, %c: !c) -> !c {
  %r = scf.forall (%i, %j) = (0, 0) to (256, 256) step (128, 128) shared_outs(%o = %c) -> !c {
    %sa = tensor.extract_slice %a[%i, 0] [128, 128] [1, 1] : !a to tensor<128x128xf16>
    %sb = tensor.extract_slice %b[0, %j] [128, 128] [1, 1] : !b to tensor<128x128xf16>
    %sc = tensor.extract_slice %o[%i, %j] [128, 128] [1, 1] : !c to tensor<128x128xf32>
    %m = linalg.matmul ins(%sa, %sb : tensor<128x128xf16>, tensor<128x128xf16>) outs(%sc : tensor<128x128xf32>) -> tensor<128x128xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %m into %o[%i, %j] [128, 128] [1, 1] : tensor<128x128xf32> into !c
    }
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  return %r : !c
}
