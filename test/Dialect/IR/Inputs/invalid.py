"""Each rule of the verifiers, as one edit that breaks a sound module and the error it must get."""

import subprocess
import sys

SOUND = """
!a = memref<64x32xf16>
!b = memref<32x64xf16>
!c = memref<64x64xf32>
!lhs = !heddle.tile<64x32xf16, row_major, swizzle = 64>
!rhs = !heddle.tile<32x64xf16, row_major, swizzle = 128>
!acc = !heddle.acc<64x64xf32, wgmma, 1x1>
!slot = !heddle.slot<@ring>
func.func @f(%a: !a, %b: !b, %c: !c, %n: index) {
  heddle.gemm %a, %b : !a, !b outs(%c : !c) schedule(#heddle.schedule<stages = 2>) {
  ^bb0(%sum: f32):
    heddle.yield %sum : f32
  }
  heddle.launch "k" clusters(%n) cluster_shape([2, 1]) {
    heddle.channel @ring stages(2) [!lhs, !rhs]
    heddle.barriers @gate count(1) arrivals(1) offset(0)
    heddle.role @load warpgroups(1) captures(%a : !a) {
    ^bb0(%source: !a):
      %i = arith.constant 0 : i32
      %free = heddle.acquire @ring
      heddle.copy %source[%i, %i] into %free[0] : !a, !slot
      heddle.barrier_arrive @gate[%i] across [0]
    }
    heddle.role @compute warpgroups(1) captures(%c : !c) {
    ^bb0(%target: !c):
      %j = arith.constant 0 : i32
      %full = heddle.wait @ring
      %x = heddle.view %full[0] : !slot -> !lhs
      %y = heddle.view %full[1] : !slot -> !rhs
      %running = heddle.mma %x, %y : !lhs, !rhs -> !acc
      %sums = heddle.mma_wait %running pending(0) : !acc
      heddle.store %sums at[%j, %j] : !acc outs(%target : !c) {
      ^bb0(%element: f32):
        heddle.yield %element : f32
      }
    }
  }
  return
}
"""

