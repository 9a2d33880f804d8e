#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map2 = affine_map<(d0, d1, d2) -> (d2)>
#map3 = affine_map<(d0, d1) -> (d0, d1)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d1, d2, d3)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<8x114x512xbf16>, %arg1: tensor<8x512x512xbf16>, %arg2: tensor<6x114x512xbf16>, %arg3: tensor<512xbf16>, %arg4: tensor<384x512xbf16>, %arg5: tensor<384x512xbf16>, %arg6: tensor<384x512xbf16>, %arg7: tensor<512x384xbf16>, %arg8: tensor<512xbf16>, %arg9: tensor<1024x512xbf16>, %arg10: tensor<1024x512xbf16>, %arg11: tensor<512x1024xbf16>) -> tensor<8x114x512xbf16> {
    %c2_i64 = arith.constant 2 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %c0_i64 = arith.constant 0 : i64
    %cst_0 = arith.constant 0xFF800000 : f32
    %c3_i64 = arith.constant 3 : i64
    %cst_1 = arith.constant 4.467770e-02 : bf16
    %cst_2 = arith.constant 7.968750e-01 : bf16
    %cst_3 = arith.constant 1.000000e+00 : bf16
    %cst_4 = arith.constant 5.000000e-01 : bf16
    %cst_5 = arith.constant 1.000000e-05 : f64
    %cst_6 = arith.constant 5.120000e+02 : f32
    %cst_7 = arith.constant 1.250000e-01 : bf16
    %0 = tensor.empty() : tensor<8x114x512xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<8x114x512xbf16>) outs(%0 : tensor<8x114x512xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %88 = arith.extf %in : bf16 to f32
      linalg.yield %88 : f32
    } -> tensor<8x114x512xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1 : tensor<8x114x512xf32>) outs(%0 : tensor<8x114x512xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = math.fpowi %in, %c2_i64 : f32, i64
      linalg.yield %88 : f32
    } -> tensor<8x114x512xf32>
    %3 = tensor.empty() : tensor<8x114x1xf32>
    %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<8x114x1xf32>) -> tensor<8x114x1xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%2 : tensor<8x114x512xf32>) outs(%4 : tensor<8x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.addf %in, %out : f32
      linalg.yield %88 : f32
    } -> tensor<8x114x1xf32>
    %6 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%5 : tensor<8x114x1xf32>) outs(%3 : tensor<8x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.divf %in, %cst_6 : f32
      linalg.yield %88 : f32
    } -> tensor<8x114x1xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<8x114x1xf32>) outs(%3 : tensor<8x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.truncf %cst_5 : f64 to f32
      %89 = arith.addf %in, %88 : f32
      linalg.yield %89 : f32
    } -> tensor<8x114x1xf32>
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%7 : tensor<8x114x1xf32>) outs(%3 : tensor<8x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = math.rsqrt %in : f32
      linalg.yield %88 : f32
    } -> tensor<8x114x1xf32>
    %9 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %8 : tensor<8x114x512xf32>, tensor<8x114x1xf32>) outs(%0 : tensor<8x114x512xf32>) {
    ^bb0(%in: f32, %in_35: f32, %out: f32):
      %88 = arith.mulf %in, %in_35 : f32
      linalg.yield %88 : f32
    } -> tensor<8x114x512xf32>
    %10 = tensor.empty() : tensor<8x114x512xbf16>
    %11 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9 : tensor<8x114x512xf32>) outs(%10 : tensor<8x114x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<8x114x512xbf16>
    %12 = linalg.generic {indexing_maps = [#map2, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg3, %11 : tensor<512xbf16>, tensor<8x114x512xbf16>) outs(%10 : tensor<8x114x512xbf16>) {
    ^bb0(%in: bf16, %in_35: bf16, %out: bf16):
      %88 = arith.mulf %in, %in_35 : bf16
      linalg.yield %88 : bf16
    } -> tensor<8x114x512xbf16>
    %13 = tensor.empty() : tensor<512x384xbf16>
    %transposed = linalg.transpose ins(%arg4 : tensor<384x512xbf16>) outs(%13 : tensor<512x384xbf16>) permutation = [1, 0] 
    %collapsed = tensor.collapse_shape %12 [[0, 1], [2]] : tensor<8x114x512xbf16> into tensor<912x512xbf16>
    %14 = tensor.empty() : tensor<912x384xf32>
    %15 = linalg.fill ins(%cst : f32) outs(%14 : tensor<912x384xf32>) -> tensor<912x384xf32>
    %16 = linalg.matmul ins(%collapsed, %transposed : tensor<912x512xbf16>, tensor<512x384xbf16>) outs(%15 : tensor<912x384xf32>) -> tensor<912x384xf32>
    %17 = tensor.empty() : tensor<912x384xbf16>
    %18 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%16 : tensor<912x384xf32>) outs(%17 : tensor<912x384xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<912x384xbf16>
    %expanded = tensor.expand_shape %18 [[0, 1], [2, 3]] output_shape [8, 114, 6, 64] : tensor<912x384xbf16> into tensor<8x114x6x64xbf16>
    %19 = tensor.empty() : tensor<8x6x114x64xbf16>
    %transposed_8 = linalg.transpose ins(%expanded : tensor<8x114x6x64xbf16>) outs(%19 : tensor<8x6x114x64xbf16>) permutation = [0, 2, 1, 3] 
    %transposed_9 = linalg.transpose ins(%arg5 : tensor<384x512xbf16>) outs(%13 : tensor<512x384xbf16>) permutation = [1, 0] 
    %collapsed_10 = tensor.collapse_shape %arg1 [[0, 1], [2]] : tensor<8x512x512xbf16> into tensor<4096x512xbf16>
    %20 = tensor.empty() : tensor<4096x384xf32>
    %21 = linalg.fill ins(%cst : f32) outs(%20 : tensor<4096x384xf32>) -> tensor<4096x384xf32>
    %22 = linalg.matmul ins(%collapsed_10, %transposed_9 : tensor<4096x512xbf16>, tensor<512x384xbf16>) outs(%21 : tensor<4096x384xf32>) -> tensor<4096x384xf32>
    %23 = tensor.empty() : tensor<4096x384xbf16>
    %24 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%22 : tensor<4096x384xf32>) outs(%23 : tensor<4096x384xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<4096x384xbf16>
    %expanded_11 = tensor.expand_shape %24 [[0, 1], [2, 3]] output_shape [8, 512, 6, 64] : tensor<4096x384xbf16> into tensor<8x512x6x64xbf16>
    %transposed_12 = linalg.transpose ins(%arg6 : tensor<384x512xbf16>) outs(%13 : tensor<512x384xbf16>) permutation = [1, 0] 
    %25 = linalg.matmul ins(%collapsed_10, %transposed_12 : tensor<4096x512xbf16>, tensor<512x384xbf16>) outs(%21 : tensor<4096x384xf32>) -> tensor<4096x384xf32>
    %26 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%25 : tensor<4096x384xf32>) outs(%23 : tensor<4096x384xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<4096x384xbf16>
    %expanded_13 = tensor.expand_shape %26 [[0, 1], [2, 3]] output_shape [8, 512, 6, 64] : tensor<4096x384xbf16> into tensor<8x512x6x64xbf16>
    %27 = tensor.empty() : tensor<8x6x512x64xbf16>
    %transposed_14 = linalg.transpose ins(%expanded_13 : tensor<8x512x6x64xbf16>) outs(%27 : tensor<8x6x512x64xbf16>) permutation = [0, 2, 1, 3] 
    %28 = tensor.empty() : tensor<8x6x64x512xbf16>
    %transposed_15 = linalg.transpose ins(%expanded_11 : tensor<8x512x6x64xbf16>) outs(%28 : tensor<8x6x64x512xbf16>) permutation = [0, 2, 3, 1] 
    %collapsed_16 = tensor.collapse_shape %transposed_8 [[0, 1], [2], [3]] : tensor<8x6x114x64xbf16> into tensor<48x114x64xbf16>
    %collapsed_17 = tensor.collapse_shape %transposed_15 [[0, 1], [2], [3]] : tensor<8x6x64x512xbf16> into tensor<48x64x512xbf16>
    %29 = tensor.empty() : tensor<48x114x512xf32>
    %30 = linalg.fill ins(%cst : f32) outs(%29 : tensor<48x114x512xf32>) -> tensor<48x114x512xf32>
    %31 = linalg.batch_matmul ins(%collapsed_16, %collapsed_17 : tensor<48x114x64xbf16>, tensor<48x64x512xbf16>) outs(%30 : tensor<48x114x512xf32>) -> tensor<48x114x512xf32>
    %32 = tensor.empty() : tensor<48x114x512xbf16>
    %33 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%31 : tensor<48x114x512xf32>) outs(%32 : tensor<48x114x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<48x114x512xbf16>
    %expanded_18 = tensor.expand_shape %33 [[0, 1], [2], [3]] output_shape [8, 6, 114, 512] : tensor<48x114x512xbf16> into tensor<8x6x114x512xbf16>
    %34 = tensor.empty() : tensor<8x6x114x512xbf16>
    %35 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_18 : tensor<8x6x114x512xbf16>) outs(%34 : tensor<8x6x114x512xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %88 = arith.mulf %in, %cst_7 : bf16
      linalg.yield %88 : bf16
    } -> tensor<8x6x114x512xbf16>
    %36 = linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%35, %arg2 : tensor<8x6x114x512xbf16>, tensor<6x114x512xbf16>) outs(%34 : tensor<8x6x114x512xbf16>) {
    ^bb0(%in: bf16, %in_35: bf16, %out: bf16):
      %88 = arith.addf %in, %in_35 : bf16
      linalg.yield %88 : bf16
    } -> tensor<8x6x114x512xbf16>
    %37 = tensor.empty() : tensor<8x6x114x512xf32>
    %38 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%36 : tensor<8x6x114x512xbf16>) outs(%37 : tensor<8x6x114x512xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %88 = arith.extf %in : bf16 to f32
      linalg.yield %88 : f32
    } -> tensor<8x6x114x512xf32>
    %39 = tensor.empty() : tensor<8x6x114xi64>
    %40 = linalg.fill ins(%c0_i64 : i64) outs(%39 : tensor<8x6x114xi64>) -> tensor<8x6x114xi64>
    %41 = tensor.empty() : tensor<8x6x114xf32>
    %42 = linalg.fill ins(%cst_0 : f32) outs(%41 : tensor<8x6x114xf32>) -> tensor<8x6x114xf32>
    %43:2 = linalg.generic {indexing_maps = [#map4, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%38 : tensor<8x6x114x512xf32>) outs(%42, %40 : tensor<8x6x114xf32>, tensor<8x6x114xi64>) {
    ^bb0(%in: f32, %out: f32, %out_35: i64):
      %88 = linalg.index 3 : index
      %89 = arith.index_cast %88 : index to i64
      %90 = arith.maximumf %in, %out : f32
      %91 = arith.cmpf ogt, %in, %out : f32
      %92 = arith.select %91, %89, %out_35 : i64
      linalg.yield %90, %92 : f32, i64
    } -> (tensor<8x6x114xf32>, tensor<8x6x114xi64>)
    %expanded_19 = tensor.expand_shape %43#0 [[0], [1], [2, 3]] output_shape [8, 6, 114, 1] : tensor<8x6x114xf32> into tensor<8x6x114x1xf32>
    %44 = linalg.generic {indexing_maps = [#map4, #map7, #map4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%38, %expanded_19 : tensor<8x6x114x512xf32>, tensor<8x6x114x1xf32>) outs(%37 : tensor<8x6x114x512xf32>) {
    ^bb0(%in: f32, %in_35: f32, %out: f32):
      %88 = arith.subf %in, %in_35 : f32
      linalg.yield %88 : f32
    } -> tensor<8x6x114x512xf32>
    %45 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%44 : tensor<8x6x114x512xf32>) outs(%37 : tensor<8x6x114x512xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = math.exp %in : f32
      linalg.yield %88 : f32
    } -> tensor<8x6x114x512xf32>
    %46 = tensor.empty() : tensor<8x6x114x1xf32>
    %47 = linalg.fill ins(%cst : f32) outs(%46 : tensor<8x6x114x1xf32>) -> tensor<8x6x114x1xf32>
    %48 = linalg.generic {indexing_maps = [#map4, #map7], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%45 : tensor<8x6x114x512xf32>) outs(%47 : tensor<8x6x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.addf %in, %out : f32
      linalg.yield %88 : f32
    } -> tensor<8x6x114x1xf32>
    %49 = linalg.generic {indexing_maps = [#map4, #map7, #map4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%45, %48 : tensor<8x6x114x512xf32>, tensor<8x6x114x1xf32>) outs(%37 : tensor<8x6x114x512xf32>) {
    ^bb0(%in: f32, %in_35: f32, %out: f32):
      %88 = arith.divf %in, %in_35 : f32
      linalg.yield %88 : f32
    } -> tensor<8x6x114x512xf32>
    %50 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%49 : tensor<8x6x114x512xf32>) outs(%34 : tensor<8x6x114x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<8x6x114x512xbf16>
    %collapsed_20 = tensor.collapse_shape %50 [[0, 1], [2], [3]] : tensor<8x6x114x512xbf16> into tensor<48x114x512xbf16>
    %collapsed_21 = tensor.collapse_shape %transposed_14 [[0, 1], [2], [3]] : tensor<8x6x512x64xbf16> into tensor<48x512x64xbf16>
    %51 = tensor.empty() : tensor<48x114x64xf32>
    %52 = linalg.fill ins(%cst : f32) outs(%51 : tensor<48x114x64xf32>) -> tensor<48x114x64xf32>
    %53 = linalg.batch_matmul ins(%collapsed_20, %collapsed_21 : tensor<48x114x512xbf16>, tensor<48x512x64xbf16>) outs(%52 : tensor<48x114x64xf32>) -> tensor<48x114x64xf32>
    %54 = tensor.empty() : tensor<48x114x64xbf16>
    %55 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%53 : tensor<48x114x64xf32>) outs(%54 : tensor<48x114x64xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<48x114x64xbf16>
    %expanded_22 = tensor.expand_shape %55 [[0, 1], [2], [3]] output_shape [8, 6, 114, 64] : tensor<48x114x64xbf16> into tensor<8x6x114x64xbf16>
    %56 = tensor.empty() : tensor<8x114x6x64xbf16>
    %transposed_23 = linalg.transpose ins(%expanded_22 : tensor<8x6x114x64xbf16>) outs(%56 : tensor<8x114x6x64xbf16>) permutation = [0, 2, 1, 3] 
    %57 = tensor.empty() : tensor<384x512xbf16>
    %transposed_24 = linalg.transpose ins(%arg7 : tensor<512x384xbf16>) outs(%57 : tensor<384x512xbf16>) permutation = [1, 0] 
    %collapsed_25 = tensor.collapse_shape %transposed_23 [[0, 1], [2, 3]] : tensor<8x114x6x64xbf16> into tensor<912x384xbf16>
    %58 = tensor.empty() : tensor<912x512xf32>
    %59 = linalg.fill ins(%cst : f32) outs(%58 : tensor<912x512xf32>) -> tensor<912x512xf32>
    %60 = linalg.matmul ins(%collapsed_25, %transposed_24 : tensor<912x384xbf16>, tensor<384x512xbf16>) outs(%59 : tensor<912x512xf32>) -> tensor<912x512xf32>
    %61 = tensor.empty() : tensor<912x512xbf16>
    %62 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%60 : tensor<912x512xf32>) outs(%61 : tensor<912x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<912x512xbf16>
    %expanded_26 = tensor.expand_shape %62 [[0, 1], [2]] output_shape [8, 114, 512] : tensor<912x512xbf16> into tensor<8x114x512xbf16>
    %63 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %expanded_26 : tensor<8x114x512xbf16>, tensor<8x114x512xbf16>) outs(%10 : tensor<8x114x512xbf16>) {
    ^bb0(%in: bf16, %in_35: bf16, %out: bf16):
      %88 = arith.addf %in, %in_35 : bf16
      linalg.yield %88 : bf16
    } -> tensor<8x114x512xbf16>
    %64 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%63 : tensor<8x114x512xbf16>) outs(%0 : tensor<8x114x512xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %88 = arith.extf %in : bf16 to f32
      linalg.yield %88 : f32
    } -> tensor<8x114x512xf32>
    %65 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%64 : tensor<8x114x512xf32>) outs(%0 : tensor<8x114x512xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = math.fpowi %in, %c2_i64 : f32, i64
      linalg.yield %88 : f32
    } -> tensor<8x114x512xf32>
    %66 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%65 : tensor<8x114x512xf32>) outs(%4 : tensor<8x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.addf %in, %out : f32
      linalg.yield %88 : f32
    } -> tensor<8x114x1xf32>
    %67 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%66 : tensor<8x114x1xf32>) outs(%3 : tensor<8x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.divf %in, %cst_6 : f32
      linalg.yield %88 : f32
    } -> tensor<8x114x1xf32>
    %68 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%67 : tensor<8x114x1xf32>) outs(%3 : tensor<8x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = arith.truncf %cst_5 : f64 to f32
      %89 = arith.addf %in, %88 : f32
      linalg.yield %89 : f32
    } -> tensor<8x114x1xf32>
    %69 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%68 : tensor<8x114x1xf32>) outs(%3 : tensor<8x114x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %88 = math.rsqrt %in : f32
      linalg.yield %88 : f32
    } -> tensor<8x114x1xf32>
    %70 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%64, %69 : tensor<8x114x512xf32>, tensor<8x114x1xf32>) outs(%0 : tensor<8x114x512xf32>) {
    ^bb0(%in: f32, %in_35: f32, %out: f32):
      %88 = arith.mulf %in, %in_35 : f32
      linalg.yield %88 : f32
    } -> tensor<8x114x512xf32>
    %71 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%70 : tensor<8x114x512xf32>) outs(%10 : tensor<8x114x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<8x114x512xbf16>
    %72 = linalg.generic {indexing_maps = [#map2, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg8, %71 : tensor<512xbf16>, tensor<8x114x512xbf16>) outs(%10 : tensor<8x114x512xbf16>) {
    ^bb0(%in: bf16, %in_35: bf16, %out: bf16):
      %88 = arith.mulf %in, %in_35 : bf16
      linalg.yield %88 : bf16
    } -> tensor<8x114x512xbf16>
    %73 = tensor.empty() : tensor<512x1024xbf16>
    %transposed_27 = linalg.transpose ins(%arg9 : tensor<1024x512xbf16>) outs(%73 : tensor<512x1024xbf16>) permutation = [1, 0] 
    %collapsed_28 = tensor.collapse_shape %72 [[0, 1], [2]] : tensor<8x114x512xbf16> into tensor<912x512xbf16>
    %74 = tensor.empty() : tensor<912x1024xf32>
    %75 = linalg.fill ins(%cst : f32) outs(%74 : tensor<912x1024xf32>) -> tensor<912x1024xf32>
    %76 = linalg.matmul ins(%collapsed_28, %transposed_27 : tensor<912x512xbf16>, tensor<512x1024xbf16>) outs(%75 : tensor<912x1024xf32>) -> tensor<912x1024xf32>
    %77 = tensor.empty() : tensor<912x1024xbf16>
    %78 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%76 : tensor<912x1024xf32>) outs(%77 : tensor<912x1024xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<912x1024xbf16>
    %expanded_29 = tensor.expand_shape %78 [[0, 1], [2]] output_shape [8, 114, 1024] : tensor<912x1024xbf16> into tensor<8x114x1024xbf16>
    %79 = tensor.empty() : tensor<8x114x1024xbf16>
    %80 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_29 : tensor<8x114x1024xbf16>) outs(%79 : tensor<8x114x1024xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %88 = math.fpowi %in, %c3_i64 : bf16, i64
      %89 = arith.mulf %88, %cst_1 : bf16
      %90 = arith.addf %in, %89 : bf16
      %91 = arith.mulf %90, %cst_2 : bf16
      %92 = math.tanh %91 : bf16
      %93 = arith.addf %92, %cst_3 : bf16
      %94 = arith.mulf %93, %cst_4 : bf16
      %95 = arith.mulf %in, %94 : bf16
      linalg.yield %95 : bf16
    } -> tensor<8x114x1024xbf16>
    %transposed_30 = linalg.transpose ins(%arg10 : tensor<1024x512xbf16>) outs(%73 : tensor<512x1024xbf16>) permutation = [1, 0] 
    %81 = linalg.matmul ins(%collapsed_28, %transposed_30 : tensor<912x512xbf16>, tensor<512x1024xbf16>) outs(%75 : tensor<912x1024xf32>) -> tensor<912x1024xf32>
    %82 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%81 : tensor<912x1024xf32>) outs(%77 : tensor<912x1024xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<912x1024xbf16>
    %expanded_31 = tensor.expand_shape %82 [[0, 1], [2]] output_shape [8, 114, 1024] : tensor<912x1024xbf16> into tensor<8x114x1024xbf16>
    %83 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%80, %expanded_31 : tensor<8x114x1024xbf16>, tensor<8x114x1024xbf16>) outs(%79 : tensor<8x114x1024xbf16>) {
    ^bb0(%in: bf16, %in_35: bf16, %out: bf16):
      %88 = arith.mulf %in, %in_35 : bf16
      linalg.yield %88 : bf16
    } -> tensor<8x114x1024xbf16>
    %84 = tensor.empty() : tensor<1024x512xbf16>
    %transposed_32 = linalg.transpose ins(%arg11 : tensor<512x1024xbf16>) outs(%84 : tensor<1024x512xbf16>) permutation = [1, 0] 
    %collapsed_33 = tensor.collapse_shape %83 [[0, 1], [2]] : tensor<8x114x1024xbf16> into tensor<912x1024xbf16>
    %85 = linalg.matmul ins(%collapsed_33, %transposed_32 : tensor<912x1024xbf16>, tensor<1024x512xbf16>) outs(%59 : tensor<912x512xf32>) -> tensor<912x512xf32>
    %86 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%85 : tensor<912x512xf32>) outs(%61 : tensor<912x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %88 = arith.truncf %in : f32 to bf16
      linalg.yield %88 : bf16
    } -> tensor<912x512xbf16>
    %expanded_34 = tensor.expand_shape %86 [[0, 1], [2]] output_shape [8, 114, 512] : tensor<912x512xbf16> into tensor<8x114x512xbf16>
    %87 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%63, %expanded_34 : tensor<8x114x512xbf16>, tensor<8x114x512xbf16>) outs(%10 : tensor<8x114x512xbf16>) {
    ^bb0(%in: bf16, %in_35: bf16, %out: bf16):
      %88 = arith.addf %in, %in_35 : bf16
      linalg.yield %88 : bf16
    } -> tensor<8x114x512xbf16>
    return %87 : tensor<8x114x512xbf16>
  }
}
