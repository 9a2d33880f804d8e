//===- GemmOps.td - A whole product ------------------------*- tablegen -*-===//

#ifndef HEDDLE_DIALECT_IR_GEMMOPS_TD
#define HEDDLE_DIALECT_IR_GEMMOPS_TD

include "heddle/Dialect/IR/OpBase.td"

def Heddle_GemmOp : Heddle_Op<"gemm",
    [AttrSizedOperandSegments, IsolatedFromAbove]> {
  let summary = "Matrix products and the elementwise code that follows them";
  let description = [{
    Multiplies the M x K matrix `lhs` by each K x N matrix of `rhs`, summing in
    `f32`, or in `i32` for `i8`. For each of the M x N positions, the epilogue
    receives the sums and then the element of each input (a scalar is passed as
    it is), and yields the element of each output.

    All arrays may start with the same batch dimensions. Any further dimensions
    of the factors, between those and the matrix, are summed over as K is.

    Layouts live in the memref types: a transposed operand is a view with
    swapped strides, and a broadcast one has a stride of 0. The copy engine has
    to be able to read the factors, also in what their types leave dynamic;
    `heddle.pack` makes a copy that it can. An output is stored fastest if its rows or its columns are contiguous runs of whole 16-byte pieces. It may be the very same memref
    as an input, and overlaps nothing otherwise.

    | `arithmetic` | Meaning |
    |---|---|
    | `tf32` | `f32` factors may be rounded to tf32 |
    | `fast_accumulate` | Sums of fp8 products may stay in the tensor cores |
    | `unsigned_lhs`, `unsigned_rhs` | The `i8` factor is unsigned |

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
    OptionalAttr<Heddle_ScheduleAttr>:$schedule,
    Heddle_Since<2, EnumProp<Heddle_Arithmetic>, "Arithmetic::Plain">:$arithmetic
  );
  let regions = (region SizedRegion<1>:$epilogue);
  let assemblyFormat = [{
    $lhs `,` $rhs `:` type($lhs) `,` type($rhs)
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)`
    (`arithmetic` `(` $arithmetic^ `)`)?
    (`schedule` `(` qualified($schedule)^ `)`)?
    attr-dict-with-keyword $epilogue
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;

  let extraClassDeclaration = [{
    GemmProblem getProblem();
    /// What its own schedule pins, and else `defaults`.
    SchedulePins getPins(const SchedulePins &defaults) {
      return getSchedule() ? getSchedule()->getPins().orElse(defaults) : defaults;
    }
    bool has(Arithmetic flag) { return bitEnumContainsAll(getArithmetic(), flag); }
    /// The order in which the copy engine reads the lhs, or a rhs.
    Major getMajor(::mlir::Value factor, bool isLhs);
    /// The shape of the outputs: the batch dimensions, M and N.
    ::llvm::ArrayRef<int64_t> getShape() {
      return ::mlir::cast<::mlir::MemRefType>(getOutputs().front().getType()).getShape();
    }
  }];
}

def Heddle_PackOp : Heddle_Op<"pack", [IsolatedFromAbove]> {
  let summary = "Writes a factor in a layout that the copy engine can read";
  let description = [{
    For each position of `output`, the body receives the element of each input,
    in any layout, and yields the element to write. It is a kernel of its own.

    Each row of `output` has to be contiguous and start on a multiple of 16
    bytes. It is written in whole pieces of that size, and so past its end.

    ```mlir
    heddle.pack ins(%a : memref<64x45xf16>) outs(%p : memref<64x45xf16, strided<[48, 1]>>) {
    ^bb0(%element: f16):
      heddle.yield %element : f16
    }
    ```
  }];
  let arguments = (ins
    Arg<Variadic<Heddle_ArrayOrScalar>, "", [MemRead]>:$inputs,
    Arg<AnyMemRef, "", [MemWrite]>:$output
  );
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $output `:` type($output) `)` attr-dict-with-keyword $body
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Heddle_YieldOp : Heddle_Op<"yield",
    [Pure, Terminator, ParentOneOf<["GemmOp", "PackOp", "StoreOp"]>]> {
  let summary = "Ends an epilogue with one element for each output";
  let arguments = (ins Variadic<Heddle_Scalar>:$values);
  let assemblyFormat = "attr-dict $values `:` type($values)";
}

#endif // HEDDLE_DIALECT_IR_GEMMOPS_TD
