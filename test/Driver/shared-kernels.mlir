// Layers that are alike share their kernels, and the report still lists each GEMM.
// RUN: heddle-compile %s -o %t.ptx --report=%t.json
// RUN: grep -c '.entry' %t.ptx | grep -x 2
// RUN: grep -c '"key"' %t.json | grep -x 3

// The output does not depend on the number of threads.
// RUN: heddle-compile %root/tools/bench/blocks/t5_cross.mlir -o %t.cubin
// RUN: taskset -c 0 heddle-compile %root/tools/bench/blocks/t5_cross.mlir -o %t.one.cubin
// RUN: cmp %t.cubin %t.one.cubin

!m = tensor<256x256xf16>
func.func @layers(%x: !m, %w: !m, %c: !m) -> !m {
  %y = linalg.matmul ins(%x, %w : !m, !m) outs(%c : !m) -> !m
  %z = linalg.matmul ins(%y, %w : !m, !m) outs(%c : !m) -> !m
  %s = linalg.matmul ins(%z, %w : !m, !m) outs(%c : !m) -> !m
  %r = math.tanh %s : !m
  return %r : !m
}
