// Each side touches only its own memory, however an array gets there.
// RUN: heddle-opt %s --split-input-file --verify-diagnostics --heddle-lower-program | FileCheck %s

!m = memref<64x64xf32>
func.func private @first(%m: !m) -> f32 attributes {no_inline} {
  %i = arith.constant 0 : index
  // expected-error @+1 {{'memref.load' would have the host touch an array in device memory}}
  %x = memref.load %m[%i, %i] : !m
  return %x : f32
}
func.func @through_a_call(%a: !m, %p: i1) -> f32 {
  // expected-note @+1 {{the array is allocated here}}
  %c = gpu.alloc () : !m
  %either = arith.select %p, %c, %a : !m
  %x = call @first(%either) : (!m) -> f32
  return %x : f32
}

// -----

!m = memref<64x64xf32>
func.func private @read_file(!m)
func.func @host_array(%c: !m) {
  // expected-note @+1 {{it comes from this 'memref.alloc'}}
  %a = memref.alloc() : !m
  call @read_file(%a) : (!m) -> ()
  // expected-error @+1 {{the kernel gets an array that is in host memory}}
  linalg.matmul ins(%a, %a : !m, !m) outs(%c : !m)
  return
}

// -----

// What the host reads stays there with its ops, and copies cross over.
// CHECK-LABEL: llvm.func @both_sides
// CHECK:         llvm.call @malloc
// CHECK:         llvm.store
// CHECK:         llvm.call @mgpuMemcpy
// CHECK:         gpu.launch_func
// CHECK:         llvm.call @mgpuMemcpy
// CHECK:         llvm.call @mgpuStreamSynchronize
// CHECK:         llvm.load
!m = memref<64x64xf32>
func.func @both_sides(%a: !m, %c: !m, %x: f32, %i: index) -> f32 {
  %host = memref.alloc() : !m
  linalg.fill ins(%x : f32) outs(%host : !m)
  memref.copy %host, %c : !m to !m
  linalg.add ins(%a, %c : !m, !m) outs(%c : !m)
  memref.copy %c, %host : !m to !m
  %y = memref.load %host[%i, %i] : !m
  return %y : f32
}

// -----

// A temporary that a kernel writes is on the device, although it is copied from.
// CHECK-LABEL: llvm.func @copied_back
// CHECK:         llvm.call @mgpuMemAlloc
// CHECK:         llvm.call @mgpuMemcpy
// CHECK:         llvm.call @mgpuMemFree
!m = memref<64x64xf32>
func.func @copied_back(%a: !m, %host: !m) {
  %c = memref.alloc() : !m
  linalg.matmul ins(%a, %a : !m, !m) outs(%c : !m)
  gpu.memcpy %host, %c : !m, !m
  return
}
