// RUN: heddle-opt %s --heddle-match-gemm --verify-diagnostics | FileCheck %s
// CHECK: heddle.gemm

func.func @unfilled(%a: tensor<128x64xf16>, %b: tensor<64x128xf16>) -> tensor<128x128xf32> {
  %e = tensor.empty() : tensor<128x128xf32>
  // expected-warning @+1 {{adds to a 'tensor.empty', so its result may be anything}}
  %y = linalg.matmul ins(%a, %b : tensor<128x64xf16>, tensor<64x128xf16>) outs(%e : tensor<128x128xf32>) -> tensor<128x128xf32>
  return %y : tensor<128x128xf32>
}
