//===- TransformOps.td - Heddle in transform scripts -------*- tablegen -*-===//

#ifndef HEDDLE_TRANSFORMOPS_TRANSFORMOPS_TD
#define HEDDLE_TRANSFORMOPS_TRANSFORMOPS_TD

include "heddle/Dialect/IR/Attributes.td"
include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Heddle_TransformOp<string mnemonic>
    : Op<Transform_Dialect, "heddle." # mnemonic,
         [FunctionalStyleTransformOpTrait, MemoryEffectsOpInterface,
          DeclareOpInterfaceMethods<TransformOpInterface>]> {
  let cppNamespace = "::heddle";
  dag common = (ins TransformHandleTypeInterface:$target,
                    DefaultValuedOptionalStrAttr<StrAttr, "sm_90a">:$chip);
  let results = (outs TransformHandleTypeInterface:$transformed);
  let assemblyFormat = "$target attr-dict `:` functional-type(operands, results)";
}

def Heddle_MatchGemmOp : Heddle_TransformOp<"match_gemm"> {
  let summary = "Turns contractions and what surrounds them into heddle.gemm";
  let description = [{
    Does to the linalg contractions of `target` what `heddle-match-gemm` does to
    all. It consumes the handle and returns the GEMMs. The ops that a GEMM takes in
    drop out of other handles. `chip`, here and in the other ops, `allow_tf32` and
    `fp8_fast_accumulate` are the options of that pass.

    A contraction that is not taken is a silenceable failure with the reason.
  }];
  let arguments = !con(common, (ins UnitAttr:$allow_tf32, UnitAttr:$fp8_fast_accumulate));
}

def Heddle_ScheduleOp : Heddle_TransformOp<"schedule"> {
  let summary = "Gives GEMMs a complete schedule";
  let description = [{
    Keeps the fields that `pins` sets, then those of the GEMM's own schedule, and
    chooses the rest as `heddle-select-schedule` does. It consumes the handle and
    returns the same GEMMs.

    If no legal schedule has those values, that is a silenceable failure and nothing
    is changed, so `transform.alternatives` can try another.
  }];
  let arguments = !con(common, (ins OptionalAttr<Heddle_ScheduleAttr>:$pins));
  let assemblyFormat = [{
    $target (`pins` `(` qualified($pins)^ `)`)? attr-dict `:` functional-type(operands, results)
  }];
}

def Heddle_SpecializeOp : Heddle_TransformOp<"specialize"> {
  let summary = "Turns scheduled GEMMs into roles and channels";
  let description = [{
    Does what `heddle-specialize` does. It consumes the handle and returns the
    launches, of which a GEMM with an empty result has none.

    A GEMM without a complete schedule is a silenceable failure.
  }];
  let arguments = common;
}

#endif // HEDDLE_TRANSFORMOPS_TRANSFORMOPS_TD
