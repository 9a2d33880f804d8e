"""Epilogues whose math Heddle shortens. Each adds its argument to a product of zeros."""

from collections.abc import Iterator

ROWS, COLUMNS = 1024, 64
#: Steps on numbers, on x and on earlier steps, which count from s0.
FORMULAS = {
    "gelu_erf": "sqrt 2; divf x s0; erf s1; addf s2 1; mulf s3 0.5; mulf x s4",
    "gelu_tanh": "mulf x x; mulf s0 x; mulf s1 0.044921875; addf x s2; mulf s3 0.796875; tanh s4; "
    "addf s5 1; mulf s6 0.5; mulf x s7",
    "sigmoid": "negf x; exp s0; addf s1 1; divf 1 s2",
    "rising_sigmoid": "exp x; addf s0 1; divf s0 s1",
    "silu": "negf x; exp s0; addf s1 1; divf x s2",
    "over_erf": "erf x; addf s0 1; divf 1 s1",
    "reciprocal": "divf 1 x",
    "sixth": "divf x 6",
    "negative_part": "divf x -0.0069580078125",
    "root": "sqrt x",
}
#: The type of the steps and that of the result.
TYPES = (("bf16", "bf16"), ("f16", "f16"), ("f32", "bf16"))


def list_steps(name: str) -> Iterator[list[str]]:
    return (step.split() for step in FORMULAS[name].split(";"))


def _spell_function(name: str, element: str, result: str, schedule: str, factor: str) -> str:
    lines = [f"%zero = arith.truncf %sum : f32 to {element}"] if element != "f32" else []
    # Taking away a zero keeps the sign of one.
    lines.append(f"%x = arith.subf %given, %{'zero' if lines else 'sum'} : {element}")
    for number, (op, *operands) in enumerate(list_steps(name)):
        for index, operand in enumerate(operands):
            if operand[0] not in "xs":
                operands[index] = f"c{number}_{index}"
                lines.append(f"%{operands[index]} = arith.constant {float(operand)} : {element}")
        dialect = "math" if op in ("sqrt", "erf", "tanh", "exp") else "arith"
        lines.append(f"%s{number} = {dialect}.{op} %{', %'.join(operands)} : {element}")
    last = f"%s{number}"
    if result != element:
        lines.append(f"%y = arith.truncf {last} : {element} to {result}")
        last = "%y"
    a, b = f"memref<{ROWS}x16x{factor}>", f"memref<16x{COLUMNS}x{factor}>"
    x, y = (f"memref<{ROWS}x{COLUMNS}x{type_}>" for type_ in (element, result))
    body = "".join(f"    {line}\n" for line in lines)
    return f"""func.func @{name}_{element}_{result}(%a: {a}, %b: {b}, %in: {x}, %out: {y}) {{
  heddle.gemm %a, %b : {a}, {b} ins(%in : {x}) outs(%out : {y})
      schedule(#heddle.schedule<{schedule}>) {{
  ^bb0(%sum: f32, %given: {element}):
{body}    heddle.yield {last} : {result}
  }}
  return
}}
"""


def to_mlir(schedule: str, factor: str) -> str:
    kinds = [*((name, *types) for name in FORMULAS for types in TYPES), ("root", "f32", "f32")]
    return "".join(_spell_function(*kind, schedule, factor) for kind in kinds)
