#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2) -> (d1, d2)>
#map3 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map4 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map5 = affine_map<(d0, d1, d2) -> (d2)>
#map6 = affine_map<(d0, d1) -> (d0, d1)>
#map7 = affine_map<(d0, d1) -> (d1)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
module {
  func.func @main(%arg0: tensor<16x3x224x224xbf16>, %arg1: tensor<384x3x16x16xbf16>, %arg2: tensor<384xbf16>, %arg3: tensor<1x384xbf16>, %arg4: tensor<197x384xbf16>, %arg5: tensor<384xbf16>, %arg6: tensor<384xbf16>, %arg7: tensor<1152x384xbf16>, %arg8: tensor<1152xbf16>, %arg9: tensor<384x384xbf16>, %arg10: tensor<384xbf16>, %arg11: tensor<384xbf16>, %arg12: tensor<384xbf16>, %arg13: tensor<1536x384xbf16>, %arg14: tensor<1536xbf16>, %arg15: tensor<384x1536xbf16>, %arg16: tensor<384xbf16>) -> tensor<16x197x384xbf16> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_2 = arith.constant 1.000000e+00 : bf16
    %cst_3 = arith.constant 2.000000e+00 : bf16
    %cst_4 = arith.constant 5.000000e-01 : bf16
    %cst_5 = arith.constant dense<0.000000e+00> : tensor<16x6x197x197xf32>
    %cst_6 = arith.constant 0xFFF0000000000000 : f64
    %cst_7 = arith.constant 0.35355339059327379 : f64
    %cst_8 = arith.constant 1.000000e-05 : f64
    %cst_9 = arith.constant 3.840000e+02 : f64
    %cst_10 = arith.constant 3.840000e+02 : f32
    %0 = tensor.empty() : tensor<16x384x14x14xf32>
    %1 = tensor.empty() : tensor<384xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg2 : tensor<384xbf16>) outs(%1 : tensor<384xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<384xf32>
    %broadcasted = linalg.broadcast ins(%2 : tensor<384xf32>) outs(%0 : tensor<16x384x14x14xf32>) dimensions = [0, 2, 3] 
    %3 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<16> : vector<2xi64>} ins(%arg0, %arg1 : tensor<16x3x224x224xbf16>, tensor<384x3x16x16xbf16>) outs(%broadcasted : tensor<16x384x14x14xf32>) -> tensor<16x384x14x14xf32>
    %4 = tensor.empty() : tensor<16x384x14x14xbf16>
    %5 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%3 : tensor<16x384x14x14xf32>) outs(%4 : tensor<16x384x14x14xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %134 = arith.truncf %in : f32 to bf16
      linalg.yield %134 : bf16
    } -> tensor<16x384x14x14xbf16>
    %collapsed = tensor.collapse_shape %5 [[0], [1], [2, 3]] : tensor<16x384x14x14xbf16> into tensor<16x384x196xbf16>
    %6 = tensor.empty() : tensor<16x196x384xbf16>
    %transposed = linalg.transpose ins(%collapsed : tensor<16x384x196xbf16>) outs(%6 : tensor<16x196x384xbf16>) permutation = [0, 2, 1] 
    %7 = tensor.empty() : tensor<16x1x384xbf16>
    %8 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg3 : tensor<1x384xbf16>) outs(%7 : tensor<16x1x384xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      linalg.yield %in : bf16
    } -> tensor<16x1x384xbf16>
    %concat = tensor.concat dim(1) %8, %transposed : (tensor<16x1x384xbf16>, tensor<16x196x384xbf16>) -> tensor<16x197x384xbf16>
    %9 = tensor.empty() : tensor<16x197x384xbf16>
    %10 = linalg.generic {indexing_maps = [#map3, #map2, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%concat, %arg4 : tensor<16x197x384xbf16>, tensor<197x384xbf16>) outs(%9 : tensor<16x197x384xbf16>) {
    ^bb0(%in: bf16, %in_36: bf16, %out: bf16):
      %134 = arith.addf %in, %in_36 : bf16
      linalg.yield %134 : bf16
    } -> tensor<16x197x384xbf16>
    %11 = tensor.empty() : tensor<16x197x384xf32>
    %12 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10 : tensor<16x197x384xbf16>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<16x197x384xf32>
    %13 = tensor.empty() : tensor<16x197x384xf64>
    %14 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%12 : tensor<16x197x384xf32>) outs(%13 : tensor<16x197x384xf64>) {
    ^bb0(%in: f32, %out: f64):
      %134 = arith.extf %in : f32 to f64
      linalg.yield %134 : f64
    } -> tensor<16x197x384xf64>
    %15 = tensor.empty() : tensor<16x197x1xf64>
    %16 = linalg.fill ins(%cst : f64) outs(%15 : tensor<16x197x1xf64>) -> tensor<16x197x1xf64>
    %17 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel", "reduction"]} ins(%14 : tensor<16x197x384xf64>) outs(%16 : tensor<16x197x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %134 = arith.addf %in, %out : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x1xf64>
    %18 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%17 : tensor<16x197x1xf64>) outs(%15 : tensor<16x197x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %134 = arith.divf %in, %cst_9 : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x1xf64>
    %19 = linalg.generic {indexing_maps = [#map3, #map4, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14, %18 : tensor<16x197x384xf64>, tensor<16x197x1xf64>) outs(%13 : tensor<16x197x384xf64>) {
    ^bb0(%in: f64, %in_36: f64, %out: f64):
      %134 = arith.subf %in, %in_36 : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x384xf64>
    %20 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19, %19 : tensor<16x197x384xf64>, tensor<16x197x384xf64>) outs(%13 : tensor<16x197x384xf64>) {
    ^bb0(%in: f64, %in_36: f64, %out: f64):
      %134 = arith.mulf %in, %in_36 : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x384xf64>
    %21 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel", "reduction"]} ins(%20 : tensor<16x197x384xf64>) outs(%16 : tensor<16x197x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %134 = arith.addf %in, %out : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x1xf64>
    %22 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%21 : tensor<16x197x1xf64>) outs(%15 : tensor<16x197x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %134 = arith.divf %in, %cst_9 : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x1xf64>
    %23 = tensor.empty() : tensor<16x197x1xf32>
    %24 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%22 : tensor<16x197x1xf64>) outs(%23 : tensor<16x197x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %134 = arith.truncf %in : f64 to f32
      linalg.yield %134 : f32
    } -> tensor<16x197x1xf32>
    %25 = linalg.fill ins(%cst_0 : f32) outs(%23 : tensor<16x197x1xf32>) -> tensor<16x197x1xf32>
    %26 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel", "reduction"]} ins(%12 : tensor<16x197x384xf32>) outs(%25 : tensor<16x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.addf %in, %out : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x1xf32>
    %27 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%26 : tensor<16x197x1xf32>) outs(%23 : tensor<16x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.divf %in, %cst_10 : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x1xf32>
    %28 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%24 : tensor<16x197x1xf32>) outs(%23 : tensor<16x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.truncf %cst_8 : f64 to f32
      %135 = arith.addf %in, %134 : f32
      linalg.yield %135 : f32
    } -> tensor<16x197x1xf32>
    %29 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%28 : tensor<16x197x1xf32>) outs(%23 : tensor<16x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = math.rsqrt %in : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x1xf32>
    %30 = linalg.generic {indexing_maps = [#map3, #map4, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%12, %27 : tensor<16x197x384xf32>, tensor<16x197x1xf32>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.subf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x384xf32>
    %31 = linalg.generic {indexing_maps = [#map3, #map4, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%30, %29 : tensor<16x197x384xf32>, tensor<16x197x1xf32>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.mulf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x384xf32>
    %32 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%31, %arg5 : tensor<16x197x384xf32>, tensor<384xbf16>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: f32, %in_36: bf16, %out: f32):
      %134 = arith.extf %in_36 : bf16 to f32
      %135 = arith.mulf %in, %134 : f32
      linalg.yield %135 : f32
    } -> tensor<16x197x384xf32>
    %33 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%32, %arg6 : tensor<16x197x384xf32>, tensor<384xbf16>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: f32, %in_36: bf16, %out: f32):
      %134 = arith.extf %in_36 : bf16 to f32
      %135 = arith.addf %in, %134 : f32
      linalg.yield %135 : f32
    } -> tensor<16x197x384xf32>
    %34 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%33 : tensor<16x197x384xf32>) outs(%9 : tensor<16x197x384xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %134 = arith.truncf %in : f32 to bf16
      linalg.yield %134 : bf16
    } -> tensor<16x197x384xbf16>
    %collapsed_11 = tensor.collapse_shape %34 [[0, 1], [2]] : tensor<16x197x384xbf16> into tensor<3152x384xbf16>
    %35 = tensor.empty() : tensor<384x1152xbf16>
    %transposed_12 = linalg.transpose ins(%arg7 : tensor<1152x384xbf16>) outs(%35 : tensor<384x1152xbf16>) permutation = [1, 0] 
    %36 = tensor.empty() : tensor<1152xf32>
    %37 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg8 : tensor<1152xbf16>) outs(%36 : tensor<1152xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<1152xf32>
    %38 = tensor.empty() : tensor<3152x384xf32>
    %39 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%collapsed_11 : tensor<3152x384xbf16>) outs(%38 : tensor<3152x384xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<3152x384xf32>
    %40 = tensor.empty() : tensor<384x1152xf32>
    %41 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%transposed_12 : tensor<384x1152xbf16>) outs(%40 : tensor<384x1152xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<384x1152xf32>
    %42 = tensor.empty() : tensor<3152x1152xf32>
    %43 = linalg.fill ins(%cst_0 : f32) outs(%42 : tensor<3152x1152xf32>) -> tensor<3152x1152xf32>
    %44 = linalg.matmul ins(%39, %41 : tensor<3152x384xf32>, tensor<384x1152xf32>) outs(%43 : tensor<3152x1152xf32>) -> tensor<3152x1152xf32>
    %45 = linalg.generic {indexing_maps = [#map6, #map7, #map6], iterator_types = ["parallel", "parallel"]} ins(%44, %37 : tensor<3152x1152xf32>, tensor<1152xf32>) outs(%42 : tensor<3152x1152xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.addf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<3152x1152xf32>
    %46 = tensor.empty() : tensor<3152x1152xbf16>
    %47 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%45 : tensor<3152x1152xf32>) outs(%46 : tensor<3152x1152xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %134 = arith.truncf %in : f32 to bf16
      linalg.yield %134 : bf16
    } -> tensor<3152x1152xbf16>
    %expanded = tensor.expand_shape %47 [[0, 1], [2, 3, 4]] output_shape [16, 197, 3, 6, 64] : tensor<3152x1152xbf16> into tensor<16x197x3x6x64xbf16>
    %48 = tensor.empty() : tensor<3x16x6x197x64xbf16>
    %transposed_13 = linalg.transpose ins(%expanded : tensor<16x197x3x6x64xbf16>) outs(%48 : tensor<3x16x6x197x64xbf16>) permutation = [2, 0, 3, 1, 4] 
    %extracted_slice = tensor.extract_slice %transposed_13[0, 0, 0, 0, 0] [1, 16, 6, 197, 64] [1, 1, 1, 1, 1] : tensor<3x16x6x197x64xbf16> to tensor<1x16x6x197x64xbf16>
    %extracted_slice_14 = tensor.extract_slice %transposed_13[1, 0, 0, 0, 0] [1, 16, 6, 197, 64] [1, 1, 1, 1, 1] : tensor<3x16x6x197x64xbf16> to tensor<1x16x6x197x64xbf16>
    %extracted_slice_15 = tensor.extract_slice %transposed_13[2, 0, 0, 0, 0] [1, 16, 6, 197, 64] [1, 1, 1, 1, 1] : tensor<3x16x6x197x64xbf16> to tensor<1x16x6x197x64xbf16>
    %collapsed_16 = tensor.collapse_shape %extracted_slice [[0, 1], [2], [3], [4]] : tensor<1x16x6x197x64xbf16> into tensor<16x6x197x64xbf16>
    %collapsed_17 = tensor.collapse_shape %extracted_slice_14 [[0, 1], [2], [3], [4]] : tensor<1x16x6x197x64xbf16> into tensor<16x6x197x64xbf16>
    %collapsed_18 = tensor.collapse_shape %extracted_slice_15 [[0, 1], [2], [3], [4]] : tensor<1x16x6x197x64xbf16> into tensor<16x6x197x64xbf16>
    %49 = tensor.empty() : tensor<16x6x197x64xf32>
    %50 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%collapsed_16 : tensor<16x6x197x64xbf16>) outs(%49 : tensor<16x6x197x64xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<16x6x197x64xf32>
    %51 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%collapsed_17 : tensor<16x6x197x64xbf16>) outs(%49 : tensor<16x6x197x64xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<16x6x197x64xf32>
    %52 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%collapsed_18 : tensor<16x6x197x64xbf16>) outs(%49 : tensor<16x6x197x64xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<16x6x197x64xf32>
    %53 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50 : tensor<16x6x197x64xf32>) outs(%49 : tensor<16x6x197x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.truncf %cst_7 : f64 to f32
      %135 = arith.mulf %in, %134 : f32
      linalg.yield %135 : f32
    } -> tensor<16x6x197x64xf32>
    %54 = tensor.empty() : tensor<16x6x64x197xf32>
    %transposed_19 = linalg.transpose ins(%51 : tensor<16x6x197x64xf32>) outs(%54 : tensor<16x6x64x197xf32>) permutation = [0, 1, 3, 2] 
    %55 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_19 : tensor<16x6x64x197xf32>) outs(%54 : tensor<16x6x64x197xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.truncf %cst_7 : f64 to f32
      %135 = arith.mulf %in, %134 : f32
      linalg.yield %135 : f32
    } -> tensor<16x6x64x197xf32>
    %collapsed_20 = tensor.collapse_shape %53 [[0, 1], [2], [3]] : tensor<16x6x197x64xf32> into tensor<96x197x64xf32>
    %collapsed_21 = tensor.collapse_shape %55 [[0, 1], [2], [3]] : tensor<16x6x64x197xf32> into tensor<96x64x197xf32>
    %56 = tensor.empty() : tensor<96x197x197xf32>
    %57 = linalg.fill ins(%cst_0 : f32) outs(%56 : tensor<96x197x197xf32>) -> tensor<96x197x197xf32>
    %58 = linalg.batch_matmul ins(%collapsed_20, %collapsed_21 : tensor<96x197x64xf32>, tensor<96x64x197xf32>) outs(%57 : tensor<96x197x197xf32>) -> tensor<96x197x197xf32>
    %expanded_22 = tensor.expand_shape %58 [[0, 1], [2], [3]] output_shape [16, 6, 197, 197] : tensor<96x197x197xf32> into tensor<16x6x197x197xf32>
    %59 = tensor.empty() : tensor<16x6x197xi64>
    %60 = linalg.fill ins(%c0_i64 : i64) outs(%59 : tensor<16x6x197xi64>) -> tensor<16x6x197xi64>
    %61 = tensor.empty() : tensor<16x6x197xf32>
    %62 = linalg.fill ins(%cst_1 : f32) outs(%61 : tensor<16x6x197xf32>) -> tensor<16x6x197xf32>
    %63:2 = linalg.generic {indexing_maps = [#map1, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%expanded_22 : tensor<16x6x197x197xf32>) outs(%62, %60 : tensor<16x6x197xf32>, tensor<16x6x197xi64>) {
    ^bb0(%in: f32, %out: f32, %out_36: i64):
      %134 = linalg.index 3 : index
      %135 = arith.index_cast %134 : index to i64
      %136 = arith.maximumf %in, %out : f32
      %137 = arith.cmpf ogt, %in, %out : f32
      %138 = arith.select %137, %135, %out_36 : i64
      linalg.yield %136, %138 : f32, i64
    } -> (tensor<16x6x197xf32>, tensor<16x6x197xi64>)
    %expanded_23 = tensor.expand_shape %63#0 [[0], [1], [2, 3]] output_shape [16, 6, 197, 1] : tensor<16x6x197xf32> into tensor<16x6x197x1xf32>
    %64 = tensor.empty() : tensor<16x6x197x197xf32>
    %65 = linalg.generic {indexing_maps = [#map1, #map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_22, %expanded_23 : tensor<16x6x197x197xf32>, tensor<16x6x197x1xf32>) outs(%64 : tensor<16x6x197x197xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.subf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<16x6x197x197xf32>
    %66 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%65 : tensor<16x6x197x197xf32>) outs(%64 : tensor<16x6x197x197xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = math.exp %in : f32
      linalg.yield %134 : f32
    } -> tensor<16x6x197x197xf32>
    %67 = tensor.empty() : tensor<16x6x197x1xf32>
    %68 = linalg.fill ins(%cst_0 : f32) outs(%67 : tensor<16x6x197x1xf32>) -> tensor<16x6x197x1xf32>
    %69 = linalg.generic {indexing_maps = [#map1, #map9], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%66 : tensor<16x6x197x197xf32>) outs(%68 : tensor<16x6x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.addf %in, %out : f32
      linalg.yield %134 : f32
    } -> tensor<16x6x197x1xf32>
    %70 = linalg.generic {indexing_maps = [#map1, #map9, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%66, %69 : tensor<16x6x197x197xf32>, tensor<16x6x197x1xf32>) outs(%64 : tensor<16x6x197x197xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.divf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<16x6x197x197xf32>
    %71 = tensor.empty() : tensor<16x6x197x197xi1>
    %72 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_22 : tensor<16x6x197x197xf32>) outs(%71 : tensor<16x6x197x197xi1>) {
    ^bb0(%in: f32, %out: i1):
      %134 = arith.extf %in : f32 to f64
      %135 = arith.cmpf oeq, %134, %cst_6 : f64
      linalg.yield %135 : i1
    } -> tensor<16x6x197x197xi1>
    %73 = tensor.empty() : tensor<16x6x197x1xi1>
    %74 = linalg.fill ins(%true : i1) outs(%73 : tensor<16x6x197x1xi1>) -> tensor<16x6x197x1xi1>
    %75 = linalg.generic {indexing_maps = [#map1, #map9], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%72 : tensor<16x6x197x197xi1>) outs(%74 : tensor<16x6x197x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %134 = arith.andi %in, %out : i1
      linalg.yield %134 : i1
    } -> tensor<16x6x197x1xi1>
    %76 = linalg.generic {indexing_maps = [#map9, #map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%75, %cst_5, %70 : tensor<16x6x197x1xi1>, tensor<16x6x197x197xf32>, tensor<16x6x197x197xf32>) outs(%64 : tensor<16x6x197x197xf32>) {
    ^bb0(%in: i1, %in_36: f32, %in_37: f32, %out: f32):
      %134 = arith.select %in, %in_36, %in_37 : f32
      linalg.yield %134 : f32
    } -> tensor<16x6x197x197xf32>
    %collapsed_24 = tensor.collapse_shape %76 [[0, 1], [2], [3]] : tensor<16x6x197x197xf32> into tensor<96x197x197xf32>
    %collapsed_25 = tensor.collapse_shape %52 [[0, 1], [2], [3]] : tensor<16x6x197x64xf32> into tensor<96x197x64xf32>
    %77 = tensor.empty() : tensor<96x197x64xf32>
    %78 = linalg.fill ins(%cst_0 : f32) outs(%77 : tensor<96x197x64xf32>) -> tensor<96x197x64xf32>
    %79 = linalg.batch_matmul ins(%collapsed_24, %collapsed_25 : tensor<96x197x197xf32>, tensor<96x197x64xf32>) outs(%78 : tensor<96x197x64xf32>) -> tensor<96x197x64xf32>
    %expanded_26 = tensor.expand_shape %79 [[0, 1], [2], [3]] output_shape [16, 6, 197, 64] : tensor<96x197x64xf32> into tensor<16x6x197x64xf32>
    %80 = tensor.empty() : tensor<16x6x197x64xbf16>
    %81 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_26 : tensor<16x6x197x64xf32>) outs(%80 : tensor<16x6x197x64xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %134 = arith.truncf %in : f32 to bf16
      linalg.yield %134 : bf16
    } -> tensor<16x6x197x64xbf16>
    %82 = tensor.empty() : tensor<16x197x6x64xbf16>
    %transposed_27 = linalg.transpose ins(%81 : tensor<16x6x197x64xbf16>) outs(%82 : tensor<16x197x6x64xbf16>) permutation = [0, 2, 1, 3] 
    %collapsed_28 = tensor.collapse_shape %transposed_27 [[0], [1], [2, 3]] : tensor<16x197x6x64xbf16> into tensor<16x197x384xbf16>
    %83 = tensor.empty() : tensor<384x384xbf16>
    %transposed_29 = linalg.transpose ins(%arg9 : tensor<384x384xbf16>) outs(%83 : tensor<384x384xbf16>) permutation = [1, 0] 
    %84 = tensor.empty() : tensor<16x384x384xbf16>
    %85 = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%transposed_29 : tensor<384x384xbf16>) outs(%84 : tensor<16x384x384xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      linalg.yield %in : bf16
    } -> tensor<16x384x384xbf16>
    %86 = linalg.fill ins(%cst_0 : f32) outs(%11 : tensor<16x197x384xf32>) -> tensor<16x197x384xf32>
    %87 = linalg.batch_matmul ins(%collapsed_28, %85 : tensor<16x197x384xbf16>, tensor<16x384x384xbf16>) outs(%86 : tensor<16x197x384xf32>) -> tensor<16x197x384xf32>
    %88 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87 : tensor<16x197x384xf32>) outs(%9 : tensor<16x197x384xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %134 = arith.truncf %in : f32 to bf16
      linalg.yield %134 : bf16
    } -> tensor<16x197x384xbf16>
    %89 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%88, %arg10 : tensor<16x197x384xbf16>, tensor<384xbf16>) outs(%9 : tensor<16x197x384xbf16>) {
    ^bb0(%in: bf16, %in_36: bf16, %out: bf16):
      %134 = arith.addf %in, %in_36 : bf16
      linalg.yield %134 : bf16
    } -> tensor<16x197x384xbf16>
    %90 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10, %89 : tensor<16x197x384xbf16>, tensor<16x197x384xbf16>) outs(%9 : tensor<16x197x384xbf16>) {
    ^bb0(%in: bf16, %in_36: bf16, %out: bf16):
      %134 = arith.addf %in, %in_36 : bf16
      linalg.yield %134 : bf16
    } -> tensor<16x197x384xbf16>
    %91 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%90 : tensor<16x197x384xbf16>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<16x197x384xf32>
    %92 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%91 : tensor<16x197x384xf32>) outs(%13 : tensor<16x197x384xf64>) {
    ^bb0(%in: f32, %out: f64):
      %134 = arith.extf %in : f32 to f64
      linalg.yield %134 : f64
    } -> tensor<16x197x384xf64>
    %93 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel", "reduction"]} ins(%92 : tensor<16x197x384xf64>) outs(%16 : tensor<16x197x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %134 = arith.addf %in, %out : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x1xf64>
    %94 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%93 : tensor<16x197x1xf64>) outs(%15 : tensor<16x197x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %134 = arith.divf %in, %cst_9 : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x1xf64>
    %95 = linalg.generic {indexing_maps = [#map3, #map4, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%92, %94 : tensor<16x197x384xf64>, tensor<16x197x1xf64>) outs(%13 : tensor<16x197x384xf64>) {
    ^bb0(%in: f64, %in_36: f64, %out: f64):
      %134 = arith.subf %in, %in_36 : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x384xf64>
    %96 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%95, %95 : tensor<16x197x384xf64>, tensor<16x197x384xf64>) outs(%13 : tensor<16x197x384xf64>) {
    ^bb0(%in: f64, %in_36: f64, %out: f64):
      %134 = arith.mulf %in, %in_36 : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x384xf64>
    %97 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel", "reduction"]} ins(%96 : tensor<16x197x384xf64>) outs(%16 : tensor<16x197x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %134 = arith.addf %in, %out : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x1xf64>
    %98 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%97 : tensor<16x197x1xf64>) outs(%15 : tensor<16x197x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %134 = arith.divf %in, %cst_9 : f64
      linalg.yield %134 : f64
    } -> tensor<16x197x1xf64>
    %99 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%98 : tensor<16x197x1xf64>) outs(%23 : tensor<16x197x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %134 = arith.truncf %in : f64 to f32
      linalg.yield %134 : f32
    } -> tensor<16x197x1xf32>
    %100 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel", "reduction"]} ins(%91 : tensor<16x197x384xf32>) outs(%25 : tensor<16x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.addf %in, %out : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x1xf32>
    %101 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%100 : tensor<16x197x1xf32>) outs(%23 : tensor<16x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.divf %in, %cst_10 : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x1xf32>
    %102 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%99 : tensor<16x197x1xf32>) outs(%23 : tensor<16x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = arith.truncf %cst_8 : f64 to f32
      %135 = arith.addf %in, %134 : f32
      linalg.yield %135 : f32
    } -> tensor<16x197x1xf32>
    %103 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%102 : tensor<16x197x1xf32>) outs(%23 : tensor<16x197x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %134 = math.rsqrt %in : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x1xf32>
    %104 = linalg.generic {indexing_maps = [#map3, #map4, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%91, %101 : tensor<16x197x384xf32>, tensor<16x197x1xf32>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.subf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x384xf32>
    %105 = linalg.generic {indexing_maps = [#map3, #map4, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%104, %103 : tensor<16x197x384xf32>, tensor<16x197x1xf32>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.mulf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<16x197x384xf32>
    %106 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%105, %arg11 : tensor<16x197x384xf32>, tensor<384xbf16>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: f32, %in_36: bf16, %out: f32):
      %134 = arith.extf %in_36 : bf16 to f32
      %135 = arith.mulf %in, %134 : f32
      linalg.yield %135 : f32
    } -> tensor<16x197x384xf32>
    %107 = linalg.generic {indexing_maps = [#map3, #map5, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%106, %arg12 : tensor<16x197x384xf32>, tensor<384xbf16>) outs(%11 : tensor<16x197x384xf32>) {
    ^bb0(%in: f32, %in_36: bf16, %out: f32):
      %134 = arith.extf %in_36 : bf16 to f32
      %135 = arith.addf %in, %134 : f32
      linalg.yield %135 : f32
    } -> tensor<16x197x384xf32>
    %108 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%107 : tensor<16x197x384xf32>) outs(%9 : tensor<16x197x384xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %134 = arith.truncf %in : f32 to bf16
      linalg.yield %134 : bf16
    } -> tensor<16x197x384xbf16>
    %collapsed_30 = tensor.collapse_shape %108 [[0, 1], [2]] : tensor<16x197x384xbf16> into tensor<3152x384xbf16>
    %109 = tensor.empty() : tensor<384x1536xbf16>
    %transposed_31 = linalg.transpose ins(%arg13 : tensor<1536x384xbf16>) outs(%109 : tensor<384x1536xbf16>) permutation = [1, 0] 
    %110 = tensor.empty() : tensor<1536xf32>
    %111 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg14 : tensor<1536xbf16>) outs(%110 : tensor<1536xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<1536xf32>
    %112 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%collapsed_30 : tensor<3152x384xbf16>) outs(%38 : tensor<3152x384xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<3152x384xf32>
    %113 = tensor.empty() : tensor<384x1536xf32>
    %114 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%transposed_31 : tensor<384x1536xbf16>) outs(%113 : tensor<384x1536xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<384x1536xf32>
    %115 = tensor.empty() : tensor<3152x1536xf32>
    %116 = linalg.fill ins(%cst_0 : f32) outs(%115 : tensor<3152x1536xf32>) -> tensor<3152x1536xf32>
    %117 = linalg.matmul ins(%112, %114 : tensor<3152x384xf32>, tensor<384x1536xf32>) outs(%116 : tensor<3152x1536xf32>) -> tensor<3152x1536xf32>
    %118 = linalg.generic {indexing_maps = [#map6, #map7, #map6], iterator_types = ["parallel", "parallel"]} ins(%117, %111 : tensor<3152x1536xf32>, tensor<1536xf32>) outs(%115 : tensor<3152x1536xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.addf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<3152x1536xf32>
    %119 = tensor.empty() : tensor<3152x1536xbf16>
    %120 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%118 : tensor<3152x1536xf32>) outs(%119 : tensor<3152x1536xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %134 = arith.truncf %in : f32 to bf16
      linalg.yield %134 : bf16
    } -> tensor<3152x1536xbf16>
    %expanded_32 = tensor.expand_shape %120 [[0, 1], [2]] output_shape [16, 197, 1536] : tensor<3152x1536xbf16> into tensor<16x197x1536xbf16>
    %121 = tensor.empty() : tensor<16x197x1536xbf16>
    %122 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_32 : tensor<16x197x1536xbf16>) outs(%121 : tensor<16x197x1536xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %134 = math.sqrt %cst_3 : bf16
      %135 = arith.divf %in, %134 : bf16
      %136 = math.erf %135 : bf16
      %137 = arith.addf %136, %cst_2 : bf16
      %138 = arith.mulf %137, %cst_4 : bf16
      %139 = arith.mulf %in, %138 : bf16
      linalg.yield %139 : bf16
    } -> tensor<16x197x1536xbf16>
    %collapsed_33 = tensor.collapse_shape %122 [[0, 1], [2]] : tensor<16x197x1536xbf16> into tensor<3152x1536xbf16>
    %123 = tensor.empty() : tensor<1536x384xbf16>
    %transposed_34 = linalg.transpose ins(%arg15 : tensor<384x1536xbf16>) outs(%123 : tensor<1536x384xbf16>) permutation = [1, 0] 
    %124 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg16 : tensor<384xbf16>) outs(%1 : tensor<384xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<384xf32>
    %125 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%collapsed_33 : tensor<3152x1536xbf16>) outs(%115 : tensor<3152x1536xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<3152x1536xf32>
    %126 = tensor.empty() : tensor<1536x384xf32>
    %127 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%transposed_34 : tensor<1536x384xbf16>) outs(%126 : tensor<1536x384xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %134 = arith.extf %in : bf16 to f32
      linalg.yield %134 : f32
    } -> tensor<1536x384xf32>
    %128 = linalg.fill ins(%cst_0 : f32) outs(%38 : tensor<3152x384xf32>) -> tensor<3152x384xf32>
    %129 = linalg.matmul ins(%125, %127 : tensor<3152x1536xf32>, tensor<1536x384xf32>) outs(%128 : tensor<3152x384xf32>) -> tensor<3152x384xf32>
    %130 = linalg.generic {indexing_maps = [#map6, #map7, #map6], iterator_types = ["parallel", "parallel"]} ins(%129, %124 : tensor<3152x384xf32>, tensor<384xf32>) outs(%38 : tensor<3152x384xf32>) {
    ^bb0(%in: f32, %in_36: f32, %out: f32):
      %134 = arith.addf %in, %in_36 : f32
      linalg.yield %134 : f32
    } -> tensor<3152x384xf32>
    %131 = tensor.empty() : tensor<3152x384xbf16>
    %132 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel"]} ins(%130 : tensor<3152x384xf32>) outs(%131 : tensor<3152x384xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %134 = arith.truncf %in : f32 to bf16
      linalg.yield %134 : bf16
    } -> tensor<3152x384xbf16>
    %expanded_35 = tensor.expand_shape %132 [[0, 1], [2]] output_shape [16, 197, 384] : tensor<3152x384xbf16> into tensor<16x197x384xbf16>
    %133 = linalg.generic {indexing_maps = [#map3, #map3, #map3], iterator_types = ["parallel", "parallel", "parallel"]} ins(%90, %expanded_35 : tensor<16x197x384xbf16>, tensor<16x197x384xbf16>) outs(%9 : tensor<16x197x384xbf16>) {
    ^bb0(%in: bf16, %in_36: bf16, %out: bf16):
      %134 = arith.addf %in, %in_36 : bf16
      linalg.yield %134 : bf16
    } -> tensor<16x197x384xbf16>
    return %133 : tensor<16x197x384xbf16>
  }
}
