"""The grouped GEMMs that run on the GPU."""

import random

from bench.groups import write_separate, write_stacked

_rng = random.Random(7)
#: M, N and K of each group, the options, and which sizes are dynamic.
SEPARATE = {
    "many": ([(_rng.randint(0, 40), 72, 64) for _ in range(300)], [], ""),
    "mixed": (
        [
            (_rng.randint(1, 700), 8 * _rng.randint(1, 60), 8 * _rng.randint(1, 50))
            for _ in range(12)
        ],
        [],
        "",
    ),
    "odd_columns": ([(70, 77, 64), (130, 201, 64), (9, 64, 64)], [], ""),
    "clusters": (
        [(m, 328, 200) for m in (64, 65, 1, 300, 128, 191)],
        ["--schedule=tile=64x64x64,cluster=2x2"],
        "",
    ),
    "teams": (
        [(m, 1096, 200) for m in (640, 65, 1, 3000, 128)],
        ["--schedule=tile=64x64x64,teams=2,cluster=2x1"],
        "",
    ),
    "split": (
        [(70, 136, 2000), (200, 72, 64), (9, 264, 520)],
        ["--schedule=tile=128x128x64,split=4,cluster=2x1"],
        "",
    ),
    "old_driver": (
        [(_rng.randint(1, 99), 136, 72) for _ in range(20)],
        ["--max-param-bytes=4096"],
        "",
    ),
    "copied": ([(_rng.randint(1, 99), 136, 72) for _ in range(20)], ["--copy-tables"], ""),
    "dynamic_rows": ([(m, 264, 136) for m in (0, 77, 0, 0, 1000, 8, 0)], [], "m"),
    "dynamic": (
        [(50, 77, 45), (0, 8, 8), (300, 136, 512), (64, 64, 0)],
        ["--schedule=tile=64x128x64"],
        "mnk",
    ),
}
STACKED = {
    "stacked": [],
    "stacked_clusters": ["--schedule=tile=64x64x64,cluster=2x2"],
    "stacked_split": ["--schedule=tile=128x128x64,split=3,cluster=2x1"],
    "stacked_teams": ["--schedule=tile=64x128x64,teams=2,cluster=2x1"],
}
STACKED_N, STACKED_K = 264, 136


def list_sources() -> list[tuple[str, str, list[str]]]:
    sources = [
        (name, write_stacked("?", "?", STACKED_N, STACKED_K), x) for name, x in STACKED.items()
    ]
    for name, (sizes, options, dynamic) in SEPARATE.items():
        spelled = [
            tuple("?" if x in dynamic else n for x, n in zip("mnk", own, strict=True))
            for own in sizes
        ]
        sources.append((f"group_{name}", write_separate(spelled), options))
    return sources
