//===- AccumulatorOps.td - Multiplying and storing ---------*- tablegen -*-===//

#ifndef HEDDLE_DIALECT_IR_ACCUMULATOROPS_TD
#define HEDDLE_DIALECT_IR_ACCUMULATOROPS_TD

include "heddle/Dialect/IR/OpBase.td"

def Heddle_ZeroOp : Heddle_RoleBodyOp<"zero", [Heddle_Collective]> {
  let summary = "An accumulator full of zeros";
  let results = (outs Heddle_AccumulatorType:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

def Heddle_MmaOp : Heddle_RoleBodyOp<"mma", [Heddle_Collective,
    OptionalTypesMatchWith<"the addend has the result's type", "result",
                           "addend", "$_self">]> {
  let summary = "Starts to multiply two tiles";
  let description = [{
    The result is `lhs` times `rhs`, plus `addend` if there is one. It can go
    straight into another `heddle.mma`. Anything else, and the release of the
    tiles, has to wait for a `heddle.mma_wait`.

    Tiles of `i8`, which is signed, or `ui8` sum in `i32`, and all others in
    `f32`. `wgmma` multiplies `f32` tiles as tf32, and keeps only about 13 bits
    of a sum of fp8 products.
  }];
  let arguments = (ins
    Heddle_TileType:$lhs,
    Heddle_TileType:$rhs,
    Optional<Heddle_AccumulatorType>:$addend
  );
  let results = (outs Heddle_AccumulatorType:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs (`plus` $addend^)? attr-dict `:` qualified(type($lhs)) `,`
    qualified(type($rhs)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Heddle_MmaWaitOp : Heddle_RoleBodyOp<"mma_wait", [Heddle_Collective,
    RangedTypesMatchWith<"the results have the accumulators' types",
                         "accumulators", "results",
                         "::mlir::TypeRange($_self)">]> {
  let summary = "Waits until at most `pending` of the latest MMAs are running";
  let description = [{
    The accumulators pass through the op, so no read of them can move above it.
  }];
  let arguments = (ins
    Variadic<Heddle_AccumulatorType>:$accumulators,
    Heddle_Index:$pending
  );
  let results = (outs Variadic<Heddle_AccumulatorType>:$results);
  let assemblyFormat = [{
    $accumulators `pending` `(` $pending `)` attr-dict
    `:` qualified(type($accumulators))
  }];
}

def Heddle_AddOp : Heddle_RoleBodyOp<"add", [Heddle_Collective,
    SameOperandsAndResultType]> {
  let summary = "Adds two accumulators that are not in flight";
  let arguments = (ins Heddle_AccumulatorType:$lhs, Heddle_AccumulatorType:$rhs);
  let results = (outs Heddle_AccumulatorType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Heddle_StoreOp : Heddle_RoleBodyOp<"store",
    [AttrSizedOperandSegments, Heddle_Collective, IsolatedFromAbove]> {
  let summary = "Runs an epilogue on accumulators and writes the results";
  let description = [{
    The epilogue is that of `heddle.gemm`, on the window of the inputs and
    outputs that starts at `indices`. Elements outside the outputs are dropped.
    The window's first column must be a multiple of 8, and of 16 if the
    accumulator's parts are that wide and an output has 8-bit elements.
  }];
  let arguments = (ins
    Variadic<Heddle_AccumulatorType>:$accumulators,
    Variadic<I32>:$indices,
    Variadic<Heddle_ArrayOrScalar>:$inputs,
    Variadic<AnyMemRef>:$outputs
  );
  let regions = (region SizedRegion<1>:$epilogue);
  let assemblyFormat = [{
    $accumulators `at` `[` $indices `]` `:` qualified(type($accumulators))
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)`
    attr-dict-with-keyword $epilogue
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;

  let extraClassDeclaration = [{
    AccumulatorType getAccumulatorType() {
      return ::mlir::cast<AccumulatorType>(getAccumulators().front().getType());
    }
    /// Whether the results pass through shared memory.
    bool isStaged() { return getAccumulatorType().getFamily() == MmaFamily::Wgmma; }
  }];
}

#endif // HEDDLE_DIALECT_IR_ACCUMULATOROPS_TD
