// Holds 64 values at once in 24 registers.
gpu.module @kernels {
  llvm.func @hold(%data: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.maxnreg = 24 : i32} {
    %all = llvm.load volatile %data : !llvm.ptr<1> -> vector<64xf32>
    nvvm.barrier
    %squares = llvm.fmul %all, %all : vector<64xf32>
    llvm.store volatile %squares, %data : vector<64xf32>, !llvm.ptr<1>
    llvm.return
  }
}
