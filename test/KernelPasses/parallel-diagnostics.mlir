// Measuring one module's kernels does not silence the passes on the others.
// RUN: heddle-opt %s -o /dev/null 2>&1 \
// RUN:   --pass-pipeline='builtin.module(gpu.module(heddle-enable-smem-spilling{explain=true}))' \
// RUN:   | grep remark: | count 6

gpu.module @m0 {
  llvm.func @k0(%p: !llvm.ptr<1>) attributes {nvvm.kernel} {
    llvm.return
  }
}
gpu.module @m1 {
  llvm.func @k1(%p: !llvm.ptr<1>) attributes {nvvm.kernel} {
    llvm.return
  }
}
gpu.module @m2 {
  llvm.func @k2(%p: !llvm.ptr<1>) attributes {nvvm.kernel} {
    llvm.return
  }
}
gpu.module @m3 {
  llvm.func @k3(%p: !llvm.ptr<1>) attributes {nvvm.kernel} {
    llvm.return
  }
}
gpu.module @m4 {
  llvm.func @k4(%p: !llvm.ptr<1>) attributes {nvvm.kernel} {
    llvm.return
  }
}
gpu.module @m5 {
  llvm.func @k5(%p: !llvm.ptr<1>) attributes {nvvm.kernel} {
    llvm.return
  }
}