EDITS = [
    # Attributes and types.
    ("stages = 2", "stages = 0", "expected 'stages' to be from 1 to 4096, found 0"),
    ("stages = 2", "cluster = 2", "expected 2 sizes in 'cluster', found 1"),
    ("index) {", "index) attributes {heddle.schedul = 1} {", 'did you mean "heddle.schedule"?'),
    ("index) {", "index) attributes {heddle.schedule = 1} {", "to be a #heddle.schedule, found 1"),
    ("!rhs]", "!rhs] placement(#heddle.placement<barriers = 0, slots = 8>)", "multiple of 1024"),
    ("swizzle = 64", "swizzle = 48", "expected a swizzle of 16, 32, 64 or 128, found 48"),
    ("swizzle = 64", "swizzle = 128", "multiple of the swizzle (128 bytes), found 64 bytes"),
    ("tile<64x32xf16", "tile<60x32xf16", "expected a multiple of 8 lines, found 60"),
    ("tile<64x32xf16", "tile<64x32xf64", "expected elements of 8, 16 or 32 bits"),
    ("tile<64x32xf16", "tile<64xf16", "expected 2 sizes, found 1"),
    ("acc<64x64xf32", "acc<64x64xf16", "expected f32 or i32 elements"),
    ("wgmma, 1x1", "wgmma, 2x1", "expected a multiple of 128 rows, found 64"),
    ("acc<64x64", "acc<64x264", "expected a multiple of 8 columns up to 256, found 264"),
    # heddle.gemm and epilogues.
    ("memref<32x64xf16>", "memref<16x64xf16>", "expected rhs to have the shape [32, 64]"),
    ("memref<32x64xf16>", "memref<32x64xbf16>", "expected factors that are both f16, both bf16"),
    ("memref<32x64xf16>", "memref<1x32x64xf16>", "expected rhs to have the shape [32, 64]"),
    ("memref<32x64xf16>", "memref<32x64xf16, strided<[68, 1]>>", "rhs has rows 136 bytes apart"),
    ("memref<64x64xf32>", "memref<64x32xf32>", "expected output 0 to have the shape [64, 64]"),
    ("memref<64x64xf32>", "memref<64x64xf128>", "to have elements of at most 64 bits"),
    ("memref<64x64xf32>", "memref<64x64xf16>", "expected ('f16'), found ('f32')"),
    ("outs(%c : !c)", "outs(%a : !a)", "lhs is also an output"),
    ("outs(%c : !c)", "outs(%c, %c : !c, !c)", "output 0 is written twice"),
    ("outs(%c : !c)", "ins(%n : index) outs(%c : !c)", "to take ('f32', 'index'), found ('f32')"),
    ("(%sum: f32):", "(%sum: f32): vector.print %sum : f32", "has side effects"),
    # Launches and roles.
    ("[2, 1]", "[17, 1]", "expected at most 16 blocks along a cluster axis"),
    ("heddle.barriers", "%k = arith.constant 0 : i32 heddle.barriers", "outside of a role"),
    ("  return", "%id = heddle.cluster_id return", "must be inside a 'heddle.role'"),
    ("captures(%a : !a)", "captures(%b : !b)", "expected the body to take"),
    ("%source[%i, %i]", "%a[%i, %i]", "using value defined outside the region"),
    ("@compute warpgroups(1)", "@compute warpgroups(2)", "among the role's 2 warpgroup(s)"),
    ("%x =", "heddle.commit %full : !slot %x =", "that its role has not acquired"),
    # Channels and barriers.
    ("heddle.acquire @ring", "heddle.wait @ring", "one role to acquire its slots, found 0"),
    ("%full = heddle.wait @ring", "%full = ub.poison : !slot", "has no role that waits"),
    ("%i =", "%z = heddle.wait @gate %i =", "expected @gate to name a 'heddle.channel'"),
    ("%free[0]", "%free[2]", "expected a tile index below 2, found 2"),
    ("%source[%i, %i]", "%source[%i]", "expected 2 indices, found 1"),
    ("memref<64x32xf16>", "memref<64x32xf16, strided<[1, 64]>>", "source is not row-major"),
    ("%full[0]", "%full[1]", "expected the result type"),
    ("@gate[%i]", "@ring[%i]", "expected @ring to name a 'heddle.barriers'"),
    ("across [0]", "across [0, 0]", "expected the axes 0 and 1 at most once each"),
    # Shared memory.
    ("arrivals(1) offset(0)", "arrivals(1) offset(12)", "do not start on a multiple of 8"),
    ("cluster_shape([2, 1])", "cluster_shape([2, 1]) shared_bytes(4)", "of which the launch has 4"),
    (
        "@compute warpgroups(1)",
        "@compute warpgroups(1) staging(#heddle.staging<offset = 0, buffers = 1>)",
        "which overlap those of @gate",
    ),
    ("%full = heddle.wait", "gpu.barrier\n%full = heddle.wait", "would wait forever"),
    # Accumulators.
    ("outs(%target : !c)", "outs(%x : !lhs)", "expected a tile of 64x64, found"),
    ("acc<64x64", "acc<64x32", "cannot multiply 64x32 by 32x64 into 64x32"),
    ("swizzle = 64", "swizzle = 16", "expected a swizzle of at least 32 where K is contiguous"),
    ("wgmma, 1x1", "wgmma, 1x2", "to divide each warpgroup's 64 bytes, found 128"),
    ("store %sums", "store %running", "reads an accumulator that is still in flight"),
    ("at[%j, %j]", "at[%j]", "expected 2 indices, found 1"),
    ("(%target : !c) {", "(%target : !c) wrap_rows(0) {", "0, which is no batch dimension"),
    ("(%target : !c) {", "(%target : !c) wrap_rows(0) wrap_columns(0) {", "for each wrap"),
    # Threads.
    ("(%c : !c) {\n    ^bb0(%target", "(%c : !c) threads(one) {^bb0(%target", "on all its threads"),
    ("captures(%a : !a)", "captures(%a : !a) threads(all)", "give the copies a role of their own"),
    # Teams, splits and groups.
    ("@compute warpgroups(1)", "@compute warpgroups(1) teams(2)", "into 2 teams"),
    ("@load warpgroups(1)", "@load warpgroups(2) teams(2)", "runs on one thread"),
    ("%full =", "heddle.pass_turn @ring %full =", "expected a role with teams"),
    ("%full =", "%p = heddle.pick %j of %j : i32 -> i32 %full =", "one or more captures"),
    ("stages = 2", "swap = 1", "expected 'true' or 'false'"),
    ("stages = 2", "evict_first = a", "expected 'none', or 'lhs', 'rhs' and 'results'"),
    ("  return", "  heddle.group {} return", "expected one or more 'heddle.gemm' ops"),
]


def verify(source: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["heddle-opt"], input=source, capture_output=True, text=True)


verify(SOUND).check_returncode()
failures = []
for old, new, message in EDITS:
    result = verify(SOUND.replace(old, new, 1))
    if result.returncode != 1 or message not in result.stderr.partition("\n")[0]:
        failures.append(f"{new!r}: expected {message!r}, found {result.stderr[:300]!r}")
sys.exit("\n".join(failures) or 0)
