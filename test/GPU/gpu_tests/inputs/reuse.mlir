!x = tensor<64x64xbf16>
!sums = tensor<64x64xf32>

// The update must not happen in the buffer that the second product reads.
func.func @patched(%x: !x, %patch: tensor<8x64xf32>) -> (!sums, !sums) {
  %zero = arith.constant dense<0.0> : !sums
  %square = linalg.matmul ins(%x, %x : !x, !x) outs(%zero : !sums) -> !sums
  %patched = tensor.insert_slice %patch into %square[0, 0] [8, 64] [1, 1]
      : tensor<8x64xf32> into !sums
  %twice = linalg.matmul ins(%x, %x : !x, !x) outs(%square : !sums) -> !sums
  return %patched, %twice : !sums, !sums
}

func.func @repeated(%x: !x, %y: !x, %start: bf16, %times: index) -> !sums {
  %c1 = arith.constant 1 : index
  %wide = arith.extf %start : bf16 to f32
  %filled = tensor.splat %wide : !sums
  %first = linalg.matmul ins(%x, %y : !x, !x) outs(%filled : !sums) -> !sums
  %all = scf.for %i = %c1 to %times step %c1 iter_args(%sums = %first) -> !sums {
    %next = linalg.matmul ins(%x, %y : !x, !x) outs(%sums : !sums) -> !sums
    scf.yield %next : !sums
  }
  return %all : !sums
}
