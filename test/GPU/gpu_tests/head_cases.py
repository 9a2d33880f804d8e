"""Projections whose results are laid out by heads, so that their stores wrap."""

from dataclasses import dataclass

#: The batch, the tokens, the heads, their size, and the depth.
AXES = "bthdk"


@dataclass(frozen=True)
class Heads:
    sizes: tuple[int, int, int, int, int]
    schedule: str = ""
    #: The order of the result, which an array of the same layout is added to.
    order: str = "bhtd"
    element: str = "bf16"
    dynamic: str = ""

    def get_shape(self, axes: str) -> list[int]:
        return [self.sizes[AXES.index(axis)] for axis in axes]

    def _spell(self, axes: str, element: str) -> str:
        sizes = zip(axes, self.get_shape(axes), strict=True)
        return (
            "tensor<"
            + "".join(f"{'?' if x in self.dynamic else n}x" for x, n in sizes)
            + f"{element}>"
        )

    def to_mlir(self) -> str:
        x, w = self._spell("btk", "bf16"), self._spell("hdk", "bf16")
        y = self._spell(self.order, self.element)
        maps = [
            f"affine_map<(b, t, h, d, k) -> ({', '.join(axes)})>"
            for axes in ("btk", "hdk", self.order)
        ]
        return f"""func.func @layer(%x: {x}, %w: {w}, %added: {y}) -> {y} {{
  %y = linalg.contract indexing_maps = [{", ".join(maps)}]
      ins(%x, %w : {x}, {w}) outs(%added : {y}) -> {y}
  return %y : {y}
}}
"""


HEADS = {
    "heads_columns": Heads((1, 200, 5, 128, 72)),
    "heads_both": Heads((3, 48, 7, 64, 136), "tile=128x256x64,cluster=2x1"),
    "heads_odd_tokens": Heads((3, 77, 6, 80, 64), "tile=128x208x64", element="f32"),
    "heads_narrow_strips": Heads((2, 32, 9, 16, 64), "tile=64x40x64"),
    "heads_transposed": Heads((2, 144, 6, 48, 64), order="bhdt"),
    "heads_swapped": Heads((5, 16, 6, 96, 64), "swap=true"),
    "heads_split": Heads((2, 80, 3, 64, 1024), "tile=128x128x64,split=4"),
    "heads_teams": Heads((4, 512, 24, 64, 64), "tile=64x64x64,consumers=1x1,teams=2"),
    "heads_mma_sync": Heads((3, 48, 5, 32, 72), "family=mma_sync"),
    "heads_dynamic": Heads((2, 100, 4, 64, 64), dynamic="bt"),
}
