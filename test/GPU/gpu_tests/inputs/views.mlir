// Adds the product of a block of %a to a block of %c, %times times.
func.func @accumulate(%a: memref<136x128xf16>, %b: memref<64x72xf16>,
                      %c: memref<136x152xf32>, %times: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %lhs = memref.subview %a[0, 64] [136, 64] [1, 1]
      : memref<136x128xf16> to memref<136x64xf16, strided<[128, 1], offset: 64>>
  %sums = memref.subview %c[0, 80] [136, 72] [1, 1]
      : memref<136x152xf32> to memref<136x72xf32, strided<[152, 1], offset: 80>>
  scf.for %i = %zero to %times step %one {
    linalg.matmul
        ins(%lhs, %b : memref<136x64xf16, strided<[128, 1], offset: 64>>, memref<64x72xf16>)
        outs(%sums : memref<136x72xf32, strided<[152, 1], offset: 80>>)
  }
  return
}
