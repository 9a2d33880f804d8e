#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d1)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map4 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, 0, 0, d3)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map8 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map9 = affine_map<(d0, d1, d2) -> (d2)>
module {
  func.func @main(%arg0: tensor<16x384x768xf16>, %arg1: tensor<16x384xf16>, %arg2: tensor<768x768xf16>, %arg3: tensor<768xf16>, %arg4: tensor<768x768xf16>, %arg5: tensor<768xf16>, %arg6: tensor<768x768xf16>, %arg7: tensor<768xf16>, %arg8: tensor<768x768xf16>, %arg9: tensor<768xf16>, %arg10: tensor<768xf16>, %arg11: tensor<768xf16>, %arg12: tensor<3072x768xf16>, %arg13: tensor<3072xf16>, %arg14: tensor<768x3072xf16>, %arg15: tensor<768xf16>, %arg16: tensor<768xf16>, %arg17: tensor<768xf16>) -> tensor<16x384x768xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %c0_i64 = arith.constant 0 : i64
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant 0.000000e+00 : f64
    %cst_2 = arith.constant 1.000000e+00 : f16
    %cst_3 = arith.constant 2.000000e+00 : f16
    %cst_4 = arith.constant 5.000000e-01 : f16
    %cst_5 = arith.constant 1.000000e-05 : f64
    %cst_6 = arith.constant -1.000000e+00 : f16
    %cst_7 = arith.constant -1.000000e+04 : f16
    %cst_8 = arith.constant 1.250000e-01 : f16
    %cst_9 = arith.constant 7.680000e+02 : f64
    %cst_10 = arith.constant 7.680000e+02 : f32
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<16x384x768xf16> into tensor<6144x768xf16>
    %0 = tensor.empty() : tensor<768x768xf16>
    %transposed = linalg.transpose ins(%arg2 : tensor<768x768xf16>) outs(%0 : tensor<768x768xf16>) permutation = [1, 0] 
    %1 = tensor.empty() : tensor<768xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg3 : tensor<768xf16>) outs(%1 : tensor<768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768xf32>
    %3 = tensor.empty() : tensor<6144x768xf32>
    %4 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<6144x768xf16>) outs(%3 : tensor<6144x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<6144x768xf32>
    %5 = tensor.empty() : tensor<768x768xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<768x768xf16>) outs(%5 : tensor<768x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768x768xf32>
    %7 = linalg.fill ins(%cst : f32) outs(%3 : tensor<6144x768xf32>) -> tensor<6144x768xf32>
    %8 = linalg.matmul ins(%4, %6 : tensor<6144x768xf32>, tensor<768x768xf32>) outs(%7 : tensor<6144x768xf32>) -> tensor<6144x768xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%8, %2 : tensor<6144x768xf32>, tensor<768xf32>) outs(%3 : tensor<6144x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.addf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<6144x768xf32>
    %10 = tensor.empty() : tensor<6144x768xf16>
    %11 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%9 : tensor<6144x768xf32>) outs(%10 : tensor<6144x768xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<6144x768xf16>
    %expanded = tensor.expand_shape %11 [[0, 1], [2, 3]] output_shape [16, 384, 12, 64] : tensor<6144x768xf16> into tensor<16x384x12x64xf16>
    %12 = tensor.empty() : tensor<16x12x384x64xf16>
    %transposed_11 = linalg.transpose ins(%expanded : tensor<16x384x12x64xf16>) outs(%12 : tensor<16x12x384x64xf16>) permutation = [0, 2, 1, 3] 
    %transposed_12 = linalg.transpose ins(%arg4 : tensor<768x768xf16>) outs(%0 : tensor<768x768xf16>) permutation = [1, 0] 
    %13 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg5 : tensor<768xf16>) outs(%1 : tensor<768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768xf32>
    %14 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed_12 : tensor<768x768xf16>) outs(%5 : tensor<768x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768x768xf32>
    %15 = linalg.matmul ins(%4, %14 : tensor<6144x768xf32>, tensor<768x768xf32>) outs(%7 : tensor<6144x768xf32>) -> tensor<6144x768xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%15, %13 : tensor<6144x768xf32>, tensor<768xf32>) outs(%3 : tensor<6144x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.addf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<6144x768xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%16 : tensor<6144x768xf32>) outs(%10 : tensor<6144x768xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<6144x768xf16>
    %expanded_13 = tensor.expand_shape %17 [[0, 1], [2, 3]] output_shape [16, 384, 12, 64] : tensor<6144x768xf16> into tensor<16x384x12x64xf16>
    %transposed_14 = linalg.transpose ins(%arg6 : tensor<768x768xf16>) outs(%0 : tensor<768x768xf16>) permutation = [1, 0] 
    %18 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg7 : tensor<768xf16>) outs(%1 : tensor<768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768xf32>
    %19 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed_14 : tensor<768x768xf16>) outs(%5 : tensor<768x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768x768xf32>
    %20 = linalg.matmul ins(%4, %19 : tensor<6144x768xf32>, tensor<768x768xf32>) outs(%7 : tensor<6144x768xf32>) -> tensor<6144x768xf32>
    %21 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%20, %18 : tensor<6144x768xf32>, tensor<768xf32>) outs(%3 : tensor<6144x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.addf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<6144x768xf32>
    %22 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%21 : tensor<6144x768xf32>) outs(%10 : tensor<6144x768xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<6144x768xf16>
    %expanded_15 = tensor.expand_shape %22 [[0, 1], [2, 3]] output_shape [16, 384, 12, 64] : tensor<6144x768xf16> into tensor<16x384x12x64xf16>
    %transposed_16 = linalg.transpose ins(%expanded_15 : tensor<16x384x12x64xf16>) outs(%12 : tensor<16x12x384x64xf16>) permutation = [0, 2, 1, 3] 
    %23 = tensor.empty() : tensor<16x384xi1>
    %24 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<16x384xf16>) outs(%23 : tensor<16x384xi1>) {
    ^bb0(%in: f16, %out: i1):
      %131 = arith.cmpf olt, %in, %cst_6 : f16
      linalg.yield %131 : i1
    } -> tensor<16x384xi1>
    %25 = tensor.empty() : tensor<16x384xf16>
    %26 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%24 : tensor<16x384xi1>) outs(%25 : tensor<16x384xf16>) {
    ^bb0(%in: i1, %out: f16):
      %131 = arith.uitofp %in : i1 to f16
      linalg.yield %131 : f16
    } -> tensor<16x384xf16>
    %expanded_17 = tensor.expand_shape %26 [[0], [1, 2, 3]] output_shape [16, 1, 1, 384] : tensor<16x384xf16> into tensor<16x1x1x384xf16>
    %27 = tensor.empty() : tensor<16x1x1x384xf16>
    %28 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_17 : tensor<16x1x1x384xf16>) outs(%27 : tensor<16x1x1x384xf16>) {
    ^bb0(%in: f16, %out: f16):
      %131 = arith.mulf %in, %cst_7 : f16
      linalg.yield %131 : f16
    } -> tensor<16x1x1x384xf16>
    %29 = tensor.empty() : tensor<16x12x64x384xf16>
    %transposed_18 = linalg.transpose ins(%expanded_13 : tensor<16x384x12x64xf16>) outs(%29 : tensor<16x12x64x384xf16>) permutation = [0, 2, 3, 1] 
    %collapsed_19 = tensor.collapse_shape %transposed_11 [[0, 1], [2], [3]] : tensor<16x12x384x64xf16> into tensor<192x384x64xf16>
    %collapsed_20 = tensor.collapse_shape %transposed_18 [[0, 1], [2], [3]] : tensor<16x12x64x384xf16> into tensor<192x64x384xf16>
    %30 = tensor.empty() : tensor<192x384x384xf32>
    %31 = linalg.fill ins(%cst : f32) outs(%30 : tensor<192x384x384xf32>) -> tensor<192x384x384xf32>
    %32 = linalg.batch_matmul ins(%collapsed_19, %collapsed_20 : tensor<192x384x64xf16>, tensor<192x64x384xf16>) outs(%31 : tensor<192x384x384xf32>) -> tensor<192x384x384xf32>
    %33 = tensor.empty() : tensor<192x384x384xf16>
    %34 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%32 : tensor<192x384x384xf32>) outs(%33 : tensor<192x384x384xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<192x384x384xf16>
    %expanded_21 = tensor.expand_shape %34 [[0, 1], [2], [3]] output_shape [16, 12, 384, 384] : tensor<192x384x384xf16> into tensor<16x12x384x384xf16>
    %35 = tensor.empty() : tensor<16x12x384x384xf16>
    %36 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_21 : tensor<16x12x384x384xf16>) outs(%35 : tensor<16x12x384x384xf16>) {
    ^bb0(%in: f16, %out: f16):
      %131 = arith.mulf %in, %cst_8 : f16
      linalg.yield %131 : f16
    } -> tensor<16x12x384x384xf16>
    %37 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%36, %28 : tensor<16x12x384x384xf16>, tensor<16x1x1x384xf16>) outs(%35 : tensor<16x12x384x384xf16>) {
    ^bb0(%in: f16, %in_36: f16, %out: f16):
      %131 = arith.addf %in, %in_36 : f16
      linalg.yield %131 : f16
    } -> tensor<16x12x384x384xf16>
    %38 = tensor.empty() : tensor<16x12x384x384xf32>
    %39 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%37 : tensor<16x12x384x384xf16>) outs(%38 : tensor<16x12x384x384xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<16x12x384x384xf32>
    %40 = tensor.empty() : tensor<16x12x384xi64>
    %41 = linalg.fill ins(%c0_i64 : i64) outs(%40 : tensor<16x12x384xi64>) -> tensor<16x12x384xi64>
    %42 = tensor.empty() : tensor<16x12x384xf32>
    %43 = linalg.fill ins(%cst_0 : f32) outs(%42 : tensor<16x12x384xf32>) -> tensor<16x12x384xf32>
    %44:2 = linalg.generic {indexing_maps = [#map3, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%39 : tensor<16x12x384x384xf32>) outs(%43, %41 : tensor<16x12x384xf32>, tensor<16x12x384xi64>) {
    ^bb0(%in: f32, %out: f32, %out_36: i64):
      %131 = linalg.index 3 : index
      %132 = arith.index_cast %131 : index to i64
      %133 = arith.maximumf %in, %out : f32
      %134 = arith.cmpf ogt, %in, %out : f32
      %135 = arith.select %134, %132, %out_36 : i64
      linalg.yield %133, %135 : f32, i64
    } -> (tensor<16x12x384xf32>, tensor<16x12x384xi64>)
    %expanded_22 = tensor.expand_shape %44#0 [[0], [1], [2, 3]] output_shape [16, 12, 384, 1] : tensor<16x12x384xf32> into tensor<16x12x384x1xf32>
    %45 = linalg.generic {indexing_maps = [#map3, #map7, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%39, %expanded_22 : tensor<16x12x384x384xf32>, tensor<16x12x384x1xf32>) outs(%38 : tensor<16x12x384x384xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.subf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<16x12x384x384xf32>
    %46 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%45 : tensor<16x12x384x384xf32>) outs(%38 : tensor<16x12x384x384xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = math.exp %in : f32
      linalg.yield %131 : f32
    } -> tensor<16x12x384x384xf32>
    %47 = tensor.empty() : tensor<16x12x384x1xf32>
    %48 = linalg.fill ins(%cst : f32) outs(%47 : tensor<16x12x384x1xf32>) -> tensor<16x12x384x1xf32>
    %49 = linalg.generic {indexing_maps = [#map3, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%46 : tensor<16x12x384x384xf32>) outs(%48 : tensor<16x12x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = arith.addf %in, %out : f32
      linalg.yield %131 : f32
    } -> tensor<16x12x384x1xf32>
    %50 = linalg.generic {indexing_maps = [#map3, #map7, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%46, %49 : tensor<16x12x384x384xf32>, tensor<16x12x384x1xf32>) outs(%38 : tensor<16x12x384x384xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.divf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<16x12x384x384xf32>
    %51 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50 : tensor<16x12x384x384xf32>) outs(%35 : tensor<16x12x384x384xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<16x12x384x384xf16>
    %collapsed_23 = tensor.collapse_shape %51 [[0, 1], [2], [3]] : tensor<16x12x384x384xf16> into tensor<192x384x384xf16>
    %collapsed_24 = tensor.collapse_shape %transposed_16 [[0, 1], [2], [3]] : tensor<16x12x384x64xf16> into tensor<192x384x64xf16>
    %52 = tensor.empty() : tensor<192x384x64xf32>
    %53 = linalg.fill ins(%cst : f32) outs(%52 : tensor<192x384x64xf32>) -> tensor<192x384x64xf32>
    %54 = linalg.batch_matmul ins(%collapsed_23, %collapsed_24 : tensor<192x384x384xf16>, tensor<192x384x64xf16>) outs(%53 : tensor<192x384x64xf32>) -> tensor<192x384x64xf32>
    %55 = tensor.empty() : tensor<192x384x64xf16>
    %56 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%54 : tensor<192x384x64xf32>) outs(%55 : tensor<192x384x64xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<192x384x64xf16>
    %expanded_25 = tensor.expand_shape %56 [[0, 1], [2], [3]] output_shape [16, 12, 384, 64] : tensor<192x384x64xf16> into tensor<16x12x384x64xf16>
    %57 = tensor.empty() : tensor<16x384x12x64xf16>
    %transposed_26 = linalg.transpose ins(%expanded_25 : tensor<16x12x384x64xf16>) outs(%57 : tensor<16x384x12x64xf16>) permutation = [0, 2, 1, 3] 
    %collapsed_27 = tensor.collapse_shape %transposed_26 [[0, 1], [2, 3]] : tensor<16x384x12x64xf16> into tensor<6144x768xf16>
    %transposed_28 = linalg.transpose ins(%arg8 : tensor<768x768xf16>) outs(%0 : tensor<768x768xf16>) permutation = [1, 0] 
    %58 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg9 : tensor<768xf16>) outs(%1 : tensor<768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768xf32>
    %59 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%collapsed_27 : tensor<6144x768xf16>) outs(%3 : tensor<6144x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<6144x768xf32>
    %60 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed_28 : tensor<768x768xf16>) outs(%5 : tensor<768x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768x768xf32>
    %61 = linalg.matmul ins(%59, %60 : tensor<6144x768xf32>, tensor<768x768xf32>) outs(%7 : tensor<6144x768xf32>) -> tensor<6144x768xf32>
    %62 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%61, %58 : tensor<6144x768xf32>, tensor<768xf32>) outs(%3 : tensor<6144x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.addf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<6144x768xf32>
    %63 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%62 : tensor<6144x768xf32>) outs(%10 : tensor<6144x768xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<6144x768xf16>
    %expanded_29 = tensor.expand_shape %63 [[0, 1], [2]] output_shape [16, 384, 768] : tensor<6144x768xf16> into tensor<16x384x768xf16>
    %64 = tensor.empty() : tensor<16x384x768xf16>
    %65 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %expanded_29 : tensor<16x384x768xf16>, tensor<16x384x768xf16>) outs(%64 : tensor<16x384x768xf16>) {
    ^bb0(%in: f16, %in_36: f16, %out: f16):
      %131 = arith.addf %in, %in_36 : f16
      linalg.yield %131 : f16
    } -> tensor<16x384x768xf16>
    %66 = tensor.empty() : tensor<16x384x768xf32>
    %67 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%65 : tensor<16x384x768xf16>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<16x384x768xf32>
    %68 = tensor.empty() : tensor<16x384x768xf64>
    %69 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%67 : tensor<16x384x768xf32>) outs(%68 : tensor<16x384x768xf64>) {
    ^bb0(%in: f32, %out: f64):
      %131 = arith.extf %in : f32 to f64
      linalg.yield %131 : f64
    } -> tensor<16x384x768xf64>
    %70 = tensor.empty() : tensor<16x384x1xf64>
    %71 = linalg.fill ins(%cst_1 : f64) outs(%70 : tensor<16x384x1xf64>) -> tensor<16x384x1xf64>
    %72 = linalg.generic {indexing_maps = [#map4, #map8], iterator_types = ["parallel", "parallel", "reduction"]} ins(%69 : tensor<16x384x768xf64>) outs(%71 : tensor<16x384x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %131 = arith.addf %in, %out : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x1xf64>
    %73 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%72 : tensor<16x384x1xf64>) outs(%70 : tensor<16x384x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %131 = arith.divf %in, %cst_9 : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x1xf64>
    %74 = linalg.generic {indexing_maps = [#map4, #map8, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%69, %73 : tensor<16x384x768xf64>, tensor<16x384x1xf64>) outs(%68 : tensor<16x384x768xf64>) {
    ^bb0(%in: f64, %in_36: f64, %out: f64):
      %131 = arith.subf %in, %in_36 : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x768xf64>
    %75 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%74, %74 : tensor<16x384x768xf64>, tensor<16x384x768xf64>) outs(%68 : tensor<16x384x768xf64>) {
    ^bb0(%in: f64, %in_36: f64, %out: f64):
      %131 = arith.mulf %in, %in_36 : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x768xf64>
    %76 = linalg.generic {indexing_maps = [#map4, #map8], iterator_types = ["parallel", "parallel", "reduction"]} ins(%75 : tensor<16x384x768xf64>) outs(%71 : tensor<16x384x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %131 = arith.addf %in, %out : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x1xf64>
    %77 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%76 : tensor<16x384x1xf64>) outs(%70 : tensor<16x384x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %131 = arith.divf %in, %cst_9 : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x1xf64>
    %78 = tensor.empty() : tensor<16x384x1xf32>
    %79 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%77 : tensor<16x384x1xf64>) outs(%78 : tensor<16x384x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %131 = arith.truncf %in : f64 to f32
      linalg.yield %131 : f32
    } -> tensor<16x384x1xf32>
    %80 = linalg.fill ins(%cst : f32) outs(%78 : tensor<16x384x1xf32>) -> tensor<16x384x1xf32>
    %81 = linalg.generic {indexing_maps = [#map4, #map8], iterator_types = ["parallel", "parallel", "reduction"]} ins(%67 : tensor<16x384x768xf32>) outs(%80 : tensor<16x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = arith.addf %in, %out : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x1xf32>
    %82 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%81 : tensor<16x384x1xf32>) outs(%78 : tensor<16x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = arith.divf %in, %cst_10 : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x1xf32>
    %83 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%79 : tensor<16x384x1xf32>) outs(%78 : tensor<16x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = arith.truncf %cst_5 : f64 to f32
      %132 = arith.addf %in, %131 : f32
      linalg.yield %132 : f32
    } -> tensor<16x384x1xf32>
    %84 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%83 : tensor<16x384x1xf32>) outs(%78 : tensor<16x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = math.rsqrt %in : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x1xf32>
    %85 = linalg.generic {indexing_maps = [#map4, #map8, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%67, %82 : tensor<16x384x768xf32>, tensor<16x384x1xf32>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.subf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x768xf32>
    %86 = linalg.generic {indexing_maps = [#map4, #map8, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%85, %84 : tensor<16x384x768xf32>, tensor<16x384x1xf32>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.mulf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x768xf32>
    %87 = linalg.generic {indexing_maps = [#map4, #map9, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%86, %arg10 : tensor<16x384x768xf32>, tensor<768xf16>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f32, %in_36: f16, %out: f32):
      %131 = arith.extf %in_36 : f16 to f32
      %132 = arith.mulf %in, %131 : f32
      linalg.yield %132 : f32
    } -> tensor<16x384x768xf32>
    %88 = linalg.generic {indexing_maps = [#map4, #map9, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87, %arg11 : tensor<16x384x768xf32>, tensor<768xf16>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f32, %in_36: f16, %out: f32):
      %131 = arith.extf %in_36 : f16 to f32
      %132 = arith.addf %in, %131 : f32
      linalg.yield %132 : f32
    } -> tensor<16x384x768xf32>
    %89 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%88 : tensor<16x384x768xf32>) outs(%64 : tensor<16x384x768xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<16x384x768xf16>
    %collapsed_30 = tensor.collapse_shape %89 [[0, 1], [2]] : tensor<16x384x768xf16> into tensor<6144x768xf16>
    %90 = tensor.empty() : tensor<768x3072xf16>
    %transposed_31 = linalg.transpose ins(%arg12 : tensor<3072x768xf16>) outs(%90 : tensor<768x3072xf16>) permutation = [1, 0] 
    %91 = tensor.empty() : tensor<3072xf32>
    %92 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg13 : tensor<3072xf16>) outs(%91 : tensor<3072xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<3072xf32>
    %93 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%collapsed_30 : tensor<6144x768xf16>) outs(%3 : tensor<6144x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<6144x768xf32>
    %94 = tensor.empty() : tensor<768x3072xf32>
    %95 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed_31 : tensor<768x3072xf16>) outs(%94 : tensor<768x3072xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768x3072xf32>
    %96 = tensor.empty() : tensor<6144x3072xf32>
    %97 = linalg.fill ins(%cst : f32) outs(%96 : tensor<6144x3072xf32>) -> tensor<6144x3072xf32>
    %98 = linalg.matmul ins(%93, %95 : tensor<6144x768xf32>, tensor<768x3072xf32>) outs(%97 : tensor<6144x3072xf32>) -> tensor<6144x3072xf32>
    %99 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%98, %92 : tensor<6144x3072xf32>, tensor<3072xf32>) outs(%96 : tensor<6144x3072xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.addf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<6144x3072xf32>
    %100 = tensor.empty() : tensor<6144x3072xf16>
    %101 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%99 : tensor<6144x3072xf32>) outs(%100 : tensor<6144x3072xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<6144x3072xf16>
    %expanded_32 = tensor.expand_shape %101 [[0, 1], [2]] output_shape [16, 384, 3072] : tensor<6144x3072xf16> into tensor<16x384x3072xf16>
    %102 = tensor.empty() : tensor<16x384x3072xf16>
    %103 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_32 : tensor<16x384x3072xf16>) outs(%102 : tensor<16x384x3072xf16>) {
    ^bb0(%in: f16, %out: f16):
      %131 = math.sqrt %cst_3 : f16
      %132 = arith.divf %in, %131 : f16
      %133 = math.erf %132 : f16
      %134 = arith.addf %133, %cst_2 : f16
      %135 = arith.mulf %134, %cst_4 : f16
      %136 = arith.mulf %in, %135 : f16
      linalg.yield %136 : f16
    } -> tensor<16x384x3072xf16>
    %collapsed_33 = tensor.collapse_shape %103 [[0, 1], [2]] : tensor<16x384x3072xf16> into tensor<6144x3072xf16>
    %104 = tensor.empty() : tensor<3072x768xf16>
    %transposed_34 = linalg.transpose ins(%arg14 : tensor<768x3072xf16>) outs(%104 : tensor<3072x768xf16>) permutation = [1, 0] 
    %105 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg15 : tensor<768xf16>) outs(%1 : tensor<768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<768xf32>
    %106 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%collapsed_33 : tensor<6144x3072xf16>) outs(%96 : tensor<6144x3072xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<6144x3072xf32>
    %107 = tensor.empty() : tensor<3072x768xf32>
    %108 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed_34 : tensor<3072x768xf16>) outs(%107 : tensor<3072x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<3072x768xf32>
    %109 = linalg.matmul ins(%106, %108 : tensor<6144x3072xf32>, tensor<3072x768xf32>) outs(%7 : tensor<6144x768xf32>) -> tensor<6144x768xf32>
    %110 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%109, %105 : tensor<6144x768xf32>, tensor<768xf32>) outs(%3 : tensor<6144x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.addf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<6144x768xf32>
    %111 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%110 : tensor<6144x768xf32>) outs(%10 : tensor<6144x768xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<6144x768xf16>
    %expanded_35 = tensor.expand_shape %111 [[0, 1], [2]] output_shape [16, 384, 768] : tensor<6144x768xf16> into tensor<16x384x768xf16>
    %112 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%89, %expanded_35 : tensor<16x384x768xf16>, tensor<16x384x768xf16>) outs(%64 : tensor<16x384x768xf16>) {
    ^bb0(%in: f16, %in_36: f16, %out: f16):
      %131 = arith.addf %in, %in_36 : f16
      linalg.yield %131 : f16
    } -> tensor<16x384x768xf16>
    %113 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%112 : tensor<16x384x768xf16>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f16, %out: f32):
      %131 = arith.extf %in : f16 to f32
      linalg.yield %131 : f32
    } -> tensor<16x384x768xf32>
    %114 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%113 : tensor<16x384x768xf32>) outs(%68 : tensor<16x384x768xf64>) {
    ^bb0(%in: f32, %out: f64):
      %131 = arith.extf %in : f32 to f64
      linalg.yield %131 : f64
    } -> tensor<16x384x768xf64>
    %115 = linalg.generic {indexing_maps = [#map4, #map8], iterator_types = ["parallel", "parallel", "reduction"]} ins(%114 : tensor<16x384x768xf64>) outs(%71 : tensor<16x384x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %131 = arith.addf %in, %out : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x1xf64>
    %116 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%115 : tensor<16x384x1xf64>) outs(%70 : tensor<16x384x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %131 = arith.divf %in, %cst_9 : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x1xf64>
    %117 = linalg.generic {indexing_maps = [#map4, #map8, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%114, %116 : tensor<16x384x768xf64>, tensor<16x384x1xf64>) outs(%68 : tensor<16x384x768xf64>) {
    ^bb0(%in: f64, %in_36: f64, %out: f64):
      %131 = arith.subf %in, %in_36 : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x768xf64>
    %118 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%117, %117 : tensor<16x384x768xf64>, tensor<16x384x768xf64>) outs(%68 : tensor<16x384x768xf64>) {
    ^bb0(%in: f64, %in_36: f64, %out: f64):
      %131 = arith.mulf %in, %in_36 : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x768xf64>
    %119 = linalg.generic {indexing_maps = [#map4, #map8], iterator_types = ["parallel", "parallel", "reduction"]} ins(%118 : tensor<16x384x768xf64>) outs(%71 : tensor<16x384x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %131 = arith.addf %in, %out : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x1xf64>
    %120 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%119 : tensor<16x384x1xf64>) outs(%70 : tensor<16x384x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %131 = arith.divf %in, %cst_9 : f64
      linalg.yield %131 : f64
    } -> tensor<16x384x1xf64>
    %121 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%120 : tensor<16x384x1xf64>) outs(%78 : tensor<16x384x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %131 = arith.truncf %in : f64 to f32
      linalg.yield %131 : f32
    } -> tensor<16x384x1xf32>
    %122 = linalg.generic {indexing_maps = [#map4, #map8], iterator_types = ["parallel", "parallel", "reduction"]} ins(%113 : tensor<16x384x768xf32>) outs(%80 : tensor<16x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = arith.addf %in, %out : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x1xf32>
    %123 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%122 : tensor<16x384x1xf32>) outs(%78 : tensor<16x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = arith.divf %in, %cst_10 : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x1xf32>
    %124 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%121 : tensor<16x384x1xf32>) outs(%78 : tensor<16x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = arith.truncf %cst_5 : f64 to f32
      %132 = arith.addf %in, %131 : f32
      linalg.yield %132 : f32
    } -> tensor<16x384x1xf32>
    %125 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%124 : tensor<16x384x1xf32>) outs(%78 : tensor<16x384x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %131 = math.rsqrt %in : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x1xf32>
    %126 = linalg.generic {indexing_maps = [#map4, #map8, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%113, %123 : tensor<16x384x768xf32>, tensor<16x384x1xf32>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.subf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x768xf32>
    %127 = linalg.generic {indexing_maps = [#map4, #map8, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%126, %125 : tensor<16x384x768xf32>, tensor<16x384x1xf32>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %131 = arith.mulf %in, %in_36 : f32
      linalg.yield %131 : f32
    } -> tensor<16x384x768xf32>
    %128 = linalg.generic {indexing_maps = [#map4, #map9, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%127, %arg16 : tensor<16x384x768xf32>, tensor<768xf16>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f32, %in_36: f16, %out: f32):
      %131 = arith.extf %in_36 : f16 to f32
      %132 = arith.mulf %in, %131 : f32
      linalg.yield %132 : f32
    } -> tensor<16x384x768xf32>
    %129 = linalg.generic {indexing_maps = [#map4, #map9, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%128, %arg17 : tensor<16x384x768xf32>, tensor<768xf16>) outs(%66 : tensor<16x384x768xf32>) {
    ^bb0(%in: f32, %in_36: f16, %out: f32):
      %131 = arith.extf %in_36 : f16 to f32
      %132 = arith.addf %in, %131 : f32
      linalg.yield %132 : f32
    } -> tensor<16x384x768xf32>
    %130 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%129 : tensor<16x384x768xf32>) outs(%64 : tensor<16x384x768xf16>) {
    ^bb0(%in: f32, %out: f16):
      %131 = arith.truncf %in : f32 to f16
      linalg.yield %131 : f16
    } -> tensor<16x384x768xf16>
    return %130 : tensor<16x384x768xf16>
  }
}
