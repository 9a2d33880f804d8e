"""Writes GEMMs as upstream linalg IR, for the tests and the benchmark."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Gemm:
    """C[m,n] = A[m,k] B[k,n] in a function @gemm(A, B, ...).

    `layout` has a letter for A, B and optionally C, where `t` means stored transposed. On
    memrefs, the output is the last argument and each row is followed by `padding` elements.
    """

    m: int
    n: int
    k: int
    type: str = "bf16"
    layout: str = "nt"
    narrow: bool = True
    initial: Literal["zero", "array", "scalar"] = "zero"
    memrefs: bool = False
    padding: int = 0

    @property
    def result_type(self) -> str:
        return self.type if self.narrow else "f32"

    def is_transposed(self, operand: int) -> bool:
        return self.layout[operand : operand + 1] == "t"

    def stored_shape(self, operand: int) -> tuple[int, int]:
        rows, columns = ((self.m, self.k), (self.k, self.n), (self.m, self.n))[operand]
        return (columns, rows) if self.is_transposed(operand) else (rows, columns)

    def _type(self, operand: int, element: str, padded: bool = True) -> str:
        rows, columns = self.stored_shape(operand)
        if not self.memrefs:
            return f"tensor<{rows}x{columns}x{element}>"
        layout = f", strided<[{columns + self.padding}, 1]>" if padded and self.padding else ""
        return f"memref<{rows}x{columns}x{element}{layout}>"

    def _matmul(self, sums: str, sums_type: str) -> str:
        maps = ", ".join(
            f"affine_map<(m, n, k) -> ({', '.join(dims[::-1] if self.is_transposed(i) else dims)})>"
            for i, dims in enumerate(("mk", "kn", "mn"))
        )
        types = f"{self._type(0, self.type)}, {self._type(1, self.type)}"
        return (
            f"linalg.matmul indexing_maps = [{maps}]\n"
            f"      ins(%a, %b : {types}) outs({sums} : {sums_type})"
        )

    def _tensor_body(self) -> list[str]:
        wide, result = self._type(2, "f32"), self._type(2, self.result_type)
        lines = []
        if self.initial != "array":
            lines += [
                f"%empty = tensor.empty() : {wide}",
                f"%c = linalg.fill ins(%start : f32) outs(%empty : {wide}) -> {wide}",
            ]
        lines.append(f"%sums = {self._matmul('%c', wide)} -> {wide}")
        if not self.narrow:
            return [*lines, f"return %sums : {wide}"]
        return [*lines, f"%d = arith.truncf %sums : {wide} to {result}", f"return %d : {result}"]

    def _memref_body(self) -> list[str]:
        temporary = self.narrow and self.initial != "array"
        wide = self._type(2, "f32", padded=not temporary)
        lines = [f"%c = memref.alloc() : {wide}"] if temporary else []
        if self.initial != "array":
            lines.append(f"linalg.fill ins(%start : f32) outs(%c : {wide})")
        lines.append(self._matmul("%c", wide))
        if self.narrow:
            lines.append(f"linalg.copy ins(%c : {wide}) outs(%d : {self._type(2, self.type)})")
        if temporary:
            lines.append(f"memref.dealloc %c : {wide}")
        return [*lines, "return"]

    def to_mlir(self) -> str:
        arguments = [f"%a: {self._type(0, self.type)}", f"%b: {self._type(1, self.type)}"]
        if self.initial == "scalar":
            arguments.append("%start: f32")
        if self.initial == "array" or (self.memrefs and not self.narrow):
            arguments.append(f"%c: {self._type(2, 'f32')}")
        if self.memrefs and self.narrow:
            arguments.append(f"%d: {self._type(2, self.type)}")
        result = "" if self.memrefs else f" -> {self._type(2, self.result_type)}"
        lines = ["%start = arith.constant 0.0 : f32"] if self.initial == "zero" else []
        lines += self._memref_body() if self.memrefs else self._tensor_body()
        body = "".join(f"  {line}\n" for line in lines)
        return f"func.func @gemm({', '.join(arguments)}){result} {{\n{body}}}\n"
