"""Roles that keep or break the protocol, each with what the verifier has to say."""

import re
import subprocess
import sys

MODULE = """
!a = memref<64x64xf16>
!tile = !heddle.tile<64x64xf16, row_major, swizzle = 128>
!acc = !heddle.acc<64x64xf32, wgmma, 1x1>
!slot = !heddle.slot<@ring>
func.func @f(%array: !a, %count: i32, %flag: i1, %clusters: index) {
  heddle.launch "k" clusters(%clusters) {
    heddle.channel @ring stages(2) [!tile]
    ROLES
  }
  return
}"""
ROLE = """
heddle.role @NAME warpgroups(1) captures(%array, %count, %flag : !a, i32, i1) {
^bb0(%a: !a, %n: i32, %c: i1):
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %true = arith.constant true
  BODY
}"""
#: Short forms, in which the last word is a slot or sums.
MACROS = {
    r"acquire (\w+)": r"%\1 = heddle.acquire @ring",
    r"await (\w+)": r"%\1 = heddle.wait @ring",
    r"copy (\w+)": r"heddle.copy %a[%c0, %c0] into %\1[0] : !a, !slot",
    r"(commit|release) (\w+)": r"heddle.\1 %\2 : !slot",
    r"view (\w+)": r"%\1_tile = heddle.view %\1[0] : !slot -> !tile",
    r"mma (\w+)": r"%\1_sums = heddle.mma %\1_tile, %\1_tile : !tile, !tile -> !acc",
    r"pending (\d) (\w+)": r"%\2_done = heddle.mma_wait %\2_sums pending(\1) : !acc",
    r"store (\w+) (\S+) (\S+)": r"heddle.store %\1 at[%c0, %c0] : !acc outs(\2 : \3) "
    r"{ ^bb0(%e: f32): "
    r"%h = arith.truncf %e : f32 to f16 heddle.yield %h : f16 }",
    r"loop": r"scf.for %i = %c0 to %n step %c1 : i32 {",
}
FILL = "acquire p; copy p; commit p"
DRAIN = "await s; release s"
USE = "await s; view s; mma s"
CARRY = "%last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %s) -> !slot : i32 {"
YIELD = "scf.yield %t : !slot; }"
POISON = f"%s = ub.poison : !slot; {CARRY}; await t"
IF_LATER = f"scf.if %later {{; release old; }}; {YIELD}"
IF_RUN = "%ran = arith.cmpi sgt, %n, %c0 : i32; scf.if %ran {; release last; }"
OWN = "%zero = heddle.zero : !acc"

