// A whole program: it multiplies on the GPU, and returns 0 if a loop on the host agrees.
!a = memref<200x1024xf16>
!b = memref<1024x136xf16>
!c = memref<200x136xf32>

func.func @multiply(%a: !a, %b: !b, %c: !c) {
  linalg.matmul {heddle.schedule = #heddle.schedule<split = 4>} ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// Small integers, whose sums are exact.
func.func @element(%row: index, %column: index) -> f16 {
  %modulus = arith.constant 7 : index
  %product = arith.muli %row, %column : index
  %mixed = arith.addi %product, %row : index
  %rest = arith.remui %mixed, %modulus : index
  %integer = arith.index_cast %rest : index to i32
  %real = arith.sitofp %integer : i32 to f16
  return %real : f16
}

func.func @main() -> i32 {
  %zero = arith.constant 0.0 : f32
  %a = memref.alloc() : !a
  %b = memref.alloc() : !b
  %c = memref.alloc() : !c
  affine.for %k = 0 to 1024 {
    affine.for %m = 0 to 200 {
      %x = func.call @element(%m, %k) : (index, index) -> f16
      memref.store %x, %a[%m, %k] : !a
    }
    affine.for %n = 0 to 136 {
      %x = func.call @element(%k, %n) : (index, index) -> f16
      memref.store %x, %b[%k, %n] : !b
    }
  }

  %a_gpu = gpu.alloc () : !a
  %b_gpu = gpu.alloc () : !b
  %c_gpu = gpu.alloc () : !c
  gpu.memcpy %a_gpu, %a : !a, !a
  gpu.memcpy %b_gpu, %b : !b, !b
  gpu.memset %c_gpu, %zero : !c, f32
  call @multiply(%a_gpu, %b_gpu, %c_gpu) : (!a, !b, !c) -> ()
  gpu.memcpy %c, %c_gpu : !c, !c
  gpu.dealloc %a_gpu : !a
  gpu.dealloc %b_gpu : !b
  gpu.dealloc %c_gpu : !c

  %false = arith.constant false
  %wrong = affine.for %place = 0 to 27200 iter_args(%so_far = %false) -> i1 {
    %m = affine.apply affine_map<(i) -> (i floordiv 136)>(%place)
    %n = affine.apply affine_map<(i) -> (i mod 136)>(%place)
    %expected = affine.for %k = 0 to 1024 iter_args(%sum = %zero) -> f32 {
      %x = memref.load %a[%m, %k] : !a
      %y = memref.load %b[%k, %n] : !b
      %term = arith.mulf %x, %y : f16
      %wide = arith.extf %term : f16 to f32
      %next = arith.addf %sum, %wide : f32
      affine.yield %next : f32
    }
    %found = memref.load %c[%m, %n] : !c
    %differs = arith.cmpf une, %found, %expected : f32
    %any = arith.ori %so_far, %differs : i1
    affine.yield %any : i1
  }
  %two = arith.constant 2 : i32
  %none = arith.constant 0 : i32
  %status = arith.select %wrong, %two, %none : i32
  return %status : i32
}
