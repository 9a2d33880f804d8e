// RUN: mlir-opt %load-heddle %s --transform-interpreter --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// Only the product that the script names is touched, and the rest can follow.
// CHECK-LABEL: func.func @two
// CHECK:       heddle.launch "two_kernel" {{.*}} cluster_shape([2, 1]) {{.*}}attributes {mine}
// CHECK:       heddle.channel @ring stages(3) [!heddle.tile<64x64xf16
// CHECK:       math.exp
// CHECK-NOT:   linalg.exp
// CHECK:       linalg.matmul {other}
!h = tensor<128x128xf16>
!f = tensor<128x128xf32>
module attributes {transform.with_named_sequence} {
  func.func @two(%a: !h, %b: !h, %c: !f) -> (!f, !f) {
    %x = linalg.matmul {wanted, heddle.schedule = #heddle.schedule<stages = 2, cluster = 2x1>}
        ins(%a, %b : !h, !h) outs(%c : !f) -> !f
    %y = linalg.exp ins(%x : !f) outs(%c : !f) -> !f
    %z = linalg.matmul {other} ins(%b, %b : !h, !h) outs(%c : !f) -> !f
    return %y, %z : !f, !f
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %matmul = transform.structured.match attributes {wanted} in %root : (!transform.any_op) -> !transform.any_op
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %gemm = transform.heddle.match_gemm %matmul : (!transform.any_op) -> !transform.op<"heddle.gemm">
    %left = transform.num_associations %exp : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{0}}
    transform.debug.emit_param_as_remark %left : !transform.param<i64>
    %scheduled = transform.heddle.schedule %gemm pins(#heddle.schedule<tile = 64x64x64, stages = 3>)
        : (!transform.op<"heddle.gemm">) -> !transform.any_op
    %launch = transform.heddle.specialize %scheduled : (!transform.any_op) -> !transform.op<"heddle.launch">
    transform.annotate %launch "mine" : !transform.op<"heddle.launch">
    transform.yield
  }
}

// -----

// An illegal schedule can be recovered from.
// CHECK-LABEL: func.func @fallback
// CHECK:       heddle.gemm {{.*}} arithmetic(tf32) schedule(#heddle.schedule<family = wgmma, {{.*}} stages = 2
!f = memref<128x128xf32>
module attributes {transform.with_named_sequence} {
  func.func @fallback(%a: !f, %b: !f, %c: !f) {
    linalg.matmul ins(%a, %b : !f, !f) outs(%c : !f)
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %gemm = transform.heddle.match_gemm %matmul {allow_tf32} : (!transform.any_op) -> !transform.any_op
    %function = transform.get_parent_op %gemm : (!transform.any_op) -> !transform.any_op
    transform.alternatives %function : !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      %own = transform.structured.match ops{["heddle.gemm"]} in %scope : (!transform.any_op) -> !transform.any_op
      transform.heddle.schedule %own pins(#heddle.schedule<stages = 900>) : (!transform.any_op) -> !transform.any_op
    }, {
    ^bb0(%scope: !transform.any_op):
      %own = transform.structured.match ops{["heddle.gemm"]} in %scope : (!transform.any_op) -> !transform.any_op
      transform.heddle.schedule %own pins(#heddle.schedule<stages = 2>) : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

!d = memref<8x8xf64>
module attributes {transform.with_named_sequence} {
  func.func @wide(%a: !d, %b: !d, %c: !d) {
    // expected-note @below {{the payload op is here}}
    linalg.matmul ins(%a, %b : !d, !d) outs(%c : !d)
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{'linalg.matmul' is not taken: it sums in f64}}
    transform.heddle.match_gemm %matmul : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{the payload op is here}}
  func.func private @nothing()
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected a GEMM that becomes one kernel, found 'func.func'}}
    transform.heddle.schedule %function : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

!f = memref<8x8xf32>
module attributes {transform.with_named_sequence} {
  func.func @unscheduled(%a: !f, %b: !f, %c: !f) {
    // expected-note @below {{the payload op is here}}
    linalg.matmul ins(%a, %b : !f, !f) outs(%c : !f)
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %gemm = transform.heddle.match_gemm %matmul : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{the GEMM has no complete schedule}}
    transform.heddle.specialize %gemm : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
