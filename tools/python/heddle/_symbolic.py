"""The shapes of a function's results while torch.compile traces it with symbolic sizes.

A library answers only for numbers. So each symbol is varied in turn: a size that follows it is that
symbol, and a symbol that has any other effect is fixed, so that another value is traced anew.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import torch

from ._library import EntryPoint, HeddleError

#: Small and large, odd and round, to show a minimum, a maximum or a rounding.
_TRIALS = (2, 3, 64, 1009, 4096, 1_000_003, 2**30)
#: For a size that depends on data, and so has no value yet.
_STAND_IN = 64


def _flatten(entry: EntryPoint, arguments: Sequence[Any]) -> list[Any]:
    """The C arguments, with null pointers."""
    values = []
    for parameter, x in zip(entry.arguments, arguments, strict=True):
        if parameter.passed_as:
            values.append(float(x) if parameter.passed_as in ("f32", "f64") else x)
            continue
        if x.dim() != len(parameter.shape):
            raise ValueError(
                f"{entry.name}: {parameter.name} must have {len(parameter.shape)} dimensions, "
                f"not {x.dim()}"
            )
        values.append(None)
        for found, wanted in ((x.shape, parameter.shape), (x.stride(), parameter.strides or ())):
            values += [found[dim] for dim, number in enumerate(wanted) if number is None]
    return values


def _get_example(value: Any) -> Any:
    if not isinstance(value, torch.SymInt):
        return value
    return _STAND_IN if value.node.hint is None else int(value.node.hint)


def _query(entry: EntryPoint, values: Sequence[Any]) -> list[int]:
    return [size for shape in entry.get_result_shapes(*values) for size in shape]


def _vary(entry: EntryPoint, examples: Sequence[Any], places: list[int]) -> dict[int, list[int]]:
    """The results' sizes for each other value at `places` that the function takes."""
    answers = {}
    for trial in {*_TRIALS, examples[places[0]] + 1} - {examples[places[0]]}:
        with contextlib.suppress(HeddleError):
            values = [trial if place in places else x for place, x in enumerate(examples)]
            answers[trial] = _query(entry, values)
    return answers


def infer_shapes(entry: EntryPoint, arguments: Sequence[Any]) -> list[Sequence[Any]]:
    if all(None not in result.shape for result in entry.results):
        return [result.shape for result in entry.results]
    values = _flatten(entry, arguments)
    examples = [_get_example(value) for value in values]
    known = _query(entry, examples)
    sizes: list[Any] = list(known)
    symbols = {place: x for place, x in enumerate(values) if isinstance(x, torch.SymInt)}
    for place, symbol in symbols.items():
        places = [other for other, x in symbols.items() if x.node.expr == symbol.node.expr]
        answers = _vary(entry, examples, places)
        if not answers:
            # It may have to agree with another, as the K of two factors do.
            places = [other for other in symbols if examples[other] == examples[place]]
            answers = _vary(entry, examples, places)
            for other in places if answers else ():
                torch._check(symbols[other] == symbol)
        moved = [i for i, size in enumerate(known) if any(x[i] != size for x in answers.values())]
        cases = {**answers, examples[place]: known}
        if answers and all(x[i] == trial for trial, x in cases.items() for i in moved):
            for index in moved:
                sizes[index] = symbol
        else:
            # Asking for the value makes torch.compile guard on it.
            int(symbol)
    rest = iter(sizes)
    return [[next(rest) for _ in result.shape] for result in entry.results]
