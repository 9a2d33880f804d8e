"""The GEMMs and schedules that run on the GPU. Names with "large" are too slow for memcheck."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass

from heddle._problem import Gemm

LAYOUTS = ("nn", "nt", "tn", "tt")
BIG_TILE = "tile=128x256x64,consumers=2x1"
SMALL_TILE = "tile=64x64x64,consumers=1x1"


@dataclass(frozen=True)
class Case:
    name: str
    gemm: Gemm
    schedule: str = ""
    options: tuple[str, ...] = ()


def forms() -> Iterator[Case]:
    for layout, type_ in itertools.product(LAYOUTS, ("f16", "bf16")):
        yield Case(f"layout_{layout}_{type_}", Gemm(328, 520, 200, type_, layout), BIG_TILE)
        yield Case(f"layout_{layout}t_{type_}", Gemm(136, 72, 88, type_, layout + "t"))
    for initial, narrow, memrefs in itertools.product(
        ("zero", "array", "scalar"), (False, True), (False, True)
    ):
        name = f"{initial}_{'narrow' if narrow else 'wide'}_{'memref' if memrefs else 'tensor'}"
        gemm = Gemm(264, 328, 136, narrow=narrow, initial=initial, memrefs=memrefs)
        yield Case(f"form_{name}", gemm, BIG_TILE)
    yield Case("form_array_transposed", Gemm(72, 200, 64, "f16", "nnt", False, "array"))


def shapes() -> Iterator[Case]:
    for m, n, k in ((1, 8, 8), (8, 1, 8), (1, 1, 5), (3, 4096, 16), (4099, 8, 24), (65, 264, 72)):
        yield Case(f"shape_{m}x{n}x{k}", Gemm(m, n, k))
    for m, n, k in ((0, 64, 64), (64, 0, 64), (72, 72, 0)):
        yield Case(f"empty_{m}x{n}x{k}", Gemm(m, n, k, narrow=False, initial="array"))
    # Odd sizes in padded rows: the edge cuts a 16-byte piece, and a lane's pair of elements.
    for layout, initial in zip(LAYOUTS, ("zero", "array", "array", "scalar"), strict=True):
        for narrow in (False, True):
            gemm = Gemm(77, 133, 45, "f16", layout, narrow, initial, memrefs=True, padding=3)
            yield Case(f"padded_{layout}_{'narrow' if narrow else 'wide'}", gemm)
    for layout, narrow in itertools.product(("nt", "ntt"), (False, True)):
        gemm = Gemm(301, 523, 72, layout=layout, narrow=narrow, initial="array")
        yield Case(f"odd_result_{layout}_{'narrow' if narrow else 'wide'}", gemm, BIG_TILE)
    # Rows that suit the copy engine in f32, but not in the narrow type.
    yield Case("mixed_stores", Gemm(301, 268, 72, initial="array", memrefs=True), BIG_TILE)
    yield Case("edge_cuts_fragment", Gemm(1752, 4720, 584))
    yield Case("large_over_2_31_elements", Gemm(65544, 32776, 16))
    yield Case("large_over_2_31_read", Gemm(65544, 32776, 8, narrow=False, initial="array"))


def pipelines() -> Iterator[Case]:
    for stages, cluster in itertools.product((1, 2, 4), ("1x1", "2x1")):
        for steps in sorted({0, 1, stages - 1, stages, stages + 1}):
            schedule = f"{SMALL_TILE},stages={stages},cluster={cluster}"
            name = f"ring_{stages}_stages_{steps}_steps_cluster_{cluster}"
            yield Case(name, Gemm(200, 136, 64 * steps), schedule)
    # Several waves, with the ring at another stage and phase for every tile.
    for stages, steps in ((1, 3), (3, 5), (4, 7)):
        schedule = f"{SMALL_TILE},stages={stages},cluster=2x1"
        yield Case(f"waves_{stages}_stages_{steps}_steps", Gemm(1992, 2056, 64 * steps), schedule)
    # An odd number of tiles, and groups that the clusters do not divide.
    for cluster, group in itertools.product(("2x1", "1x2"), (1, 3)):
        schedule = f"{SMALL_TILE},cluster={cluster},group={group}"
        yield Case(f"odd_tiles_{cluster}_group_{group}", Gemm(7 * 64, 9 * 64, 128), schedule)
    # Blocks past the edge have nothing to store, so they run ahead and finish early. Fewer of
    # the larger clusters fit on the card than its multiprocessors suggest.
    for cluster in ("2x2", "4x1", "3x1", "2x3", "1x8", "4x2"):
        gemm = Gemm(2056, 2568, 328, layout="tn", narrow=False, initial="array")
        yield Case(f"late_peer_{cluster}", gemm, f"tile=128x128x64,stages=2,cluster={cluster}")
    yield Case("shared_memory_at_limit", Gemm(200, 328, 1000), "tile=64x104x64,stages=10")


def schedules() -> Iterator[Case]:
    fixed = (
        "tile=128x208x64,consumers=2x1",
        "tile=256x208x64,consumers=2x1",
        "tile=192x128x64,consumers=1x2",
        "tile=192x192x64,consumers=3x1",
        "tile=256x128x64,consumers=4x1",
        "tile=128x256x32,consumers=2x2",
        "tile=64x512x64,consumers=1x2",
        "tile=384x64x32,consumers=2x1",
        "tile=64x64x320,consumers=1x1",
        "tile=64x8x16",
        "tile=64x128x64,min_blocks=2",
        "tile=128x64x64,min_blocks=2,cluster=2x1",
        "tile=128x128x64,producer_registers=24,consumer_registers=120",
    )
    for index, (schedule, layout) in enumerate(itertools.product(fixed, ("nt", "tn"))):
        yield Case(f"schedule_{index}", Gemm(1000, 1096, 712, layout=layout), schedule)

    rng = random.Random(2)
    for index in range(48):
        along_m, along_n = rng.choice(((1, 1), (2, 1), (1, 2), (3, 1), (1, 3)))
        slabs = rng.choice((1, 1, 2))
        widest = (256 if along_m * along_n < 3 else 192) // slabs
        tile = (64 * slabs * along_m, rng.randrange(8, widest + 1, 8) * along_n)
        depth = rng.choice((16, 32, 48, 64, 96, 128) if sum(tile) < 400 else (16, 32, 48))
        cluster = rng.choice(("1x1", "2x1", "1x2", "2x2", "3x1", "1x4"))
        schedule = (
            f"tile={tile[0]}x{tile[1]}x{depth},consumers={along_m}x{along_n},cluster={cluster},"
            f"group={rng.randint(1, 5)}" + rng.choice(("", "", ",stages=1", ",stages=2"))
        )
        m, n, k = (8 * rng.randint(1, 200) for _ in range(3))
        type_, initial = rng.choice(("f16", "bf16")), rng.choice(("zero", "zero", "array"))
        gemm = Gemm(m, n, k, type_, rng.choice(LAYOUTS), rng.random() < 0.6, initial)
        yield Case(f"random_{index}", gemm, schedule)


def teams() -> Iterator[Case]:
    # Blocks get an odd or an even number of tiles, or one, and turns start all round the ring.
    for stages, steps in ((1, 2), (2, 1), (3, 7), (4, 4), (4, 9)):
        schedule = f"{SMALL_TILE},teams={2 + steps % 3 // 2},stages={stages},cluster=2x1"
        yield Case(f"teams_{stages}_stages_{steps}_steps", Gemm(1992, 2056, 64 * steps), schedule)
    for name, gemm in (("one_tile", Gemm(40, 56, 200)), ("empty_k", Gemm(200, 56, 0))):
        yield Case(f"teams_{name}", gemm, f"{SMALL_TILE},teams=2")
    gemm = Gemm(3000, 2504, 328, layout="tn", initial="array")
    yield Case("teams_wide", gemm, "tile=128x128x64,consumers=1x1,teams=2,cluster=1x2")
    yield Case("teams_of_two", gemm, "tile=128x64x64,consumers=2x1,teams=2")


def splits() -> Iterator[Case]:
    # Each part has 1, stages - 1, stages or stages + 1 steps, and the last may have none.
    for steps in (0, 1, 2, 4, 5, 8, 11, 16):
        schedule = f"{SMALL_TILE},stages=3,split=4"
        yield Case(f"split_{steps}_steps", Gemm(200, 136, 64 * steps), schedule)
    for split, cluster in ((2, "1x1"), (3, "2x1"), (7, "1x2"), (16, "2x2"), (32, "1x1")):
        gemm = Gemm(248, 264, 4104, "bf16", "tn", split != 3, "array", memrefs=True)
        yield Case(f"split_in_{split}", gemm, f"{BIG_TILE},split={split},cluster={cluster}")
    yield Case("split_last_wave", Gemm(1544, 1544, 712), "tile=128x128x64,split=4,cluster=2x1")
    yield Case("split_odd_width", Gemm(300, 501, 1000), "tile=256x104x64,consumers=2x1,split=5")


def late_stores() -> Iterator[Case]:
    # Blocks get one tile or several, and K may have fewer steps than a tile has runs to store.
    for name, gemm, schedule in (
        ("one_tile", Gemm(136, 200, 328), "tile=64x136x64"),
        ("waves", Gemm(3000, 4104, 328), f"{BIG_TILE},cluster=2x1"),
        ("short_k", Gemm(3000, 4104, 72, "f16", "tn"), f"{BIG_TILE},stages=1"),
        ("odd_rows", Gemm(3001, 2503, 200), "tile=128x208x64,cluster=1x2"),
        ("swapped", Gemm(2504, 3000, 200, initial="array"), "tile=256x96x64,swap=true"),
        ("added", Gemm(3000, 2504, 200, initial="array"), "tile=128x192x64"),
        ("split", Gemm(1544, 1544, 712), "tile=128x128x64,split=4,cluster=2x1"),
    ):
        yield Case(f"late_stores_{name}", gemm, f"{schedule},late_stores=true")


def swaps() -> Iterator[Case]:
    for m, layout, narrow in (
        (1, "nt", True),
        (13, "nn", False),
        (136, "tt", True),
        (24, "ntt", True),
    ):
        gemm = Gemm(m, 1096, 712, layout=layout, narrow=narrow, initial="array")
        for split in (1, 4):
            yield Case(f"swap_{m}_split_{split}", gemm, f"swap=true,split={split}")
    yield Case("swap_odd_rows", Gemm(77, 133, 72), "swap=true,tile=64x40x64")
    yield Case("late_start", Gemm(328, 520, 200), "early_start=false")


def families() -> Iterator[Case]:
    for layout, type_ in itertools.product(LAYOUTS, ("f16", "bf16", "f32")):
        gemm = Gemm(328, 520, 200, type_, layout, narrow=type_ != "f32")
        schedule = "" if type_ == "f32" else "family=mma_sync"
        yield Case(f"family_{layout}_{type_}", gemm, schedule)
        # Code for older chips runs through its PTX. The edge cuts a 16-byte piece.
        odd = Gemm(77, 133, 45, type_, layout, type_ == "f16", "array", memrefs=True, padding=3)
        for chip in ("sm_75", "sm_86") if type_ == "f32" else ("sm_80", "sm_89"):
            yield Case(f"family_{chip}_{layout}_{type_}", odd, "", (f"--chip={chip}",))
    for layout in LAYOUTS:
        gemm = Gemm(328, 520, 200, layout=layout)
        yield Case(f"family_spill_{layout}", gemm, BIG_TILE, ("--smem-spill=on",))
    for k in (0, 8, 64):
        yield Case(f"family_fma_k_{k}", Gemm(72, 40, k, "f32", narrow=False, initial="array"))

    rng = random.Random(4)
    for index in range(32):
        type_ = rng.choice(("f16", "bf16", "f32", "f32"))
        family, step = ("fma", 8) if type_ == "f32" else ("mma_sync", 16)
        along_m, along_n = rng.choice(((2, 2), (1, 4), (4, 1), (2, 4), (3, 4)))
        tile = (16 * rng.randint(1, 3) * along_m, step * rng.randint(1, 3) * along_n)
        schedule = (
            f"family={family},tile={tile[0]}x{tile[1]}x{step * rng.randint(1, 3)},"
            f"consumers={along_m}x{along_n},stages={rng.randint(1, 4)},min_blocks=1"
        )
        m, n, k = (8 * rng.randint(1, 100) for _ in range(3))
        gemm = Gemm(m, n, k, type_, rng.choice(LAYOUTS), type_ == "f16", "scalar")
        yield Case(f"family_random_{index}", gemm, schedule)


def fma_with_producer() -> Iterator[Case]:
    rng = random.Random(5)
    for index in range(16):
        along_m, along_n = rng.choice(((2, 2), (1, 4), (2, 4), (4, 2), (3, 4)))
        tile = (16 * rng.randint(1, 3) * along_m, 16 * rng.randint(1, 3) * along_n)
        schedule = (
            f"family=fma_tma,tile={tile[0]}x{tile[1]}x{8 * rng.randint(1, 4)},"
            f"consumers={along_m}x{along_n},stages={rng.randint(1, 4)}"
        )
        m, n, k = (4 * rng.randint(1, 40 if index < 8 else 700) for _ in range(3))
        gemm = Gemm(m, n, k, "f32", LAYOUTS[index % len(LAYOUTS)], False, "scalar")
        yield Case(f"fma_tma_{index}", gemm, schedule)


def mma_with_producer() -> Iterator[Case]:
    rng = random.Random(6)
    for index in range(16):
        along_m, along_n = rng.choice(((1, 1), (2, 1), (1, 2), (3, 1)))
        tile = (64 * rng.randint(1, 2) * along_m, 16 * rng.randint(1, 4) * along_n)
        # Taller parts have no registers left for a split.
        may_split = along_n == 1 and tile[0] == 64 * along_m
        schedule = (
            f"family=mma_tma,tile={tile[0]}x{tile[1]}x{16 * rng.randint(1, 4)},"
            f"consumers={along_m}x{along_n},stages={rng.randint(1, 3)},"
            f"split={rng.choice((1, 3)) if may_split else 1}"
        )
        m, n, k = (8 * rng.randint(1, 20 if index < 8 else 300) for _ in range(3))
        gemm = Gemm(m, n, k, rng.choice(("f16", "bf16")), LAYOUTS[index % len(LAYOUTS)])
        yield Case(f"mma_tma_{index}", gemm, schedule)


#: What test_neighbours.py runs beside other work.
NEIGHBOURS = {
    case.name: case
    for case in (
        Case("beside_small", Gemm(128, 128, 128)),
        Case("beside_slow", Gemm(128, 128, 65536), "tile=128x128x64,cluster=1x1,split=1"),
        Case("beside_thin_split", Gemm(1, 1024, 8192), "split=8"),
        # A test counts on the size of its workspace. Naming the chip keeps the schedule under pins.
        Case(
            "beside_split",
            Gemm(512, 512, 16384),
            "tile=128x256x64,cluster=1x1,split=16",
            ("--chip=sm_90a",),
        ),
        Case("beside_cluster_split", Gemm(1024, 1024, 16384), "cluster=2x1,split=3"),
    )
}

CASES = [
    *forms(),
    *families(),
    *fma_with_producer(),
    *mma_with_producer(),
    *shapes(),
    *pipelines(),
    *schedules(),
    *teams(),
    *splits(),
    *late_stores(),
    *swaps(),
]