#: The producer, the consumer or None if it feeds itself, and the error or None.
CASES = [
    (FILL, f"{USE}; pending 0 s; release s; store s_done %a !a", None),
    (FILL, "await s", "never released"),
    (FILL, "await s; scf.if %c {; release s; }", "never released"),
    (FILL, "loop; await s; }", "never released"),
    (FILL, f"{DRAIN}; release s", "releases a slot twice"),
    (FILL, "await s; loop; release s; }", "releases a slot twice"),
    (FILL, f"{DRAIN}; view s", "views a slot after its release"),
    (FILL, "await s; view s; release s; mma s", "reads a slot after its release"),
    (FILL, f"{USE}; release s", "while an MMA still reads it"),
    (FILL, f"{USE}; pending 1 s; release s", "of at most 0 pending"),
    (FILL, f"{USE}; pending 1 s; store s_done %a !a", "sums that are still in flight"),
    (
        FILL,
        f"{USE}; pending 0 s; store s_done %s_tile !tile",
        "stores into a slot that the role has waited for",
    ),
    (FILL, "await s; copy s", "copies into a slot that the role has waited for"),
    (FILL, "await s; await t; await u", "comes round all 2 stage(s) of @ring"),
    ("acquire p; copy p", DRAIN, "never committed"),
    (f"{FILL}; commit p", DRAIN, "commits a slot twice"),
    (f"{FILL}; copy p", DRAIN, "copies into a slot after its commit"),
    ("acquire p; copy p; release p", DRAIN, "while a copy still fills it"),
    # A release that lags its wait.
    (
        FILL,
        f"{USE}; {CARRY}; await t; view t; mma t; pending 1 t; release old; {YIELD}; "
        "pending 0 s; release last",
        None,
    ),
    (
        FILL,
        f"{USE}; {CARRY}; await t; view t; mma t; pending 2 t; release old; {YIELD}; "
        "pending 0 s; release last",
        "of at most 1 pending",
    ),
    (FILL, f"await s; {CARRY}; await t; release old; {YIELD}", "never released"),
    (FILL, f"await s; {CARRY}; await t; release old; {YIELD}; release s", "releases a slot twice"),
    (
        FILL,
        f"%s = ub.poison : !slot; {CARRY}; await t; %later = arith.cmpi ne, %i, %c0 : i32; "
        f"scf.if %later {{; release old; }}; {YIELD}; release last",
        None,
    ),
    (
        FILL,
        f"%s = ub.poison : !slot; {CARRY}; await t; release old; {YIELD}; release last",
        "comes from no",
    ),
    # Conditions, and other ways for a slot to travel.
    (
        FILL,
        "await s; %not = arith.xori %c, %true : i1; scf.if %c {; release s; }; scf.if %not {; "
        "release s; }",
        None,
    ),
    (FILL, "await s; scf.for %i = %c0 to %c1 step %c1 : i32 {; release s; }", None),
    (
        FILL,
        "await s; await t; %x = arith.select %c, %s, %t : !slot; "
        "%y = arith.select %c, %t, %s : !slot; release x; release y",
        None,
    ),
    (FILL, "await s; await t; %x = arith.select %c, %s, %t : !slot; release x; release t", "twice"),
    (
        FILL,
        f"await s; %last = scf.while (%x = %s) : (!slot) -> !slot {{; "
        f"scf.condition(%c) %x : !slot; }} do {{; ^bb0(%old: !slot):; await t; release old; "
        f"{YIELD}; release last",
        None,
    ),
    (
        FILL,
        f"await s; %last = scf.while (%x = %s) : (!slot) -> !slot {{; "
        f"scf.condition(%c) %x : !slot; }} do {{; ^bb0(%old: !slot):; await t; {YIELD}; "
        "release last",
        "still holds",
    ),
    (
        FILL,
        f"scf.execute_region {{; {DRAIN}; scf.yield; }}",
        "warning: the slots of @consumer are not checked",
    ),
    (FILL, "await s; await t; release t; await u; release s; release u", "still holds"),
    (FILL, "await s; await t; release t; release s; await u; release u", None),
    (FILL, f"{POISON}; %later = arith.cmpi sge, %i, %c1 : i32; {IF_LATER}; release last", None),
    (FILL, f"{POISON}; %later = arith.cmpi slt, %c0, %i : i32; {IF_LATER}; {IF_RUN}", None),
    (
        FILL,
        f"{POISON}; %later = arith.cmpi sge, %i, %c2 : i32; {IF_LATER}; {IF_RUN}",
        "never released",
    ),
    # A role that feeds itself.
    (f"{OWN}; acquire p; acquire q; commit q; commit p; {DRAIN}", None, "commit in order"),
    (
        f"{OWN}; {FILL}; acquire q; commit q; await s; await t; release t; acquire r",
        None,
        "still holds",
    ),
    (
        f"{OWN}; loop; {FILL}; }}; %s = heddle.wait @ring ahead(1); release s",
        None,
        "warning: 'ahead' is not checked",
    ),
    (
        f"{OWN}; scf.for %i = %c0 to %c2 step %c1 : i32 {{; {FILL}; }}; "
        "%s = heddle.wait @ring ahead(1); release s",
        None,
        None,
    ),
    (
        f"{OWN}; {FILL}; %s = heddle.wait @ring ahead(1); release s",
        None,
        "released while a copy still fills it",
    ),
    (f"{OWN}; {FILL}; acquire q; commit q; acquire r; commit r; {DRAIN}", None, "still holds"),
    (f"{OWN}; loop; {FILL}; }}; {DRAIN}", None, None),
]


def expand(line: str) -> str:
    for pattern, replacement in MACROS.items():
        if match := re.fullmatch(pattern, line):
            return match.expand(replacement)
    return line


def main() -> int:
    wrong = 0
    for producer, consumer, expected in CASES:
        roles = [
            ROLE.replace("NAME", name).replace("BODY", "\n".join(map(expand, body.split("; "))))
            for name, body in (("producer", producer), ("consumer", consumer))
            if body
        ]
        source = MODULE.replace("ROLES", "".join(roles))
        # What is accepted has to compile too.
        command = [
            "heddle-opt",
            "--heddle-verify-protocol" if expected else "--heddle-lower-to-nvvm",
        ]
        result = subprocess.run(command, input=source, capture_output=True, text=True)
        is_error = expected is not None and not expected.startswith("warning")
        said = expected in result.stderr if expected else not result.stderr
        if not said or result.returncode != is_error:
            print(f"{producer} | {consumer}: expected {expected}, found {result.stderr[:400]}")
            wrong += 1
    print(f"{len(CASES) - wrong} of {len(CASES)} as expected")
    return wrong


if __name__ == "__main__":
    sys.exit(main())
