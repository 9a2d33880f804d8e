"""Calls LIBRARY's FUNCTION with made-up device addresses, and prints how that went."""

import sys

from heddle._library import HeddleError, open_library

entry = open_library(sys.argv[1])[sys.argv[2]]
values = [
    0 if parameter.passed_as else (1 << 40) + (index << 30)
    for index, parameter in enumerate(entry.arguments + entry.results)
]
try:
    entry(*values, 0x200)
    print("success", file=sys.stderr)
except HeddleError as error:
    print(f"error {error.code}: {error}", file=sys.stderr)
