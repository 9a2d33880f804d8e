// RUN: heddle-opt %s --split-input-file --heddle-mark-grid-constants --verify-diagnostics | FileCheck %s

!table = !llvm.array<1000 x i32>

// CHECK-LABEL: llvm.func @reads(%arg0: !llvm.ptr {llvm.byval = !llvm.array<1000 x i32>, nvvm.grid_constant}
llvm.func @reads(%table: !llvm.ptr {llvm.byval = !table}, %i: i32, %out: !llvm.ptr) attributes {nvvm.kernel} {
  %place = llvm.getelementptr %table[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %entry = llvm.load %place : !llvm.ptr -> i32
  llvm.store %entry, %out : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @as_value(%arg0: !llvm.ptr {llvm.byval = !llvm.array<1000 x i32>, nvvm.grid_constant}
// CHECK-NOT:     llvm.alloca
// CHECK:         llvm.getelementptr %arg0
llvm.func @as_value(%table: !table, %i: i32, %out: !llvm.ptr) attributes {nvvm.kernel} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %copy = llvm.alloca %one x !table : (i32) -> !llvm.ptr
  llvm.store %table, %copy : !table, !llvm.ptr
  %place = llvm.getelementptr %copy[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %entry = llvm.load %place : !llvm.ptr -> i32
  llvm.store %entry, %out : i32, !llvm.ptr
  llvm.return
}

llvm.func @clear(%place: !llvm.ptr, %zero: i32) {
  // expected-warning @+1 {{this may write parameter 0, so every thread copies all of it to local memory}}
  llvm.store %zero, %place : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @writes(%arg0: !llvm.ptr {llvm.byval = !llvm.array<1000 x i32>}
llvm.func @writes(%table: !llvm.ptr {llvm.byval = !table}, %i: i32) attributes {nvvm.kernel} {
  %place = llvm.getelementptr %table[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.call @clear(%place, %i) : (!llvm.ptr, i32) -> ()
  llvm.return
}

// -----

gpu.module @limits [#nvvm.target<chip = "sm_90", features = "+ptx81">] {
  llvm.func @at_the_limit(%a: !llvm.ptr {llvm.byval = !llvm.array<8191 x i32>}) attributes {nvvm.kernel} {
    llvm.return
  }
  // expected-error @+1 {{'over' has 32765 bytes of parameters, and sm_90 allows 32764}}
  llvm.func @over(%a: !llvm.ptr {llvm.byval = !llvm.array<8191 x i32>}, %b: i8) attributes {nvvm.kernel} {
    llvm.return
  }
}

// -----

gpu.module @old [#nvvm.target<chip = "sm_90", features = "+ptx80">] {
  // expected-error @+1 {{'padded' has 4104 bytes of parameters, and PTX 8.0 allows 4096}}
  llvm.func @padded(%a: i8, %b: !llvm.array<512 x f64>) attributes {nvvm.kernel} {
    llvm.return
  }
}
