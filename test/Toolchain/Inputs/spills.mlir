// Holds 64 values at once in 32 registers.
gpu.module @kernels {
  llvm.func @hold(%data: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.maxnreg = 32 : i32} {
    %all = llvm.load volatile %data : !llvm.ptr<1> -> vector<64xf32>
    nvvm.barrier
    llvm.store volatile %all, %data : vector<64xf32>, !llvm.ptr<1>
    llvm.return
  }
}
