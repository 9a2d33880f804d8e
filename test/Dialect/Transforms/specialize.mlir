// RUN: heddle-opt %s --split-input-file --heddle-specialize --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @pipelined
// CHECK:       heddle.launch "pipelined_kernel" clusters(%c4) persistent cluster_shape([2, 1]) {
// CHECK-NEXT:    heddle.channel @ring stages(3) [!heddle.tile<128x32xf16, row_major, swizzle = 64>, !heddle.tile<32x80xf16, row_major, swizzle = 32>]
// CHECK-NEXT:    heddle.role @load warpgroups(1) captures(%arg0, %arg1 :
// CHECK:           %[[SLOT:.*]] = heddle.acquire @ring
// CHECK-NEXT:      heddle.copy {{.*}} into %[[SLOT]][0] clipped(true) :
// CHECK-NEXT:      heddle.copy {{.*}} into %[[SLOT]][1] multicast(0)
// CHECK-NEXT:      heddle.commit %[[SLOT]]
// CHECK:         heddle.role @compute warpgroups(2) registers(200) captures(%arg2 :
// CHECK:           %[[FIRST:.*]] = heddle.wait @ring
// CHECK:           %[[START:.*]] = heddle.mma %{{[0-9]+}}, %{{[0-9]+}} :
// CHECK:           %[[LOOP:.*]]:2 = scf.for {{.*}} to %c7_i32 {{.*}} iter_args(%[[SUMS:.*]] = %[[START]], %[[PREVIOUS:.*]] = %[[FIRST]])
// CHECK-NEXT:        %[[NEXT:.*]] = heddle.wait @ring
// CHECK:             %[[RUNNING:.*]] = heddle.mma {{.*}} plus %[[SUMS]]
// CHECK-NEXT:        %[[LAGGING:.*]] = heddle.mma_wait %[[RUNNING]] pending(1)
// CHECK-NEXT:        heddle.release %[[PREVIOUS]]
// CHECK-NEXT:        scf.yield %[[LAGGING]], %[[NEXT]]
// CHECK:           %[[DONE:.*]] = heddle.mma_wait %[[LOOP]]#0 pending(0)
// CHECK-NEXT:      heddle.release %[[LOOP]]#1
// CHECK-NEXT:      heddle.store %[[DONE]]
func.func @pipelined(%a: memref<264x200xf16>, %b: memref<200x88xf16>, %c: memref<264x88xf32>) {
  heddle.gemm %a, %b : memref<264x200xf16>, memref<200x88xf16> outs(%c : memref<264x88xf32>)
      schedule(#heddle.schedule<tile = 128x80x32, stages = 3, consumers = 2x1, cluster = 2x1,
                                min_blocks = 1, group = 8, consumer_registers = 200>) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  return
}

// -----

#one = #heddle.schedule<tile = 64x64x64, stages = 1, consumers = 1x1, cluster = 1x1, min_blocks = 1, group = 1>

// With one stage, a slot goes back before the next is waited for.
// CHECK-LABEL: func @one_stage
// CHECK-NOT:     pending(1)
// CHECK:         %[[SLOT:.*]] = heddle.wait @ring
// CHECK:         heddle.mma_wait {{.*}} pending(0)
// CHECK-NEXT:    heddle.release %[[SLOT]]
// CHECK:         scf.for
// CHECK-NOT:     pending(1)
func.func @one_stage(%a: memref<128x128xf16>, %c: memref<128x128xf32>) {
  heddle.gemm %a, %a : memref<128x128xf16>, memref<128x128xf16> outs(%c : memref<128x128xf32>) schedule(#one) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  return
}

// CHECK-LABEL: func @no_steps
// CHECK-NOT:     heddle.channel
// CHECK:         %[[ZERO:.*]] = heddle.zero
// CHECK-NEXT:    heddle.store %[[ZERO]]
func.func @no_steps(%a: memref<8x0xf16>, %b: memref<0x8xf16>, %c: memref<8x8xf32>) {
  heddle.gemm %a, %b : memref<8x0xf16>, memref<0x8xf16> outs(%c : memref<8x8xf32>) schedule(#one) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  return
}

// CHECK-LABEL: func @no_rows
// CHECK-NEXT:    return
func.func @no_rows(%a: memref<0x8xf16>, %b: memref<8x8xf16>, %c: memref<0x8xf32>) {
  heddle.gemm %a, %b : memref<0x8xf16>, memref<8x8xf16> outs(%c : memref<0x8xf32>) schedule(#one) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  return
}

// -----

func.func @unscheduled(%a: memref<8x8xf16>, %c: memref<8x8xf32>) {
  // expected-error @+1 {{has no complete schedule; run heddle-select-schedule first}}
  heddle.gemm %a, %a : memref<8x8xf16>, memref<8x8xf16> outs(%c : memref<8x8xf32>) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  return
}

// -----

!a = memref<2000000000x8xf16>
!c = memref<2000000000x100000xf32>
func.func @too_many_tiles(%a: !a, %b: memref<8x100000xf16>, %c: !c) {
  // expected-error @+1 {{2000000000 x 100000 x 8 in tiles of 64 x 64 x 64 does not fit 32-bit tile coordinates}}
  heddle.gemm %a, %b : !a, memref<8x100000xf16> outs(%c : !c) schedule(#heddle.schedule<
      tile = 64x64x64, stages = 1, consumers = 1x1, cluster = 1x1, min_blocks = 1, group = 1>) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  return
}
