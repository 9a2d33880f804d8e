// RUN: heddle-opt %s --heddle-bind-stream | FileCheck %s

// CHECK-LABEL: func @launches
// CHECK:         %[[STREAM:.*]] = llvm.call @heddleGetStream()
// CHECK-NEXT:    gpu.launch_func <%[[STREAM]] : !llvm.ptr>
// CHECK-NEXT:    gpu.launch_func <%arg1 : !llvm.ptr>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @idle() kernel {
      gpu.return
    }
  }
  func.func @launches(%n: index, %own: !llvm.ptr) {
    gpu.launch_func @kernels::@idle blocks in (%n, %n, %n) threads in (%n, %n, %n)
    gpu.launch_func <%own : !llvm.ptr> @kernels::@idle blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}
