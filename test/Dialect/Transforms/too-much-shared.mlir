// Shared memory that is laid out already is held against the chip too.
// RUN: heddle-opt %s --heddle-plan-resources --verify-diagnostics

func.func @f() {
  %one = arith.constant 1 : index
  // expected-error @+1 {{needs 300000 bytes of shared memory, and a block on sm_90a can have 232448}}
  heddle.launch "k" clusters(%one) shared_bytes(300000) {
    heddle.barriers @b count(1) arrivals(1) offset(0)
    heddle.role @r warpgroups(1) {
    ^bb0:
      %c0 = arith.constant 0 : i32
      heddle.barrier_arrive @b[%c0]
    }
  }
  return
}
