// Names that C or its library has taken get a prefix, so the header compiles.
// RUN: heddle-compile %s -o %t.o --header=%t.h && cc -fsyntax-only %t.h && clang++ -x c++-header -fsyntax-only %t.h
// RUN: FileCheck %s --input-file=%t.h

// CHECK: heddle_status heddle_fn_linux(
func.func @linux() { return }
// CHECK: heddle_status heddle_fn_int64_t(
func.func @int64_t() { return }
// CHECK: heddle_status heddle_fn_signal(
func.func @signal() { return }
// CHECK: heddle_status heddle_fn_cuInit(
func.func @cuInit() { return }
// CHECK: heddle_status llvm_layer(
func.func @llvm.layer() { return }
// CHECK: heddle_status llvm_layer_0(
func.func @"llvm-layer"() { return }

// Returning an array only reads it.
// CHECK:      heddle_status same(
// CHECK-NEXT:   const void *arg0
func.func @same(%a: tensor<8xf32>) -> tensor<8xf32> { return %a : tensor<8xf32> }
