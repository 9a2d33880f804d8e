// A linear layer, x @ w.T, summed in f32 and rounded to bf16.
func.func @linear(%x: tensor<4096x4096xbf16>, %w: tensor<4096x4096xbf16>)
    -> tensor<4096x4096xbf16> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<4096x4096xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<4096x4096xf32>)
      -> tensor<4096x4096xf32>
  %sums = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>]
      ins(%x, %w : tensor<4096x4096xbf16>, tensor<4096x4096xbf16>)
      outs(%init : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  %y = arith.truncf %sums : tensor<4096x4096xf32> to tensor<4096x4096xbf16>
  return %y : tensor<4096x4096xbf16>
}
