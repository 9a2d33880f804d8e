// Two products that meet in an epilogue with a broadcast, a scalar and a math function.
!up = memref<136x264xbf16, strided<[1, 136]>>
!bias = memref<200x264xbf16, strided<[0, 1]>>
func.func @gated(%x: memref<200x136xbf16>, %gate: memref<136x264xbf16>, %up: !up,
                 %bias: !bias, %scale: f32, %y: memref<200x264xbf16>) {
  heddle.gemm %x, %gate, %up : memref<200x136xbf16>, memref<136x264xbf16>, !up
      ins(%bias, %scale : !bias, f32) outs(%y : memref<200x264xbf16>) {
  ^bb0(%g: f32, %u: f32, %b: bf16, %s: f32):
    %wide = arith.extf %b : bf16 to f32
    %scaled = arith.mulf %g, %s : f32
    %shifted = arith.addf %scaled, %wide : f32
    %opening = math.tanh %shifted : f32
    %product = arith.mulf %opening, %u : f32
    %narrow = arith.truncf %product : f32 to bf16
    heddle.yield %narrow : bf16
  }
  return
}
