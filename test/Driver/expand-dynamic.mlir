// One dimension may expand into several dynamic ones.
// RUN: heddle-compile %s -o %t.so
// RUN: heddle-opt %s --one-shot-bufferize="bufferize-function-boundaries \
// RUN:   function-boundary-type-conversion=identity-layout-map" --heddle-prepare-memrefs | FileCheck %s
// CHECK: affine_map<()[s0] -> (s0 * 64)>
// CHECK: %[[STRIDE:.*]] = affine.apply #{{.*}}[%arg2]
// CHECK: memref.reinterpret_cast {{.*}} sizes: [%arg1, %arg2, 64], strides: [%[[STRIDE]], 64, 1]

func.func @f(%a: tensor<?x64xf32>, %b: index, %t: index) -> tensor<?x?x64xf32> {
  %r = tensor.expand_shape %a [[0, 1], [2]] output_shape [%b, %t, 64] : tensor<?x64xf32> into tensor<?x?x64xf32>
  %e = tensor.empty(%b, %t) : tensor<?x?x64xf32>
  %y = linalg.exp ins(%r : tensor<?x?x64xf32>) outs(%e : tensor<?x?x64xf32>) -> tensor<?x?x64xf32>
  return %y : tensor<?x?x64xf32>
}
