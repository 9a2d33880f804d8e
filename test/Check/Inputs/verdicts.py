"""Checks that each kernel gets the verdict and the finding that its name starts with."""

import json
import subprocess
import sys

failures = []
for file in sys.argv[1:]:
    result = subprocess.run(["heddle-check", "--json", file], capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(result.stderr)
    kernels = json.loads(result.stdout)["kernels"]
    for kernel in kernels:
        kinds = [finding["kind"].replace("-", "_") for finding in kernel["findings"]]
        name = kernel["name"]
        expected = ["ok"] if name.startswith("ok_") else name.split("__")[:2]
        if [kernel["verdict"], *kinds] != expected:
            failures.append(f"{file}: {name}: {kernel['verdict']} {kernel['findings']}")
    print(f"{len(kernels)} kernels")
sys.exit("\n".join(failures) or 0)
