"""Kernels that store one product into a tile, and multiply that again: y = (a b) c."""

from dataclasses import dataclass

SIZE = 128


@dataclass(frozen=True)
class Chain:
    """One role does it all and feeds itself, or three roles hand their tiles on."""

    family: str
    grid: str
    warpgroups: int
    major: str = "row_major"
    swizzle: int = 128
    roles: int = 3
    type: str = "f16"

    def _load(self) -> str:
        return """
          %factors = heddle.acquire @in
          heddle.copy %a[%c0, %c0] into %factors[0] : !array, !heddle.slot<@in>
          heddle.copy %b[%c0, %c0] into %factors[1] : !array, !heddle.slot<@in>
          heddle.commit %factors : !heddle.slot<@in>
          %weights = heddle.acquire @late
          heddle.copy %c[%c0, %c0] into %weights[0] : !array, !heddle.slot<@late>
          heddle.commit %weights : !heddle.slot<@late>"""

    def _first(self) -> str:
        narrowing = f"%narrow = arith.truncf %sum : f32 to {self.type}"
        return f"""
          %in = heddle.wait @in
          %lhs = heddle.view %in[0] : !heddle.slot<@in> -> !tile
          %rhs = heddle.view %in[1] : !heddle.slot<@in> -> !tile
          %running = heddle.mma %lhs, %rhs : !tile, !tile -> !sums
          %sums = heddle.mma_wait %running pending(0) : !sums
          heddle.release %in : !heddle.slot<@in>
          %free = heddle.acquire @middle
          %target = heddle.view %free[0] : !heddle.slot<@middle> -> !middle
          heddle.store %sums at[%c0, %c0] : !sums outs(%target : !middle) {{
          ^bb0(%sum: f32):
            {narrowing}
            heddle.yield %narrow : {self.type}
          }}
          heddle.commit %free : !heddle.slot<@middle>"""

    def _second(self) -> str:
        return """
          %late = heddle.wait @late
          %middle = heddle.wait @middle
          %left = heddle.view %middle[0] : !heddle.slot<@middle> -> !middle
          %right = heddle.view %late[0] : !heddle.slot<@late> -> !tile
          %started = heddle.mma %left, %right : !middle, !tile -> !sums
          %totals = heddle.mma_wait %started pending(0) : !sums
          heddle.release %middle : !heddle.slot<@middle>
          heddle.release %late : !heddle.slot<@late>
          heddle.store %totals at[%c0, %c0] : !sums outs(%y : !result) {
          ^bb0(%total: f32):
            heddle.yield %total : f32
          }"""

    def to_mlir(self) -> str:
        bodies = [self._load(), self._first(), self._second()]
        roles = list(zip((1, self.warpgroups, self.warpgroups), bodies, strict=True))
        if self.roles == 1:
            roles = [(self.warpgroups, "".join(bodies))]
        shape = f"{SIZE}x{SIZE}"
        types = "!array, !array, !array, !result"
        lines = [
            f"!array = memref<{shape}x{self.type}>",
            f"!result = memref<{shape}xf32>",
            f"!tile = !heddle.tile<{shape}x{self.type}, row_major, swizzle = 128>",
            f"!middle = !heddle.tile<{shape}x{self.type}, {self.major}, swizzle = {self.swizzle}>",
            f"!sums = !heddle.acc<{shape}xf32, {self.family}, {self.grid}>",
            "func.func @chain(%0: !array, %1: !array, %2: !array, %3: !result) {",
            "%one = arith.constant 1 : index",
            'heddle.launch "chain" clusters(%one) {',
            "heddle.channel @in stages(1) [!tile, !tile]",
            "heddle.channel @middle stages(1) [!middle]",
            "heddle.channel @late stages(1) [!tile]",
        ]
        for index, (warpgroups, body) in enumerate(roles):
            lines += [
                f"heddle.role @role{index} warpgroups({warpgroups})",
                f"captures(%0, %1, %2, %3 : {types}) {{",
                "^bb0(%a: !array, %b: !array, %c: !array, %y: !result):",
                f"%c0 = arith.constant 0 : i32{body}",
                "}",
            ]
        return "\n".join([*lines, "}", "return", "}", ""])

    def write_reference(self) -> str:
        array, result = (f"memref<{SIZE}x{SIZE}x{name}>" for name in (self.type, "f32"))
        return f"""
        func.func @chain(%a: {array}, %b: {array}, %c: {array}, %y: {result}) {{
          %zero = arith.constant 0.0 : f32
          %middle = memref.alloc() : {array}
          linalg.fill ins(%zero : f32) outs(%y : {result})
          linalg.matmul ins(%a, %b : {array}, {array}) outs(%y : {result})
          linalg.copy ins(%y : {result}) outs(%middle : {array})
          linalg.fill ins(%zero : f32) outs(%y : {result})
          linalg.matmul ins(%middle, %c : {array}, {array}) outs(%y : {result})
          return
        }}"""


CHAINS = {
    "chain_rows": Chain("wgmma", "2x1", 2),
    "chain_columns": Chain("wgmma", "1x2", 2, "col_major", 64, type="bf16"),
    "chain_alone": Chain("wgmma", "2x1", 2, swizzle=32, roles=1),
    "chain_warps": Chain("mma_sync", "4x2", 2, roles=1),
}
