// A library for an older chip runs on Hopper through its embedded PTX.
// Options: --chip=sm_80
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scaled_exp(%values: memref<300xf32>, %scale: f32) kernel {
      %i = gpu.thread_id x
      %x = memref.load %values[%i] : memref<300xf32>
      %scaled = arith.mulf %x, %scale : f32
      %y = math.exp %scaled : f32
      memref.store %y, %values[%i] : memref<300xf32>
      gpu.return
    }
  }
  func.func @scaled_exp(%values: memref<300xf32>, %scale: f32) {
    %one = arith.constant 1 : index
    %threads = arith.constant 300 : index
    gpu.launch_func @kernels::@scaled_exp blocks in (%one, %one, %one)
        threads in (%threads, %one, %one) args(%values : memref<300xf32>, %scale : f32)
    return
  }
}
