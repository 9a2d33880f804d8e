// Each consumer thread holds 176 values across a barrier, which 168 registers cannot.
// Passes: --heddle-assign-registers
!rows = memref<256x176xf32>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scale(%rows: !rows, %factors: memref<128xf32>)
        workgroup(%staged: memref<128xf32, #gpu.address_space<workgroup>>) kernel {
      %c0 = arith.constant 0 : index
      %c128 = arith.constant 128 : index
      %thread = gpu.thread_id x
      %producer = arith.cmpi ult, %thread, %c128 : index
      scf.if %producer {
        %factor = memref.load %factors[%thread] : memref<128xf32>
        memref.store %factor, %staged[%thread] : memref<128xf32, #gpu.address_space<workgroup>>
        gpu.barrier
      } else {
        %row = arith.subi %thread, %c128 : index
        %values = vector.load %rows[%row, %c0] : !rows, vector<176xf32>
        gpu.barrier
        %which = arith.remui %row, %c128 : index
        %factor = memref.load %staged[%which] : memref<128xf32, #gpu.address_space<workgroup>>
        %factors176 = vector.broadcast %factor : f32 to vector<176xf32>
        %scaled = arith.mulf %values, %factors176 : vector<176xf32>
        vector.store %scaled, %rows[%row, %c0] : !rows, vector<176xf32>
      }
      gpu.return
    }
  }
  func.func @scale(%rows: !rows, %factors: memref<128xf32>) {
    %one = arith.constant 1 : index
    %threads = arith.constant 384 : index
    gpu.launch_func @kernels::@scale blocks in (%one, %one, %one) threads in (%threads, %one, %one)
        args(%rows : !rows, %factors : memref<128xf32>)
    return
  }
}
