"""Tiles layers with upstream's transforms. Each has to give the kernels of the untiled one."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

ANY = "!transform.any_op"


def get_layer(kind: str, m: object, n: object, k: object) -> str:
    container = "memref" if kind == "memref" else "tensor"
    shapes = {"a": f"{m}x{k}xf16", "b": f"{k}x{n}xf16", "c": f"{m}x{n}xf32", "v": f"{n}xf32"}
    types = "".join(f"!{name} = {container}<{shape}>\n" for name, shape in shapes.items())
    start = types + "func.func @f(%a: !a, %b: !b, %c: !c, %v: !v)"
    matmul = "linalg.matmul ins(%a, %b : !a, !b)"
    if kind == "memref":
        return f"{start} {{ {matmul} outs(%c : !c) return }}"
    if kind == "plain":
        return f"{start} -> !c {{ %s = {matmul} outs(%c : !c) -> !c return %s : !c }}"
    # A bias, and then a ReLU or a mask that depends on the position.
    keeps = "arith.cmpf ogt, %t, %zero : f32"
    if kind == "masked":
        keeps = "arith.cmpi ule, %j, %i : index"
    position = "%i = linalg.index 0 : index %j = linalg.index 1 : index" * (kind == "masked")
    return f"""{start} -> !c {{
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : !c
  %z = linalg.fill ins(%zero : f32) outs(%e : !c) -> !c
  %s = {matmul} outs(%z : !c) -> !c
  %y = linalg.generic {{iterator_types = ["parallel", "parallel"], indexing_maps = [
      affine_map<(m, n) -> (m, n)>, affine_map<(m, n) -> (n)>, affine_map<(m, n) -> (m, n)>]}}
      ins(%s, %v : !c, !v) outs(%e : !c) {{
  ^bb0(%x: f32, %bias: f32, %old: f32):
    {position}
    %t = arith.addf %x, %bias : f32
    %keeps = {keeps}
    %r = arith.select %keeps, %t, %zero : f32
    linalg.yield %r : f32
  }} -> !c
  return %y : !c
}}"""


def step(op: str, transform: str, results: int) -> str:
    return f"""%op = transform.structured.match ops{{["linalg.{op}"]}} in %root : ({ANY}) -> {ANY}
  %tiled:{results} = transform.structured.{transform.replace("OP", "%op")}
      : ({ANY}) -> ({", ".join([ANY] * results)})"""


K_LOOP = step("matmul", "tile_using_for OP tile_sizes [0, 0, 32]", 2)
BLOCKS = step("matmul", "tile_using_forall OP tile_sizes [64, 32]", 2)
FUSED = step("generic", "fuse OP tile_sizes [64, 32]", 3)
OF_MATMUL = {
    "for": [step("matmul", "tile_using_for OP tile_sizes [64, 32, 32]", 4)],
    "k first": [
        step("matmul", "tile_using_for OP tile_sizes [64, 32, 32] interchange = [2, 0, 1]", 4)
    ],
    "forall": [BLOCKS],
    "threads": [step("matmul", "tile_using_forall OP num_threads [4, 7]", 2)],
    "one tile": [step("matmul", "tile_using_for OP tile_sizes [512, 32, 512]", 4)],
    "forall and k": [BLOCKS, K_LOOP],
    "two levels": [BLOCKS, K_LOOP, step("matmul", "tile_using_forall OP tile_sizes [16, 8]", 2)],
}
OF_LAYER = {
    "fused": [FUSED],
    "fused and k": [FUSED, K_LOOP],
    "fused forall": [step("generic", "fuse OP tile_sizes [64, 32] {use_forall}", 2), K_LOOP],
    "apart": [BLOCKS, step("generic", "tile_using_for OP tile_sizes [16, 16]", 3)],
}
VECTORIZE = f"""%f = transform.structured.match ops{{["func.func"]}} in %root : ({ANY}) -> {ANY}
  %g = transform.structured.vectorize_children_and_apply_patterns %f : ({ANY}) -> {ANY}"""
HOIST = f"""%f = transform.structured.match ops{{["scf.for"]}} in %root : ({ANY}) -> {ANY}
  transform.loop.hoist_loop_invariant_subsets %f : {ANY}"""


def run(command: list[str], text: str) -> str:
    result = subprocess.run(command, input=text, text=True, capture_output=True, timeout=120)
    assert result.returncode == 0 and not result.stderr, result.stderr + text
    return result.stdout


def transform(text: str, steps: list[str], cleans: bool) -> str:
    for body in steps:
        script = f"""module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
  {body}
  transform.yield
}} }}"""
        passes = ["--transform-interpreter", *(["--canonicalize", "--cse"] if cleans else [])]
        text = run(["mlir-opt", *passes], text + script)
        text = re.sub(r"  module attributes {transform.*?\n  }\n", "", text, flags=re.DOTALL)
        text = text.replace("module {\n", "").rstrip().removesuffix("}")
    return text


def get_kernels(text: str) -> str:
    return run(["heddle-compile", "-", "--require-gemm", "--max-kernels=1"], text)


def check(layer: str, tilings: dict[str, list[str]], label: str) -> list[str]:
    expected = get_kernels(layer)
    lines = []
    for name, steps in tilings.items():
        for cleans in (True,) if HOIST in steps else (False, True):
            tiled = transform(layer, steps, cleans)
            assert "scf.for" in tiled or "vector.contract" in tiled, tiled
            found = get_kernels(tiled)
            # Nothing tells that dynamic slices cover their arrays, so those stay views.
            is_same = found.count("wgmma.fence") > 0 if "?" in label else found == expected
            if "?" in label:
                is_same &= "scf.for" not in run(["heddle-opt", "--heddle-untile"], tiled)
            lines.append(f"{label}, {name}: {'same' if is_same else 'DIFFERENT'}")
    return lines


def main() -> None:
    jobs = []
    for sizes in ((256, 128, 128), (200, 136, 72)):
        for kind, tilings in (("plain", OF_MATMUL), ("memref", OF_MATMUL), ("layer", OF_LAYER)):
            jobs.append((get_layer(kind, *sizes), tilings, f"{kind} {sizes}"))
    jobs.append((get_layer("masked", 200, 136, 72), OF_LAYER, "masked"))
    jobs.append((get_layer("layer", 128, 64, 64), {"fused": [FUSED, K_LOOP, VECTORIZE]}, "vectors"))
    jobs.append((get_layer("plain", "?", "?", "?"), OF_MATMUL, "plain ?"))
    vectors = {"whole": [VECTORIZE], "tiles": [BLOCKS, K_LOOP, VECTORIZE]}
    jobs.append((get_layer("memref", 128, 64, 64), vectors, "memref vectors"))
    hoisted = {**vectors, "hoisted": [BLOCKS, K_LOOP, VECTORIZE, HOIST]}
    jobs.append((get_layer("plain", 128, 64, 64), hoisted, "plain vectors"))
    with ThreadPoolExecutor(2) as pool:
        for lines in pool.map(lambda job: check(*job), jobs):
            print(*lines, sep="\n")


if __name__ == "__main__":
    main()
