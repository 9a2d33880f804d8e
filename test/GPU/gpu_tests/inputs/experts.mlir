!x = memref<400x136xbf16>
!w = memref<4x136x264xbf16>
!bias = memref<4x400x264xbf16, strided<[264, 0, 1]>>
!y = memref<400x264xbf16>

func.func @experts(%x: !x, %gate: !w, %up: !w, %ends: memref<4xi32>, %bias: !bias, %y: !y) {
  heddle.grouped_gemm %x, %gate, %up : !x, !w, !w ends(%ends : memref<4xi32>)
      ins(%bias : !bias) outs(%y : !y) {
  ^bb0(%g: f32, %u: f32, %b: bf16):
    %one = arith.constant 1.0 : f32
    %wide = arith.extf %b : bf16 to f32
    %biased = arith.addf %g, %wide : f32
    %minus = arith.negf %biased : f32
    %exp = math.exp %minus : f32
    %below = arith.addf %exp, %one : f32
    %silu = arith.divf %biased, %below : f32
    %gated = arith.mulf %silu, %u : f32
    %narrow = arith.truncf %gated : f32 to bf16
    heddle.yield %narrow : bf16
  }
  return
}

!in = tensor<72x136xbf16>
!wq = tensor<136x264xbf16>
!wk = tensor<136x64xbf16>
!q = tensor<72x264xf32>
!k = tensor<72x64xf32>

func.func @projections(%x: !in, %wq: !wq, %wk: !wk, %wv: !wk, %bq: !q, %bk: !k, %bv: !k) -> (!q, !k, !k) {
  %q = linalg.matmul ins(%x, %wq : !in, !wq) outs(%bq : !q) -> !q
  %k = linalg.matmul ins(%x, %wk : !in, !wk) outs(%bk : !k) -> !k
  %v = linalg.matmul ins(%x, %wv : !in, !wk) outs(%bv : !k) -> !k
  return %q, %k, %v : !q, !k, !k
}
