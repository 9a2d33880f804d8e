// Functions with more in them than GEMMs.

!x = tensor<?x8xbf16>
!y = tensor<?x2xf32>
func.func @constant_weights(%x: !x) -> !y {
  %w = arith.constant dense<[[1.0, -1.0], [2.0, -2.0], [3.0, -3.0], [4.0, -4.0],
                             [5.0, -5.0], [6.0, -6.0], [7.0, -7.0], [8.0, -8.0]]> : tensor<8x2xbf16>
  %bias = arith.constant dense<[0.5, 0.25]> : tensor<2xf32>
  %c0 = arith.constant 0 : index
  %m = tensor.dim %x, %c0 : !x
  %empty = tensor.empty(%m) : !y
  %start = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%empty : !y) dimensions = [0]
  %y = linalg.matmul ins(%x, %w : !x, tensor<8x2xbf16>) outs(%start : !y) -> !y
  return %y : !y
}

!a = tensor<?x?xbf16>
!c = tensor<?x?xf32>
func.func @guarded(%a: !a, %b: !a, %c: !c) -> !c {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = tensor.dim %a, %c1 : !a
  %other = tensor.dim %b, %c0 : !a
  %fits = arith.cmpi eq, %k, %other : index
  %result = scf.if %fits -> !c {
    %sums = linalg.matmul ins(%a, %b : !a, !a) outs(%c : !c) -> !c
    scf.yield %sums : !c
  } else {
    %negated = arith.negf %c : !c
    scf.yield %negated : !c
  }
  return %result : !c
}

!rows = memref<64x64xf16, strided<[64, 1], offset: ?>>
func.func @within_one_buffer(%all: memref<256x64xf16>, %from: index, %to: index) {
  %a = memref.subview %all[%from, 0] [64, 64] [1, 1] : memref<256x64xf16> to !rows
  %c = memref.subview %all[%to, 0] [64, 64] [1, 1] : memref<256x64xf16> to !rows
  linalg.matmul ins(%a, %a : !rows, !rows) outs(%c : !rows)
  return
}

func.func @boundaries(%a: memref<72x40xbf16>, %b: memref<40x24xbf16>, %c: memref<72x24xf32>) {
  %lhs = bufferization.to_tensor %a restrict : memref<72x40xbf16> to tensor<72x40xbf16>
  %rhs = bufferization.to_tensor %b restrict : memref<40x24xbf16> to tensor<40x24xbf16>
  %old = bufferization.to_tensor %c restrict writable : memref<72x24xf32> to tensor<72x24xf32>
  %sums = linalg.matmul ins(%lhs, %rhs : tensor<72x40xbf16>, tensor<40x24xbf16>)
      outs(%old : tensor<72x24xf32>) -> tensor<72x24xf32>
  bufferization.materialize_in_destination %sums in writable %c
      : (tensor<72x24xf32>, memref<72x24xf32>) -> ()
  return
}

!scores = tensor<72x72xf32>
func.func @attention_weights(%q: tensor<72x40xbf16>, %k: tensor<40x72xbf16>, %mask: !scores) -> !scores {
  %scores = linalg.matmul ins(%q, %k : tensor<72x40xbf16>, tensor<40x72xbf16>) outs(%mask : !scores) -> !scores
  %empty = tensor.empty() : !scores
  %weights = linalg.softmax dimension(1) ins(%scores : !scores) outs(%empty : !scores) -> !scores
  return %weights : !scores
}
