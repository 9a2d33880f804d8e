// By every route, a loop over GEMMs holds no more than its inputs, a copy, and two trips' results.
// DEFINE: %{run} = env LD_LIBRARY_PATH=%mock-driver MOCK_DISTINCT=1
// DEFINE: %{runner} = %{run} mlir-runner --shared-libs=%libraries/libHeddleRuntime.so --entry-point-result=void
// DEFINE: %{peak} = awk '/^allocate/ { if (++live > peak) peak = live } /^free/ { --live } /^launch/ { ++launches } END { print launches, peak }'

// RUN: sed '/^func.func @main/,$d' %s | heddle-compile - -o %t.so --manifest=%t.json
// RUN: %{run} %python %S/Inputs/call.py %t.so steps | %{peak} | FileCheck %s
// RUN: heddle-opt %s --heddle-lower-program --gpu-module-to-binary=format=isa | %{runner} | %{peak} | FileCheck %s
// RUN: heddle-opt %s --heddle-lower-to-nvvm --heddle-host-to-llvm --gpu-module-to-binary=format=isa \
// RUN:   | %{runner} | %{peak} | FileCheck %s
// CHECK: {{^50 [2-5]$}}

!m = tensor<64x64xf16>
func.func @steps(%x: !m, %w: !m) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c50 = arith.constant 50 : index
  %r = scf.for %i = %c0 to %c50 step %c1 iter_args(%s = %x) -> !m {
    %y = linalg.matmul ins(%s, %w : !m, !m) outs(%s : !m) -> !m
    scf.yield %y : !m
  }
  return %r : !m
}

func.func @main() {
  %m = gpu.alloc () : memref<64x64xf16>
  %x = bufferization.to_tensor %m restrict writable : memref<64x64xf16> to !m
  %n = gpu.alloc () : memref<64x64xf16>
  %w = bufferization.to_tensor %n restrict : memref<64x64xf16> to !m
  %y = call @steps(%x, %w) : (!m, !m) -> !m
  return
}
