#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d1)>
#map3 = affine_map<(d0, d1) -> ()>
module {
  func.func @main(%arg0: tensor<3x64x512xf16>, %arg1: tensor<64x1024xf16>, %arg2: tensor<3072x512xf16>, %arg3: tensor<3072xf16>, %arg4: tensor<3072x1024xf16>, %arg5: tensor<3072xf16>) -> tensor<64x1024xf16> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f16
    %cst_1 = arith.constant dense<1> : tensor<i64>
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<3x64x512xf16> into tensor<192x512xf16>
    %0 = tensor.empty() : tensor<512x3072xf16>
    %transposed = linalg.transpose ins(%arg2 : tensor<3072x512xf16>) outs(%0 : tensor<512x3072xf16>) permutation = [1, 0] 
    %1 = tensor.empty() : tensor<3072xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg3 : tensor<3072xf16>) outs(%1 : tensor<3072xf32>) {
    ^bb0(%in: f16, %out: f32):
      %67 = arith.extf %in : f16 to f32
      linalg.yield %67 : f32
    } -> tensor<3072xf32>
    %3 = tensor.empty() : tensor<192x512xf32>
    %4 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<192x512xf16>) outs(%3 : tensor<192x512xf32>) {
    ^bb0(%in: f16, %out: f32):
      %67 = arith.extf %in : f16 to f32
      linalg.yield %67 : f32
    } -> tensor<192x512xf32>
    %5 = tensor.empty() : tensor<512x3072xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<512x3072xf16>) outs(%5 : tensor<512x3072xf32>) {
    ^bb0(%in: f16, %out: f32):
      %67 = arith.extf %in : f16 to f32
      linalg.yield %67 : f32
    } -> tensor<512x3072xf32>
    %7 = tensor.empty() : tensor<192x3072xf32>
    %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<192x3072xf32>) -> tensor<192x3072xf32>
    %9 = linalg.matmul ins(%4, %6 : tensor<192x512xf32>, tensor<512x3072xf32>) outs(%8 : tensor<192x3072xf32>) -> tensor<192x3072xf32>
    %10 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%9, %2 : tensor<192x3072xf32>, tensor<3072xf32>) outs(%7 : tensor<192x3072xf32>) {
    ^bb0(%in: f32, %in_26: f32, %out: f32):
      %67 = arith.addf %in, %in_26 : f32
      linalg.yield %67 : f32
    } -> tensor<192x3072xf32>
    %11 = tensor.empty() : tensor<192x3072xf16>
    %12 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<192x3072xf32>) outs(%11 : tensor<192x3072xf16>) {
    ^bb0(%in: f32, %out: f16):
      %67 = arith.truncf %in : f32 to f16
      linalg.yield %67 : f16
    } -> tensor<192x3072xf16>
    %expanded = tensor.expand_shape %12 [[0, 1], [2]] output_shape [3, 64, 3072] : tensor<192x3072xf16> into tensor<3x64x3072xf16>
    %extracted_slice = tensor.extract_slice %expanded[0, 0, 0] [1, 64, 3072] [1, 1, 1] : tensor<3x64x3072xf16> to tensor<1x64x3072xf16>
    %extracted_slice_2 = tensor.extract_slice %expanded[1, 0, 0] [1, 64, 3072] [1, 1, 1] : tensor<3x64x3072xf16> to tensor<1x64x3072xf16>
    %extracted_slice_3 = tensor.extract_slice %expanded[2, 0, 0] [1, 64, 3072] [1, 1, 1] : tensor<3x64x3072xf16> to tensor<1x64x3072xf16>
    %collapsed_4 = tensor.collapse_shape %extracted_slice [[0, 1], [2]] : tensor<1x64x3072xf16> into tensor<64x3072xf16>
    %collapsed_5 = tensor.collapse_shape %extracted_slice_2 [[0, 1], [2]] : tensor<1x64x3072xf16> into tensor<64x3072xf16>
    %collapsed_6 = tensor.collapse_shape %extracted_slice_3 [[0, 1], [2]] : tensor<1x64x3072xf16> into tensor<64x3072xf16>
    %extracted_slice_7 = tensor.extract_slice %collapsed_4[0, 0] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_8 = tensor.extract_slice %collapsed_4[0, 1024] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_9 = tensor.extract_slice %collapsed_4[0, 2048] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %13 = tensor.empty() : tensor<1024x3072xf16>
    %transposed_10 = linalg.transpose ins(%arg4 : tensor<3072x1024xf16>) outs(%13 : tensor<1024x3072xf16>) permutation = [1, 0] 
    %14 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%arg5 : tensor<3072xf16>) outs(%1 : tensor<3072xf32>) {
    ^bb0(%in: f16, %out: f32):
      %67 = arith.extf %in : f16 to f32
      linalg.yield %67 : f32
    } -> tensor<3072xf32>
    %15 = tensor.empty() : tensor<64x1024xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<64x1024xf16>) outs(%15 : tensor<64x1024xf32>) {
    ^bb0(%in: f16, %out: f32):
      %67 = arith.extf %in : f16 to f32
      linalg.yield %67 : f32
    } -> tensor<64x1024xf32>
    %17 = tensor.empty() : tensor<1024x3072xf32>
    %18 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%transposed_10 : tensor<1024x3072xf16>) outs(%17 : tensor<1024x3072xf32>) {
    ^bb0(%in: f16, %out: f32):
      %67 = arith.extf %in : f16 to f32
      linalg.yield %67 : f32
    } -> tensor<1024x3072xf32>
    %19 = tensor.empty() : tensor<64x3072xf32>
    %20 = linalg.fill ins(%cst : f32) outs(%19 : tensor<64x3072xf32>) -> tensor<64x3072xf32>
    %21 = linalg.matmul ins(%16, %18 : tensor<64x1024xf32>, tensor<1024x3072xf32>) outs(%20 : tensor<64x3072xf32>) -> tensor<64x3072xf32>
    %22 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%21, %14 : tensor<64x3072xf32>, tensor<3072xf32>) outs(%19 : tensor<64x3072xf32>) {
    ^bb0(%in: f32, %in_26: f32, %out: f32):
      %67 = arith.addf %in, %in_26 : f32
      linalg.yield %67 : f32
    } -> tensor<64x3072xf32>
    %23 = tensor.empty() : tensor<64x3072xf16>
    %24 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%22 : tensor<64x3072xf32>) outs(%23 : tensor<64x3072xf16>) {
    ^bb0(%in: f32, %out: f16):
      %67 = arith.truncf %in : f32 to f16
      linalg.yield %67 : f16
    } -> tensor<64x3072xf16>
    %extracted_slice_11 = tensor.extract_slice %24[0, 0] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_12 = tensor.extract_slice %24[0, 1024] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_13 = tensor.extract_slice %24[0, 2048] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %25 = tensor.empty() : tensor<64x1024xf16>
    %26 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_7, %extracted_slice_11 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %27 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%26 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = arith.negf %in : f16
      %68 = math.exp %67 : f16
      %69 = arith.addf %68, %cst_0 : f16
      %70 = arith.divf %cst_0, %69 : f16
      linalg.yield %70 : f16
    } -> tensor<64x1024xf16>
    %28 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_8, %extracted_slice_12 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %29 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%28 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = arith.negf %in : f16
      %68 = math.exp %67 : f16
      %69 = arith.addf %68, %cst_0 : f16
      %70 = arith.divf %cst_0, %69 : f16
      linalg.yield %70 : f16
    } -> tensor<64x1024xf16>
    %30 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_1, %29 : tensor<i64>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: i64, %in_26: f16, %out: f16):
      %67 = arith.sitofp %in : i64 to f16
      %68 = arith.subf %67, %in_26 : f16
      linalg.yield %68 : f16
    } -> tensor<64x1024xf16>
    %31 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%27, %extracted_slice_13 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %32 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_9, %31 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %33 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%32 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = math.tanh %in : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %34 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%30, %33 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %35 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%29, %arg1 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %36 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%34, %35 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %extracted_slice_14 = tensor.extract_slice %collapsed_5[0, 0] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_15 = tensor.extract_slice %collapsed_5[0, 1024] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_16 = tensor.extract_slice %collapsed_5[0, 2048] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %37 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%36 : tensor<64x1024xf16>) outs(%15 : tensor<64x1024xf32>) {
    ^bb0(%in: f16, %out: f32):
      %67 = arith.extf %in : f16 to f32
      linalg.yield %67 : f32
    } -> tensor<64x1024xf32>
    %38 = linalg.matmul ins(%37, %18 : tensor<64x1024xf32>, tensor<1024x3072xf32>) outs(%20 : tensor<64x3072xf32>) -> tensor<64x3072xf32>
    %39 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%38, %14 : tensor<64x3072xf32>, tensor<3072xf32>) outs(%19 : tensor<64x3072xf32>) {
    ^bb0(%in: f32, %in_26: f32, %out: f32):
      %67 = arith.addf %in, %in_26 : f32
      linalg.yield %67 : f32
    } -> tensor<64x3072xf32>
    %40 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%39 : tensor<64x3072xf32>) outs(%23 : tensor<64x3072xf16>) {
    ^bb0(%in: f32, %out: f16):
      %67 = arith.truncf %in : f32 to f16
      linalg.yield %67 : f16
    } -> tensor<64x3072xf16>
    %extracted_slice_17 = tensor.extract_slice %40[0, 0] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_18 = tensor.extract_slice %40[0, 1024] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_19 = tensor.extract_slice %40[0, 2048] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %41 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_14, %extracted_slice_17 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %42 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%41 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = arith.negf %in : f16
      %68 = math.exp %67 : f16
      %69 = arith.addf %68, %cst_0 : f16
      %70 = arith.divf %cst_0, %69 : f16
      linalg.yield %70 : f16
    } -> tensor<64x1024xf16>
    %43 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_15, %extracted_slice_18 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %44 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%43 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = arith.negf %in : f16
      %68 = math.exp %67 : f16
      %69 = arith.addf %68, %cst_0 : f16
      %70 = arith.divf %cst_0, %69 : f16
      linalg.yield %70 : f16
    } -> tensor<64x1024xf16>
    %45 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_1, %44 : tensor<i64>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: i64, %in_26: f16, %out: f16):
      %67 = arith.sitofp %in : i64 to f16
      %68 = arith.subf %67, %in_26 : f16
      linalg.yield %68 : f16
    } -> tensor<64x1024xf16>
    %46 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%42, %extracted_slice_19 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %47 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_16, %46 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %48 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%47 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = math.tanh %in : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %49 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%45, %48 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %50 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%44, %36 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %51 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%49, %50 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %extracted_slice_20 = tensor.extract_slice %collapsed_6[0, 0] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_21 = tensor.extract_slice %collapsed_6[0, 1024] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_22 = tensor.extract_slice %collapsed_6[0, 2048] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %52 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%51 : tensor<64x1024xf16>) outs(%15 : tensor<64x1024xf32>) {
    ^bb0(%in: f16, %out: f32):
      %67 = arith.extf %in : f16 to f32
      linalg.yield %67 : f32
    } -> tensor<64x1024xf32>
    %53 = linalg.matmul ins(%52, %18 : tensor<64x1024xf32>, tensor<1024x3072xf32>) outs(%20 : tensor<64x3072xf32>) -> tensor<64x3072xf32>
    %54 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%53, %14 : tensor<64x3072xf32>, tensor<3072xf32>) outs(%19 : tensor<64x3072xf32>) {
    ^bb0(%in: f32, %in_26: f32, %out: f32):
      %67 = arith.addf %in, %in_26 : f32
      linalg.yield %67 : f32
    } -> tensor<64x3072xf32>
    %55 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%54 : tensor<64x3072xf32>) outs(%23 : tensor<64x3072xf16>) {
    ^bb0(%in: f32, %out: f16):
      %67 = arith.truncf %in : f32 to f16
      linalg.yield %67 : f16
    } -> tensor<64x3072xf16>
    %extracted_slice_23 = tensor.extract_slice %55[0, 0] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_24 = tensor.extract_slice %55[0, 1024] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %extracted_slice_25 = tensor.extract_slice %55[0, 2048] [64, 1024] [1, 1] : tensor<64x3072xf16> to tensor<64x1024xf16>
    %56 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_20, %extracted_slice_23 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %57 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%56 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = arith.negf %in : f16
      %68 = math.exp %67 : f16
      %69 = arith.addf %68, %cst_0 : f16
      %70 = arith.divf %cst_0, %69 : f16
      linalg.yield %70 : f16
    } -> tensor<64x1024xf16>
    %58 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_21, %extracted_slice_24 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %59 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%58 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = arith.negf %in : f16
      %68 = math.exp %67 : f16
      %69 = arith.addf %68, %cst_0 : f16
      %70 = arith.divf %cst_0, %69 : f16
      linalg.yield %70 : f16
    } -> tensor<64x1024xf16>
    %60 = linalg.generic {indexing_maps = [#map3, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_1, %59 : tensor<i64>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: i64, %in_26: f16, %out: f16):
      %67 = arith.sitofp %in : i64 to f16
      %68 = arith.subf %67, %in_26 : f16
      linalg.yield %68 : f16
    } -> tensor<64x1024xf16>
    %61 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%57, %extracted_slice_25 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %62 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_22, %61 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %63 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%62 : tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %out: f16):
      %67 = math.tanh %in : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %64 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%60, %63 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %65 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%59, %51 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.mulf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    %66 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%64, %65 : tensor<64x1024xf16>, tensor<64x1024xf16>) outs(%25 : tensor<64x1024xf16>) {
    ^bb0(%in: f16, %in_26: f16, %out: f16):
      %67 = arith.addf %in, %in_26 : f16
      linalg.yield %67 : f16
    } -> tensor<64x1024xf16>
    return %66 : tensor<64x1024xf16>
  }
}
