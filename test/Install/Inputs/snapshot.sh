#!/usr/bin/env bash
# snapshot.sh ROOT FOLDER: commits the working tree of ROOT to a new repository.
set -euo pipefail
mkdir -p "$2"
git -C "$1" ls-files -z --cached --others --exclude-standard |
  tar -C "$1" --null --ignore-failed-read -T - -c | tar -C "$2" -x
cd "$2"
git init -q -b main
git add -A
git -c user.name=test -c user.email=test@example.invalid commit -q -m Snapshot
