// The header compiles after the standard ones, as C and as C++.
// RUN: heddle-compile %s -o %t.o --header=%t.h
// DEFINE: %{headers} = -include assert.h -include errno.h -include limits.h -include math.h \
// DEFINE:   -include stdarg.h -include stddef.h -include stdio.h
// RUN: clang -xc -fsyntax-only %{headers} -include complex.h %t.h -Wno-pragma-once-outside-header
// RUN: clang -xc++ -fsyntax-only %{headers} %t.h -Wno-pragma-once-outside-header

// RUN: FileCheck %s --input-file=%t.h
// CHECK: heddle_status heddle_fn_assert(
// CHECK: heddle_status GEMM(
// CHECK: heddle_status EMBED(

func.func @assert() { return }
func.func @EOF() { return }
func.func @std() { return }
func.func @errno() { return }
func.func @I() { return }
func.func @ERANGE() { return }
func.func @M_PI() { return }
func.func @PATH_MAX() { return }
func.func @offsetof() { return }
func.func @va_list() { return }
func.func @FILE() { return }
func.func @GEMM() { return }
func.func @EMBED() { return }
