// Kernels of one name in two modules both reach the one PTX file.
// RUN: heddle-compile %s --chip=sm_80 | FileCheck %s
// RUN: heddle-compile %s --chip=sm_80 -o %t.so
// RUN: env LD_LIBRARY_PATH=%mock-driver %python %root/test/Runtime/Inputs/call.py %t.so both \
// RUN:   | grep ^launch | count 2

// CHECK: .entry fill(
// CHECK: st.global.b32 {{.*}}, 1;
// CHECK: .entry fill_0(
// CHECK: st.global.b32 {{.*}}, 2;
module attributes {gpu.container_module} {
  gpu.module @first {
    gpu.func @fill(%out: memref<i32>) kernel {
      %value = arith.constant 1 : i32
      memref.store %value, %out[] : memref<i32>
      gpu.return
    }
  }
  gpu.module @second {
    gpu.func @fill(%out: memref<i32>) kernel {
      %value = arith.constant 2 : i32
      memref.store %value, %out[] : memref<i32>
      gpu.return
    }
  }
  func.func @both(%out: memref<i32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @first::@fill blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%out : memref<i32>)
    gpu.launch_func @second::@fill blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%out : memref<i32>)
    return
  }
}
