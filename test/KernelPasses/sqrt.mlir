// RUN: heddle-compile %s | FileCheck %s --implicit-check-not=sqrt.approx
// CHECK: sqrt.rn.f32

#id = affine_map<(i,j)->(i,j)>
func.func @f(%a: tensor<128x64xf16>, %b: tensor<64x128xf16>, %u: tensor<128x128xf32>, %v: tensor<128x128xf32>) -> tensor<128x128xf32> {
 %z = arith.constant dense<0.0> : tensor<128x128xf32>
 %s = linalg.matmul ins(%a,%b: tensor<128x64xf16>, tensor<64x128xf16>) outs(%z: tensor<128x128xf32>) -> tensor<128x128xf32>
 %e = tensor.empty() : tensor<128x128xf32>
 %r = linalg.generic {indexing_maps=[#id,#id,#id,#id], iterator_types=["parallel","parallel"]} ins(%s,%u,%v: tensor<128x128xf32>, tensor<128x128xf32>, tensor<128x128xf32>) outs(%e: tensor<128x128xf32>) {
 ^bb0(%x: f32, %p: f32, %q: f32, %o: f32):
  %m = math.sqrt %x : f32
%y = arith.divf %m, %q : f32
  linalg.yield %y : f32
 } -> tensor<128x128xf32>
 return %r : tensor<128x128xf32>
}
