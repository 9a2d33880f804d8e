// The reference runs tensor ops itself, and the kernels get them through bufferization.
// RUN: heddle-sim %s --values=2=1 | FileCheck %s
// CHECK-COUNT-2: no race, no deadlock, right values

!m = tensor<8x8xf32>
func.func @f(%x: !m, %row: tensor<?xf32>, %i: index, %s: f32) -> (!m, tensor<2x?xf32>, f32) {
  %c0 = arith.constant 0 : index
  %part = tensor.extract_slice %x[%i, 0] [3, 4] [2, 2] : !m to tensor<3x4xf32>
  %padded = tensor.pad %part low[1, %i] high[0, 3] {
  ^bb0(%r: index, %c: index):
    tensor.yield %s : f32
  } : tensor<3x4xf32> to tensor<4x8xf32>
  %ramp = tensor.generate {
  ^bb0(%r: index, %c: index):
    %n = arith.subi %r, %c : index
    %w = arith.index_cast %n : index to i32
    %e = arith.sitofp %w : i32 to f32
    tensor.yield %e : f32
  } : tensor<4x8xf32>
  %both = tensor.concat dim(0) %padded, %ramp : (tensor<4x8xf32>, tensor<4x8xf32>) -> !m
  %first = tensor.extract %row[%c0] : tensor<?xf32>
  %pair = tensor.from_elements %first, %s : tensor<2xf32>
  %patched = tensor.insert_slice %pair into %both[2, 5] [1, 2] [1, 1] : tensor<2xf32> into !m
  %fixed = arith.constant dense<[3.0, -1.0]> : tensor<2xf32>
  %start = tensor.splat %s : !m
  %edged = tensor.insert_slice %fixed into %start[0, 0] [2, 1] [1, 1] : tensor<2xf32> into !m
  %initial = tensor.insert %first into %edged[%i, %i] : !m
  %y = linalg.matmul ins(%patched, %both : !m, !m) outs(%initial : !m) -> !m
  %size = tensor.dim %row, %c0 : tensor<?xf32>
  %c2 = arith.constant 2 : index
  %half = arith.divui %size, %c2 : index
  %halves = tensor.expand_shape %row [[0, 1]] output_shape [2, %half] : tensor<?xf32> into tensor<2x?xf32>
  %one = tensor.extract %y[%i, %c2] : !m
  return %y, %halves, %one : !m, tensor<2x?xf32>, f32
}
