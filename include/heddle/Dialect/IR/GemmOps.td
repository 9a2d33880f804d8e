//===- GemmOps.td - A whole product ------------------------*- tablegen -*-===//

#ifndef HEDDLE_DIALECT_IR_GEMMOPS_TD
#define HEDDLE_DIALECT_IR_GEMMOPS_TD

include "heddle/Dialect/IR/OpBase.td"

def Heddle_GemmOp : Heddle_Op<"gemm",
    [AttrSizedOperandSegments, IsolatedFromAbove]> {
  let summary = "Matrix products and the elementwise code that follows them";
  let description = [{
    Multiplies the M x K matrix `lhs` by each K x N matrix of `rhs`, summing in
    `f32`. For each of the M x N positions, the epilogue receives the sums and
    then the element of each input (a scalar is passed as it is), and yields
    the element of each output.

    Layouts live in the memref types: a transposed operand is a view with
    swapped strides, and a broadcast input is one with a stride of 0. An output
    is stored fastest if it is row-major with rows of whole 16-byte pieces. It
    may be the very same memref as an input, and overlaps nothing otherwise.

    ```mlir
    heddle.gemm %a, %b : memref<256x64xf16>, memref<64x128xf16, strided<[1, 64]>>
        outs(%d : memref<256x128xf16>) {
    ^bb0(%sum: f32):
      %narrow = arith.truncf %sum : f32 to f16
      heddle.yield %narrow : f16
    }
    ```
  }];
  let arguments = (ins
    Arg<AnyMemRef, "", [MemRead]>:$lhs,
    Arg<Variadic<AnyMemRef>, "", [MemRead]>:$rhs,
    Arg<Variadic<Heddle_ArrayOrScalar>, "", [MemRead]>:$inputs,
    Arg<Variadic<AnyMemRef>, "", [MemWrite]>:$outputs,
    OptionalAttr<Heddle_ScheduleAttr>:$schedule
  );
  let regions = (region SizedRegion<1>:$epilogue);
  let assemblyFormat = [{
    $lhs `,` $rhs `:` type($lhs) `,` type($rhs)
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)`
    (`schedule` `(` qualified($schedule)^ `)`)?
    attr-dict-with-keyword $epilogue
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;

  let extraClassDeclaration = [{
    GemmProblem getProblem();
  }];
}

def Heddle_YieldOp : Heddle_Op<"yield",
    [Pure, Terminator, ParentOneOf<["GemmOp", "StoreOp"]>]> {
  let summary = "Ends an epilogue with one element for each output";
  let arguments = (ins Variadic<Heddle_Scalar>:$values);
  let assemblyFormat = "attr-dict $values `:` type($values)";
}

#endif // HEDDLE_DIALECT_IR_GEMMOPS_TD
