// A function that a linalg body calls goes into the kernel.
// RUN: heddle-compile %s | FileCheck %s
// CHECK: add.rn.f32
// RUN: heddle-compile %s -o %t.so
// RUN: env LD_LIBRARY_PATH=%mock-driver %python %root/test/Runtime/Inputs/call.py %t.so | grep -q launch

func.func private @twice(%x: f32) -> f32 attributes {no_inline} {
  %y = arith.addf %x, %x : f32
  return %y : f32
}
func.func @f(%a: memref<8xf32>, %b: memref<8xf32>) {
  linalg.map ins(%a : memref<8xf32>) outs(%b : memref<8xf32>) (%x: f32, %old: f32) {
    %y = func.call @twice(%x) : (f32) -> f32
    linalg.yield %y : f32
  }
  return
}
