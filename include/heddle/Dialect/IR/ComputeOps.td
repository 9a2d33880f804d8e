//===- ComputeOps.td - Computing on accumulators -----------*- tablegen -*-===//

#ifndef HEDDLE_DIALECT_IR_COMPUTEOPS_TD
#define HEDDLE_DIALECT_IR_COMPUTEOPS_TD

include "heddle/Dialect/IR/OpBase.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"

def Heddle_MapOp : Heddle_RoleBodyOp<"map",
    [AttrSizedOperandSegments, Heddle_Collective, IsolatedFromAbove]> {
  let summary = "Elementwise code whose results stay in registers";
  let description = [{
    For each place of the results, which have one shape, the body receives the
    element of each accumulator and of each input, and yields that of each result.

    | Operand | Its element |
    |---|---|
    | An accumulator on the results' grid | That at the place. A vector is repeated along the rows or the columns |
    | An array | That of the window at `indices`. A matrix takes the last two of them. Past the edge, it is some element of the array |
    | A tile of the results' shape, from a slot that is full | That at the place |
    | A scalar | Itself |

    `heddle.index` counts from `indices`, or from 0 if there are none.
    `math.exp2` with `fastmath<afn>` is the hardware's approximation.

    ```mlir
    %p = heddle.map %scores, %peaks : !matrix, !vector -> !matrix {
    ^bb0(%score: f32, %peak: f32):
      %below = arith.subf %score, %peak : f32
      %weight = math.exp2 %below fastmath<afn> : f32
      heddle.yield %weight : f32
    }
    ```
  }];
  let arguments = (ins
    Variadic<Heddle_NumbersType>:$accumulators,
    Variadic<AnyTypeOf<[Heddle_ArrayOrScalar, Heddle_TileType]>>:$inputs,
    Variadic<I32>:$indices
  );
  let results = (outs Variadic<Heddle_NumbersType>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    ($accumulators^ `:` qualified(type($accumulators)))?
    (`ins` `(` $inputs^ `:` type($inputs) `)`)? (`at` `[` $indices^ `]`)?
    `->` qualified(type($results)) attr-dict-with-keyword $body
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// That of the first result.
    AccumulatorType getAccumulatorType() {
      return ::mlir::cast<AccumulatorType>(getResults().front().getType());
    }
  }];
}

def Heddle_CutOp : Heddle_RoleBodyOp<"cut", [Heddle_Collective]> {
  let summary = "Divides an accumulator into runs of columns";
  let description = [{
    The results follow each other from left to right, and have all of the source's
    columns among them. The source has one consumer along N, so each thread keeps its
    registers and no instruction runs. Each run can then be stored at a time of its own.

    ```mlir
    %left, %right = heddle.cut %sums : !heddle.acc<128x192xf32, wgmma, 2x1>
        -> !heddle.acc<128x128xf32, wgmma, 2x1>, !heddle.acc<128x64xf32, wgmma, 2x1>
    ```
  }];
  let arguments = (ins Heddle_NumbersType:$source);
  let results = (outs Variadic<Heddle_NumbersType>:$runs);
  let assemblyFormat = [{
    $source attr-dict `:` qualified(type($source)) `->` qualified(type($runs))
  }];
  let hasVerifier = 1;
}

def Heddle_DecodeOp : Heddle_RoleBodyOp<"decode", [Heddle_Collective]> {
  let summary = "Reads a tile of quantized bytes into registers, as 16-bit floats or i8";
  let description = [{
    Each number is exact. The tile is from a slot that is full, and has the shape of
    the result, or half its columns if the `codes` are packed. fp8 has no `codes`.
    A `heddle.map` can then apply scales, and a `heddle.mma_rs` take that as its lhs.
    A result of `i8` needs packed codes, and goes straight to the product.

    ```mlir
    %numbers = heddle.decode %tile codes(<bits = 4, packed = true, offset = -8>)
        : !heddle.tile<128x64xi8, row_major, swizzle = 64> -> !heddle.acc<128x128xbf16, wgmma, 2x1>
    ```
  }];
  let arguments = (ins Heddle_TileType:$tile, OptionalAttr<Heddle_CodesAttr>:$codes);
  let results = (outs Heddle_AccumulatorType:$result);
  let assemblyFormat = [{
    $tile (`codes` `(` $codes^ `)`)? attr-dict
    `:` qualified(type($tile)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Heddle_ReduceLinesOp : Heddle_RoleBodyOp<"reduce_lines", [Heddle_Collective]> {
  let summary = "Reduces each row, or each column, of an accumulator to one number";
  let description = [{
    A result of one column has the reduction of each row, and one of one row that
    of each column. The order follows from the types alone.

    The lanes of a warp combine their numbers by shuffles. That is all for the rows
    on a grid of one column. Where several warps hold a line, all warps of the role,
    which has to be one team, meet and exchange theirs in shared memory.
    `heddle-plan-resources` sets the offset of that, `through`.

    ```mlir
    %peaks = heddle.reduce_lines maxnumf %scores
        : !heddle.acc<128x64xf32, wgmma, 2x1> -> !heddle.acc<128x1xf32, wgmma, 2x1>
    ```
  }];
  let arguments = (ins
    AtomicRMWKindAttr:$kind,
    Heddle_AccumulatorType:$source,
    OptionalAttr<Heddle_Index>:$through
  );
  let results = (outs Heddle_AccumulatorType:$result);
  let assemblyFormat = [{
    $kind $source (`through` `(` $through^ `)`)? attr-dict
    `:` qualified(type($source)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    bool reducesRows() { return getSource().getType().getColumns() != getType().getColumns(); }
    /// The warps that hold parts of one line.
    int64_t countSharers();
    /// The shared memory that they need, if they are several.
    int64_t getExchangeBytes();
  }];
}

#endif // HEDDLE_DIALECT_IR_COMPUTEOPS_TD
