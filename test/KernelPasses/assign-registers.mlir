// RUN: heddle-opt %s --split-input-file --heddle-assign-registers --verify-diagnostics | FileCheck %s

// Three roles in a chain, after a branch that rejoins.
// CHECK-LABEL: gpu.func @chain
// CHECK-SAME:    nvvm.minctasm = 1 : i32, nvvm.reqntid = array<i32: 384, 1, 1>
// CHECK-NOT:     nvvm.setmaxregister
// CHECK:         gpu.barrier
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      nvvm.setmaxregister decrease 40
// CHECK:         else
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        nvvm.setmaxregister increase 256
// CHECK:           else
// CHECK-NEXT:        nvvm.setmaxregister increase 208
gpu.module @kernels {
  gpu.func @chain(%data: memref<4096xf32>) kernel attributes {nvvm.maxntid = array<i32: 384>} {
    %thread = gpu.thread_id x
    %c128 = arith.constant 128 : index
    %c256 = arith.constant 256 : index
    %one = arith.constant 1.0 : f32
    %first = arith.cmpi ult, %thread, %c128 : index
    %second = arith.cmpi ult, %thread, %c256 : index
    scf.if %first {
    }
    gpu.barrier
    scf.if %first {
      memref.store %one, %data[%thread] : memref<4096xf32>
    } else {
      scf.if %second {
        %many = vector.load %data[%thread] : memref<4096xf32>, vector<208xf32>
        vector.store %many, %data[%c128] : memref<4096xf32>, vector<208xf32>
      } else {
        %some = vector.load %data[%thread] : memref<4096xf32>, vector<160xf32>
        vector.store %some, %data[%c256] : memref<4096xf32>, vector<160xf32>
      }
    }
    gpu.return
  }
}

// -----

// CHECK-LABEL: gpu.module @refused
// CHECK-NOT:     nvvm.setmaxregister
// CHECK-NOT:     nvvm.minctasm
gpu.module @refused {
  // expected-warning @+1 {{no registers are assigned in 'heavy': the warpgroups ask for 24 + 248 + 248 = 520 registers per thread}}
  gpu.func @heavy(%data: memref<4096xf32>) kernel attributes {nvvm.reqntid = array<i32: 384>} {
    %thread = gpu.thread_id x
    %c128 = arith.constant 128 : index
    %first = arith.cmpi ult, %thread, %c128 : index
    scf.if %first {
      gpu.barrier
    } else {
      %many = vector.load %data[%c128] : memref<4096xf32>, vector<230xf32>
      gpu.barrier
      vector.store %many, %data[%c128] : memref<4096xf32>, vector<230xf32>
    }
    gpu.return
  }

  // expected-warning @+1 {{it does not give each warpgroup a branch that whole warpgroups take}}
  gpu.func @by_warp() kernel attributes {nvvm.reqntid = array<i32: 384>} {
    %thread = gpu.thread_id x
    %c32 = arith.constant 32 : index
    %first = arith.cmpi ult, %thread, %c32 : index
    scf.if %first {
      gpu.barrier
    } else {
      gpu.barrier
    }
    gpu.return
  }

  // expected-warning @+1 {{its number of threads is not known}}
  gpu.func @unbounded() kernel {
    gpu.return
  }

  // The producers reach their branch only after a barrier in the consumers'.
  // expected-warning @+1 {{the split would not be sound: 'setmaxnreg.inc 232' would wait forever}}
  gpu.func @late(%data: memref<4096xf32>) kernel attributes {nvvm.maxntid = array<i32: 384>} {
    %thread = gpu.thread_id x
    %c128 = arith.constant 128 : index
    %first = arith.cmpi ult, %thread, %c128 : index
    %rest = arith.cmpi uge, %thread, %c128 : index
    scf.if %rest {
      %many = vector.load %data[%c128] : memref<4096xf32>, vector<180xf32>
      vector.store %many, %data[%thread] : memref<4096xf32>, vector<180xf32>
    }
    gpu.barrier
    scf.if %first {
      %x = memref.load %data[%c128] : memref<4096xf32>
      memref.store %x, %data[%thread] : memref<4096xf32>
    }
    gpu.return
  }
}
