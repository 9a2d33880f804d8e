func.func private @product(%x: tensor<200x136xbf16>, %w: tensor<136x264xbf16>)
    -> tensor<200x264xf32> {
  %zero = arith.constant dense<0.0> : tensor<200x264xf32>
  %sums = linalg.matmul ins(%x, %w : tensor<200x136xbf16>, tensor<136x264xbf16>)
      outs(%zero : tensor<200x264xf32>) -> tensor<200x264xf32>
  return %sums : tensor<200x264xf32>
}

func.func @first_layer(%x: tensor<200x136xbf16>, %w: tensor<136x264xbf16>)
    -> tensor<200x264xbf16> {
  %sums = call @product(%x, %w)
      : (tensor<200x136xbf16>, tensor<136x264xbf16>) -> tensor<200x264xf32>
  %y = arith.truncf %sums : tensor<200x264xf32> to tensor<200x264xbf16>
  return %y : tensor<200x264xbf16>
}

// The hidden layer needs scratch memory.
func.func @two_layers(%x: tensor<200x136xbf16>, %w: tensor<136x264xbf16>,
                      %v: tensor<264x72xbf16>) -> tensor<200x72xf32> {
  %hidden = call @first_layer(%x, %w)
      : (tensor<200x136xbf16>, tensor<136x264xbf16>) -> tensor<200x264xbf16>
  %zero = arith.constant dense<0.0> : tensor<200x72xf32>
  %y = linalg.matmul ins(%hidden, %v : tensor<200x264xbf16>, tensor<264x72xbf16>)
      outs(%zero : tensor<200x72xf32>) -> tensor<200x72xf32>
  return %y : tensor<200x72xf32>
}

// C reserves this name. One result is returned twice, and one is an argument.
func.func @main(%x: tensor<200x136xbf16>, %w: tensor<136x264xbf16>)
    -> (tensor<200x264xf32>, tensor<200x264xbf16>, tensor<200x264xf32>, tensor<200x136xbf16>) {
  %sums = call @product(%x, %w)
      : (tensor<200x136xbf16>, tensor<136x264xbf16>) -> tensor<200x264xf32>
  %y = arith.truncf %sums : tensor<200x264xf32> to tensor<200x264xbf16>
  return %sums, %y, %sums, %x
      : tensor<200x264xf32>, tensor<200x264xbf16>, tensor<200x264xf32>, tensor<200x136xbf16>
}
