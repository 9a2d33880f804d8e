// Options: --allow-tf32

#nt = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
       affine_map<(m, n, k) -> (m, n)>]
!sums = tensor<?x?xf32>

!e4m3 = tensor<?x?xf8E4M3FN>
func.func @fp8(%a: !e4m3, %b: !e4m3, %c: !sums) -> !sums {
  %sums = linalg.contract indexing_maps = #nt ins(%a, %b : !e4m3, !e4m3) outs(%c : !sums) -> !sums
  return %sums : !sums
}

func.func @tf32(%a: !sums, %b: !sums, %c: !sums) -> !sums {
  %sums = linalg.contract indexing_maps = #nt ins(%a, %b : !sums, !sums) outs(%c : !sums) -> !sums
  return %sums : !sums
}

!bytes = tensor<?x?xi8>
!words = tensor<?x?xi32>
func.func @unsigned_bytes(%a: !bytes, %b: !bytes, %c: !words) -> !words {
  %sums = linalg.contract indexing_maps = #nt {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %b : !bytes, !bytes) outs(%c : !words) -> !words
  return %sums : !words
}

func.func @to_fp8(%x: tensor<?xf32>) -> (tensor<?xf8E4M3FN>, tensor<?xf8E5M2>) {
  %e4m3 = arith.truncf %x : tensor<?xf32> to tensor<?xf8E4M3FN>
  %e5m2 = arith.truncf %x : tensor<?xf32> to tensor<?xf8E5M2>
  return %e4m3, %e5m2 : tensor<?xf8E4M3FN>, tensor<?xf8E5M2>
}

func.func @from_fp8(%x: tensor<?xf8E4M3FN>, %y: tensor<?xf8E5M2>) -> (tensor<?xf32>, tensor<?xf32>) {
  %first = arith.extf %x : tensor<?xf8E4M3FN> to tensor<?xf32>
  %second = arith.extf %y : tensor<?xf8E5M2> to tensor<?xf32>
  return %first, %second : tensor<?xf32>, tensor<?xf32>
}

// Each of these has a slow path that libdevice would rather call.
!x = tensor<136x64xbf16>
!y = tensor<136x136xf32>
func.func @functions(%a: !x, %b: !x) -> (!y, !y, tensor<136x136xbf16>) {
  %zeros = arith.constant dense<0.0> : !y
  %sums = linalg.contract indexing_maps = #nt ins(%a, %b : !x, !x) outs(%zeros : !y) -> !y
  %cosine = math.cos %sums : !y
  %size = math.absf %sums : !y
  %power = math.powf %size, %cosine : !y
  %cut = arith.truncf %power toward_zero : !y to tensor<136x136xbf16>
  return %cosine, %power, %cut : !y, !y, tensor<136x136xbf16>
}
