// RUN: heddle-opt %s --split-input-file --heddle-verify-registers --verify-diagnostics -o /dev/null
// RUN: mlir-opt %load-passes %s --split-input-file --verify-diagnostics -o /dev/null \
// RUN:   --pass-pipeline='builtin.module(heddle-verify-registers)'

func.func private @is_producer() -> i1 {
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %all = arith.constant -1 : i32
  %c0 = arith.constant 0 : i32
  %c7 = arith.constant 7 : i32
  %c31 = arith.constant 31 : i32
  %own = arith.shrui %thread, %c7 : i32
  %role = nvvm.shfl.sync idx %all, %own, %c0, %c31 : i32 -> i32
  %first = arith.cmpi eq, %role, %c0 : i32
  return %first : i1
}

// expected-note @+1 {{168 at entry follows from launch bounds (384, 1)}}
llvm.func @overdrawn() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 384>, nvvm.minctasm = 1 : i32} {
  %producer = func.call @is_producer() : () -> i1
  scf.if %producer {
    // expected-note @+1 {{lower this to 24, or the consumers to 232}}
    nvvm.setmaxregister decrease 32
  } else {
    // expected-error @+1 {{'setmaxnreg.inc 240' would wait forever: the warpgroups ask for 32 + 240 + 240 = 512 registers per thread, and the block owns 3 x 168 = 504}}
    nvvm.setmaxregister increase 240
  }
  llvm.return
}

// expected-note @+1 {{168 at entry}}
llvm.func @no_release() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 384>, nvvm.minctasm = 1 : i32} {
  %producer = func.call @is_producer() : () -> i1
  scf.if %producer {
  } else {
    %count = llvm.mlir.constant(232 : i32) : i32
    // expected-error @+2 {{would wait forever: no warpgroup releases registers; the warpgroups ask for 168 + 232 + 232}}
    // expected-note @+1 {{run 'setmaxnreg.dec 40' in the other warpgroups first}}
    llvm.call_intrinsic "llvm.nvvm.setmaxnreg.inc.sync.aligned.u32"(%count) : (i32) -> ()
  }
  llvm.return
}

llvm.mlir.global internal @barriers() {addr_space = 3 : i32} : !llvm.array<2 x i64>

llvm.func @behind_a_wait() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 384>, nvvm.minctasm = 1 : i32} {
  %producer = func.call @is_producer() : () -> i1
  %c0 = arith.constant 0 : i32
  %c256 = arith.constant 256 : i32
  %other = llvm.mlir.addressof @barriers : !llvm.ptr<3>
  %done = llvm.getelementptr %other[0, 1] : (!llvm.ptr<3>) -> !llvm.ptr<3>, !llvm.array<2 x i64>
  nvvm.mbarrier.init %done, %c256 : !llvm.ptr<3>, i32
  nvvm.barrier
  scf.if %producer {
    // expected-note @+1 {{the wait is here}}
    nvvm.mbarrier.try_wait.parity %done, %c0, %c256 : !llvm.ptr<3>, i32, i32
    // expected-note @+1 {{move 'setmaxnreg.dec 24' above the wait}}
    nvvm.inline_ptx "setmaxnreg.dec.sync.aligned.u32 24;"
  } else {
    nvvm.mbarrier.arrive %other : !llvm.ptr<3>
    // expected-error @+1 {{released only after a wait that depends on the warps that need them}}
    nvvm.setmaxregister increase 232
    nvvm.mbarrier.arrive %done : !llvm.ptr<3>
  }
  llvm.return
}

// Adding up these counts would raise a false alarm.
llvm.func @phases(%rounds: i32) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 384>, nvvm.maxnreg = 168 : i32} {
  %producer = func.call @is_producer() : () -> i1
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.if %producer {
    scf.for %i = %c0 to %rounds step %c1 : i32 {
      nvvm.setmaxregister decrease 40
      nvvm.barrier
      nvvm.setmaxregister increase 256
      nvvm.barrier
    }
  } else {
    scf.for %i = %c0 to %rounds step %c1 : i32 {
      nvvm.setmaxregister increase 232
      nvvm.barrier
      nvvm.setmaxregister decrease 120
      nvvm.barrier
    }
  }
  llvm.return
}

llvm.func @elsewhere()

llvm.func @hidden() attributes {nvvm.kernel, nvvm.reqntid = array<i32: 256>, nvvm.minctasm = 2 : i32} {
  nvvm.setmaxregister decrease 40
  // expected-warning @+1 {{cannot follow this code, which is indirect, recursive, external or unreadable}}
  llvm.call @elsewhere() : () -> ()
  llvm.return
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels [#nvvm.target<chip = "sm_90a">] {
    gpu.func @by_row() kernel attributes {nvvm.maxnreg = 168 : i32} {
      %row = gpu.thread_id y
      %c0 = arith.constant 0 : index
      %first = arith.cmpi eq, %row, %c0 : index
      scf.if %first {
        // expected-error @+2 {{only 96 threads of warpgroup 0 run 'setmaxnreg.dec 24'; all 128 must}}
        // expected-note @+1 {{move it to where threads 0 to 127 all run it}}
        nvvm.setmaxregister decrease 24
      } else {
        nvvm.setmaxregister increase 232
      }
      gpu.return
    }
    // expected-note @+1 {{it takes exactly 384 threads}}
    gpu.func @fixed() kernel attributes {nvvm.reqntid = array<i32: 384, 1, 1>} {
      gpu.return
    }
    // expected-note @+2 {{168 at entry follows from maxnreg 168}}
    // expected-note @+1 {{limit it to 128}}
    gpu.func @heavy() kernel attributes {nvvm.maxnreg = 168 : i32} {
      nvvm.setmaxregister decrease 24
      gpu.return
    }
  }
  func.func @host() {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c96 = arith.constant 96 : index
    %c128 = arith.constant 128 : index
    gpu.launch_func @kernels::@by_row blocks in (%c1, %c1, %c1) threads in (%c128, %c3, %c1)
    gpu.launch_func @kernels::@by_row blocks in (%c1, %c1, %c1) threads in (%c96, %c4, %c1)
    // expected-error @+1 {{'fixed' is launched with 128 threads, which contradicts its bounds}}
    gpu.launch_func @kernels::@fixed blocks in (%c1, %c1, %c1) threads in (%c128, %c1, %c1)
    // expected-error @+1 {{'heavy' cannot be launched with 512 threads: they can start with 128 registers each, and it takes 168}}
    gpu.launch_func @kernels::@heavy blocks in (%c1, %c1, %c1) threads in (%c128, %c4, %c1)
    return
  }
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  // expected-note @+1 {{compile for sm_90a, sm_100a or sm_120a}}
  gpu.func @plain_hopper() kernel {
    // expected-error @+1 {{sm_90 has no setmaxnreg}}
    nvvm.setmaxregister decrease 24
    gpu.return
  }
}
