#!/usr/bin/env bash
# main-job.sh BIN DEMO: compiles a layer and checks its kernel with the programs in BIN.
set -euo pipefail
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
"$1/heddle-compile" "$2" -o linear.so
"$1/heddle-compile" "$2" -o linear.ptx
grep -q linear_kernel linear.so
grep -q wgmma.mma_async linear.ptx
"$1/heddle-check" linear.ptx
