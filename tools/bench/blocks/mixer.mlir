#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map2 = affine_map<(d0, d1, d2) -> (d2)>
#map3 = affine_map<(d0, d1, d2) -> (d1, d2)>
#map4 = affine_map<(d0) -> (d0)>
#map5 = affine_map<(d0, d1) -> (d0, d1)>
#map6 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<32x196x512xbf16>, %arg1: tensor<512xbf16>, %arg2: tensor<512xbf16>, %arg3: tensor<256x196xbf16>, %arg4: tensor<256xbf16>, %arg5: tensor<196x256xbf16>, %arg6: tensor<196xbf16>, %arg7: tensor<512xbf16>, %arg8: tensor<512xbf16>, %arg9: tensor<2048x512xbf16>, %arg10: tensor<2048xbf16>, %arg11: tensor<512x2048xbf16>, %arg12: tensor<512xbf16>) -> tensor<32x196x512xbf16> {
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 1.000000e+00 : bf16
    %cst_2 = arith.constant 2.000000e+00 : bf16
    %cst_3 = arith.constant 5.000000e-01 : bf16
    %cst_4 = arith.constant 1.000000e-05 : f64
    %cst_5 = arith.constant 5.120000e+02 : f64
    %cst_6 = arith.constant 5.120000e+02 : f32
    %0 = tensor.empty() : tensor<32x196x512xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<32x196x512xbf16>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<32x196x512xf32>
    %2 = tensor.empty() : tensor<32x196x512xf64>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1 : tensor<32x196x512xf32>) outs(%2 : tensor<32x196x512xf64>) {
    ^bb0(%in: f32, %out: f64):
      %95 = arith.extf %in : f32 to f64
      linalg.yield %95 : f64
    } -> tensor<32x196x512xf64>
    %4 = tensor.empty() : tensor<32x196x1xf64>
    %5 = linalg.fill ins(%cst : f64) outs(%4 : tensor<32x196x1xf64>) -> tensor<32x196x1xf64>
    %6 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%3 : tensor<32x196x512xf64>) outs(%5 : tensor<32x196x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %95 = arith.addf %in, %out : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x1xf64>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%6 : tensor<32x196x1xf64>) outs(%4 : tensor<32x196x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %95 = arith.divf %in, %cst_5 : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x1xf64>
    %8 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3, %7 : tensor<32x196x512xf64>, tensor<32x196x1xf64>) outs(%2 : tensor<32x196x512xf64>) {
    ^bb0(%in: f64, %in_16: f64, %out: f64):
      %95 = arith.subf %in, %in_16 : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x512xf64>
    %9 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8, %8 : tensor<32x196x512xf64>, tensor<32x196x512xf64>) outs(%2 : tensor<32x196x512xf64>) {
    ^bb0(%in: f64, %in_16: f64, %out: f64):
      %95 = arith.mulf %in, %in_16 : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x512xf64>
    %10 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%9 : tensor<32x196x512xf64>) outs(%5 : tensor<32x196x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %95 = arith.addf %in, %out : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x1xf64>
    %11 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10 : tensor<32x196x1xf64>) outs(%4 : tensor<32x196x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %95 = arith.divf %in, %cst_5 : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x1xf64>
    %12 = tensor.empty() : tensor<32x196x1xf32>
    %13 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11 : tensor<32x196x1xf64>) outs(%12 : tensor<32x196x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %95 = arith.truncf %in : f64 to f32
      linalg.yield %95 : f32
    } -> tensor<32x196x1xf32>
    %14 = linalg.fill ins(%cst_0 : f32) outs(%12 : tensor<32x196x1xf32>) -> tensor<32x196x1xf32>
    %15 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1 : tensor<32x196x512xf32>) outs(%14 : tensor<32x196x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %95 = arith.addf %in, %out : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x1xf32>
    %16 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%15 : tensor<32x196x1xf32>) outs(%12 : tensor<32x196x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %95 = arith.divf %in, %cst_6 : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x1xf32>
    %17 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%13 : tensor<32x196x1xf32>) outs(%12 : tensor<32x196x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %95 = arith.truncf %cst_4 : f64 to f32
      %96 = arith.addf %in, %95 : f32
      linalg.yield %96 : f32
    } -> tensor<32x196x1xf32>
    %18 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%17 : tensor<32x196x1xf32>) outs(%12 : tensor<32x196x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %95 = math.rsqrt %in : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x1xf32>
    %19 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %16 : tensor<32x196x512xf32>, tensor<32x196x1xf32>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %95 = arith.subf %in, %in_16 : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x512xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19, %18 : tensor<32x196x512xf32>, tensor<32x196x1xf32>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %95 = arith.mulf %in, %in_16 : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x512xf32>
    %21 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20, %arg1 : tensor<32x196x512xf32>, tensor<512xbf16>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: f32, %in_16: bf16, %out: f32):
      %95 = arith.extf %in_16 : bf16 to f32
      %96 = arith.mulf %in, %95 : f32
      linalg.yield %96 : f32
    } -> tensor<32x196x512xf32>
    %22 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%21, %arg2 : tensor<32x196x512xf32>, tensor<512xbf16>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: f32, %in_16: bf16, %out: f32):
      %95 = arith.extf %in_16 : bf16 to f32
      %96 = arith.addf %in, %95 : f32
      linalg.yield %96 : f32
    } -> tensor<32x196x512xf32>
    %23 = tensor.empty() : tensor<32x196x512xbf16>
    %24 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%22 : tensor<32x196x512xf32>) outs(%23 : tensor<32x196x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %95 = arith.truncf %in : f32 to bf16
      linalg.yield %95 : bf16
    } -> tensor<32x196x512xbf16>
    %25 = tensor.empty() : tensor<32x512x196xbf16>
    %transposed = linalg.transpose ins(%24 : tensor<32x196x512xbf16>) outs(%25 : tensor<32x512x196xbf16>) permutation = [0, 2, 1] 
    %26 = tensor.empty() : tensor<196x256xbf16>
    %transposed_7 = linalg.transpose ins(%arg3 : tensor<256x196xbf16>) outs(%26 : tensor<196x256xbf16>) permutation = [1, 0] 
    %27 = tensor.empty() : tensor<32x196x256xbf16>
    %28 = linalg.generic {indexing_maps = [#map3, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%transposed_7 : tensor<196x256xbf16>) outs(%27 : tensor<32x196x256xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      linalg.yield %in : bf16
    } -> tensor<32x196x256xbf16>
    %29 = tensor.empty() : tensor<32x512x256xf32>
    %30 = linalg.fill ins(%cst_0 : f32) outs(%29 : tensor<32x512x256xf32>) -> tensor<32x512x256xf32>
    %31 = linalg.batch_matmul ins(%transposed, %28 : tensor<32x512x196xbf16>, tensor<32x196x256xbf16>) outs(%30 : tensor<32x512x256xf32>) -> tensor<32x512x256xf32>
    %32 = tensor.empty() : tensor<32x512x256xbf16>
    %33 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%31 : tensor<32x512x256xf32>) outs(%32 : tensor<32x512x256xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %95 = arith.truncf %in : f32 to bf16
      linalg.yield %95 : bf16
    } -> tensor<32x512x256xbf16>
    %34 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%33, %arg4 : tensor<32x512x256xbf16>, tensor<256xbf16>) outs(%32 : tensor<32x512x256xbf16>) {
    ^bb0(%in: bf16, %in_16: bf16, %out: bf16):
      %95 = arith.addf %in, %in_16 : bf16
      linalg.yield %95 : bf16
    } -> tensor<32x512x256xbf16>
    %35 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%34 : tensor<32x512x256xbf16>) outs(%32 : tensor<32x512x256xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %95 = math.sqrt %cst_2 : bf16
      %96 = arith.divf %in, %95 : bf16
      %97 = math.erf %96 : bf16
      %98 = arith.addf %97, %cst_1 : bf16
      %99 = arith.mulf %98, %cst_3 : bf16
      %100 = arith.mulf %in, %99 : bf16
      linalg.yield %100 : bf16
    } -> tensor<32x512x256xbf16>
    %collapsed = tensor.collapse_shape %35 [[0, 1], [2]] : tensor<32x512x256xbf16> into tensor<16384x256xbf16>
    %36 = tensor.empty() : tensor<256x196xbf16>
    %transposed_8 = linalg.transpose ins(%arg5 : tensor<196x256xbf16>) outs(%36 : tensor<256x196xbf16>) permutation = [1, 0] 
    %37 = tensor.empty() : tensor<196xf32>
    %38 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel"]} ins(%arg6 : tensor<196xbf16>) outs(%37 : tensor<196xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<196xf32>
    %39 = tensor.empty() : tensor<16384x256xf32>
    %40 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<16384x256xbf16>) outs(%39 : tensor<16384x256xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<16384x256xf32>
    %41 = tensor.empty() : tensor<256x196xf32>
    %42 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%transposed_8 : tensor<256x196xbf16>) outs(%41 : tensor<256x196xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<256x196xf32>
    %43 = tensor.empty() : tensor<16384x196xf32>
    %44 = linalg.fill ins(%cst_0 : f32) outs(%43 : tensor<16384x196xf32>) -> tensor<16384x196xf32>
    %45 = linalg.matmul ins(%40, %42 : tensor<16384x256xf32>, tensor<256x196xf32>) outs(%44 : tensor<16384x196xf32>) -> tensor<16384x196xf32>
    %46 = linalg.generic {indexing_maps = [#map5, #map6, #map5], iterator_types = ["parallel", "parallel"]} ins(%45, %38 : tensor<16384x196xf32>, tensor<196xf32>) outs(%43 : tensor<16384x196xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %95 = arith.addf %in, %in_16 : f32
      linalg.yield %95 : f32
    } -> tensor<16384x196xf32>
    %47 = tensor.empty() : tensor<16384x196xbf16>
    %48 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%46 : tensor<16384x196xf32>) outs(%47 : tensor<16384x196xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %95 = arith.truncf %in : f32 to bf16
      linalg.yield %95 : bf16
    } -> tensor<16384x196xbf16>
    %expanded = tensor.expand_shape %48 [[0, 1], [2]] output_shape [32, 512, 196] : tensor<16384x196xbf16> into tensor<32x512x196xbf16>
    %transposed_9 = linalg.transpose ins(%expanded : tensor<32x512x196xbf16>) outs(%23 : tensor<32x196x512xbf16>) permutation = [0, 2, 1] 
    %49 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %transposed_9 : tensor<32x196x512xbf16>, tensor<32x196x512xbf16>) outs(%23 : tensor<32x196x512xbf16>) {
    ^bb0(%in: bf16, %in_16: bf16, %out: bf16):
      %95 = arith.addf %in, %in_16 : bf16
      linalg.yield %95 : bf16
    } -> tensor<32x196x512xbf16>
    %50 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%49 : tensor<32x196x512xbf16>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<32x196x512xf32>
    %51 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%50 : tensor<32x196x512xf32>) outs(%2 : tensor<32x196x512xf64>) {
    ^bb0(%in: f32, %out: f64):
      %95 = arith.extf %in : f32 to f64
      linalg.yield %95 : f64
    } -> tensor<32x196x512xf64>
    %52 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%51 : tensor<32x196x512xf64>) outs(%5 : tensor<32x196x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %95 = arith.addf %in, %out : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x1xf64>
    %53 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%52 : tensor<32x196x1xf64>) outs(%4 : tensor<32x196x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %95 = arith.divf %in, %cst_5 : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x1xf64>
    %54 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%51, %53 : tensor<32x196x512xf64>, tensor<32x196x1xf64>) outs(%2 : tensor<32x196x512xf64>) {
    ^bb0(%in: f64, %in_16: f64, %out: f64):
      %95 = arith.subf %in, %in_16 : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x512xf64>
    %55 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%54, %54 : tensor<32x196x512xf64>, tensor<32x196x512xf64>) outs(%2 : tensor<32x196x512xf64>) {
    ^bb0(%in: f64, %in_16: f64, %out: f64):
      %95 = arith.mulf %in, %in_16 : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x512xf64>
    %56 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%55 : tensor<32x196x512xf64>) outs(%5 : tensor<32x196x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %95 = arith.addf %in, %out : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x1xf64>
    %57 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%56 : tensor<32x196x1xf64>) outs(%4 : tensor<32x196x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %95 = arith.divf %in, %cst_5 : f64
      linalg.yield %95 : f64
    } -> tensor<32x196x1xf64>
    %58 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%57 : tensor<32x196x1xf64>) outs(%12 : tensor<32x196x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %95 = arith.truncf %in : f64 to f32
      linalg.yield %95 : f32
    } -> tensor<32x196x1xf32>
    %59 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%50 : tensor<32x196x512xf32>) outs(%14 : tensor<32x196x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %95 = arith.addf %in, %out : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x1xf32>
    %60 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%59 : tensor<32x196x1xf32>) outs(%12 : tensor<32x196x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %95 = arith.divf %in, %cst_6 : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x1xf32>
    %61 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%58 : tensor<32x196x1xf32>) outs(%12 : tensor<32x196x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %95 = arith.truncf %cst_4 : f64 to f32
      %96 = arith.addf %in, %95 : f32
      linalg.yield %96 : f32
    } -> tensor<32x196x1xf32>
    %62 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%61 : tensor<32x196x1xf32>) outs(%12 : tensor<32x196x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %95 = math.rsqrt %in : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x1xf32>
    %63 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%50, %60 : tensor<32x196x512xf32>, tensor<32x196x1xf32>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %95 = arith.subf %in, %in_16 : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x512xf32>
    %64 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%63, %62 : tensor<32x196x512xf32>, tensor<32x196x1xf32>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %95 = arith.mulf %in, %in_16 : f32
      linalg.yield %95 : f32
    } -> tensor<32x196x512xf32>
    %65 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%64, %arg7 : tensor<32x196x512xf32>, tensor<512xbf16>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: f32, %in_16: bf16, %out: f32):
      %95 = arith.extf %in_16 : bf16 to f32
      %96 = arith.mulf %in, %95 : f32
      linalg.yield %96 : f32
    } -> tensor<32x196x512xf32>
    %66 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%65, %arg8 : tensor<32x196x512xf32>, tensor<512xbf16>) outs(%0 : tensor<32x196x512xf32>) {
    ^bb0(%in: f32, %in_16: bf16, %out: f32):
      %95 = arith.extf %in_16 : bf16 to f32
      %96 = arith.addf %in, %95 : f32
      linalg.yield %96 : f32
    } -> tensor<32x196x512xf32>
    %67 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%66 : tensor<32x196x512xf32>) outs(%23 : tensor<32x196x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %95 = arith.truncf %in : f32 to bf16
      linalg.yield %95 : bf16
    } -> tensor<32x196x512xbf16>
    %collapsed_10 = tensor.collapse_shape %67 [[0, 1], [2]] : tensor<32x196x512xbf16> into tensor<6272x512xbf16>
    %68 = tensor.empty() : tensor<512x2048xbf16>
    %transposed_11 = linalg.transpose ins(%arg9 : tensor<2048x512xbf16>) outs(%68 : tensor<512x2048xbf16>) permutation = [1, 0] 
    %69 = tensor.empty() : tensor<2048xf32>
    %70 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel"]} ins(%arg10 : tensor<2048xbf16>) outs(%69 : tensor<2048xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<2048xf32>
    %71 = tensor.empty() : tensor<6272x512xf32>
    %72 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%collapsed_10 : tensor<6272x512xbf16>) outs(%71 : tensor<6272x512xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<6272x512xf32>
    %73 = tensor.empty() : tensor<512x2048xf32>
    %74 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%transposed_11 : tensor<512x2048xbf16>) outs(%73 : tensor<512x2048xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<512x2048xf32>
    %75 = tensor.empty() : tensor<6272x2048xf32>
    %76 = linalg.fill ins(%cst_0 : f32) outs(%75 : tensor<6272x2048xf32>) -> tensor<6272x2048xf32>
    %77 = linalg.matmul ins(%72, %74 : tensor<6272x512xf32>, tensor<512x2048xf32>) outs(%76 : tensor<6272x2048xf32>) -> tensor<6272x2048xf32>
    %78 = linalg.generic {indexing_maps = [#map5, #map6, #map5], iterator_types = ["parallel", "parallel"]} ins(%77, %70 : tensor<6272x2048xf32>, tensor<2048xf32>) outs(%75 : tensor<6272x2048xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %95 = arith.addf %in, %in_16 : f32
      linalg.yield %95 : f32
    } -> tensor<6272x2048xf32>
    %79 = tensor.empty() : tensor<6272x2048xbf16>
    %80 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%78 : tensor<6272x2048xf32>) outs(%79 : tensor<6272x2048xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %95 = arith.truncf %in : f32 to bf16
      linalg.yield %95 : bf16
    } -> tensor<6272x2048xbf16>
    %expanded_12 = tensor.expand_shape %80 [[0, 1], [2]] output_shape [32, 196, 2048] : tensor<6272x2048xbf16> into tensor<32x196x2048xbf16>
    %81 = tensor.empty() : tensor<32x196x2048xbf16>
    %82 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_12 : tensor<32x196x2048xbf16>) outs(%81 : tensor<32x196x2048xbf16>) {
    ^bb0(%in: bf16, %out: bf16):
      %95 = math.sqrt %cst_2 : bf16
      %96 = arith.divf %in, %95 : bf16
      %97 = math.erf %96 : bf16
      %98 = arith.addf %97, %cst_1 : bf16
      %99 = arith.mulf %98, %cst_3 : bf16
      %100 = arith.mulf %in, %99 : bf16
      linalg.yield %100 : bf16
    } -> tensor<32x196x2048xbf16>
    %collapsed_13 = tensor.collapse_shape %82 [[0, 1], [2]] : tensor<32x196x2048xbf16> into tensor<6272x2048xbf16>
    %83 = tensor.empty() : tensor<2048x512xbf16>
    %transposed_14 = linalg.transpose ins(%arg11 : tensor<512x2048xbf16>) outs(%83 : tensor<2048x512xbf16>) permutation = [1, 0] 
    %84 = tensor.empty() : tensor<512xf32>
    %85 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel"]} ins(%arg12 : tensor<512xbf16>) outs(%84 : tensor<512xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<512xf32>
    %86 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%collapsed_13 : tensor<6272x2048xbf16>) outs(%75 : tensor<6272x2048xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<6272x2048xf32>
    %87 = tensor.empty() : tensor<2048x512xf32>
    %88 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%transposed_14 : tensor<2048x512xbf16>) outs(%87 : tensor<2048x512xf32>) {
    ^bb0(%in: bf16, %out: f32):
      %95 = arith.extf %in : bf16 to f32
      linalg.yield %95 : f32
    } -> tensor<2048x512xf32>
    %89 = linalg.fill ins(%cst_0 : f32) outs(%71 : tensor<6272x512xf32>) -> tensor<6272x512xf32>
    %90 = linalg.matmul ins(%86, %88 : tensor<6272x2048xf32>, tensor<2048x512xf32>) outs(%89 : tensor<6272x512xf32>) -> tensor<6272x512xf32>
    %91 = linalg.generic {indexing_maps = [#map5, #map6, #map5], iterator_types = ["parallel", "parallel"]} ins(%90, %85 : tensor<6272x512xf32>, tensor<512xf32>) outs(%71 : tensor<6272x512xf32>) {
    ^bb0(%in: f32, %in_16: f32, %out: f32):
      %95 = arith.addf %in, %in_16 : f32
      linalg.yield %95 : f32
    } -> tensor<6272x512xf32>
    %92 = tensor.empty() : tensor<6272x512xbf16>
    %93 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%91 : tensor<6272x512xf32>) outs(%92 : tensor<6272x512xbf16>) {
    ^bb0(%in: f32, %out: bf16):
      %95 = arith.truncf %in : f32 to bf16
      linalg.yield %95 : bf16
    } -> tensor<6272x512xbf16>
    %expanded_15 = tensor.expand_shape %93 [[0, 1], [2]] output_shape [32, 196, 512] : tensor<6272x512xbf16> into tensor<32x196x512xbf16>
    %94 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%49, %expanded_15 : tensor<32x196x512xbf16>, tensor<32x196x512xbf16>) outs(%23 : tensor<32x196x512xbf16>) {
    ^bb0(%in: bf16, %in_16: bf16, %out: bf16):
      %95 = arith.addf %in, %in_16 : bf16
      linalg.yield %95 : bf16
    } -> tensor<32x196x512xbf16>
    return %94 : tensor<32x196x512xbf16>
  }
}
