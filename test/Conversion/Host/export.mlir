// RUN: heddle-opt %s --split-input-file --heddle-export-functions --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func private @select.body(%arg0: memref<8x8xf16>, %arg1: f16, %arg2: i1, %arg3: memref<8x8xf32>) {
// CHECK:         llvm.call @heddleAssert
// CHECK-NEXT:    heddle.gemm {{.*}} outs(%arg3 :
// CHECK-LABEL: func.func @heddle_fn_select(%arg0: !llvm.ptr, %arg1: f32, %arg2: i32, %arg3: !llvm.ptr, %arg4: !llvm.ptr)
// CHECK:         llvm.call @heddleBeginCall(%arg4)
// CHECK-COUNT-2: llvm.call @heddleCheckArray
// CHECK:         llvm.call @heddleCheckAllDisjoint
// CHECK-NEXT:    call @select.body
// CHECK-NEXT:    %[[STATUS:.*]] = llvm.call @heddleEndCall()
// CHECK-NEXT:    return %[[STATUS]]
func.func @select(%a: memref<8x8xf16>, %unused: f16, %ok: i1) -> memref<8x8xf32> {
  cf.assert %ok, "not ok"
  %c = gpu.alloc() : memref<8x8xf32>
  heddle.gemm %a, %a : memref<8x8xf16>, memref<8x8xf16> outs(%c : memref<8x8xf32>) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  return %c : memref<8x8xf32>
}

// -----

func.func @host_work(%a: memref<8xf32>, %x: f32) {
  // expected-error @+1 {{'linalg.fill' would have the host touch an array in device memory}}
  linalg.fill ins(%x : f32) outs(%a : memref<8xf32>)
  return
}

// -----

// CHECK-LABEL: func.func @dynamic(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64, %arg3: !llvm.ptr)
func.func @dynamic(%a: memref<?xf32, strided<[?]>>) {
  return
}

// -----

// expected-error @+1 {{cannot export @scalar: result0 ('f32') has a type that the C interface lacks}}
func.func @scalar(%x: f32) -> f32 {
  return %x : f32
}

// -----

// expected-error @+1 {{@elsewhere has no body to compile}}
func.func private @elsewhere()

// -----

func.func @waits() {
  // expected-error @+1 {{'gpu.wait' cannot be in a library}}
  gpu.wait
  return
}
