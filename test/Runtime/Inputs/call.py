"""Calls LIBRARY's FUNCTIONs with made-up device addresses, and prints how that went.

A name that ends in ! is preloaded instead.
"""

import sys

from heddle._library import HeddleError, open_library

STREAM = 0x200

entries = open_library(sys.argv[1])
for name in sys.argv[2:] or entries:
    entry = entries[name.removesuffix("!")]
    values = []
    for index, parameter in enumerate(entry.arguments + entry.results):
        values.append(0 if parameter.passed_as else (1 << 40) + (index << 30))
        values += [128] * (len(parameter.c_types) - 1)
    try:
        entry.preload(STREAM) if name.endswith("!") else entry(*values, STREAM)
        print("success", file=sys.stderr)
    except HeddleError as error:
        print(f"error {error.code}: {error}", file=sys.stderr)
