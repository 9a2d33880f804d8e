#!/usr/bin/env bash
# Compiler launcher that lets ccache hit across checkouts.
#
# A clang precompiled header holds absolute paths, so it differs in every
# checkout, and so would the key of each object that uses it. CMake also passes
# the header's source with -include, which makes the precompiled form a pure
# speed-up. So ccache sees the command without it and keys on the real headers;
# on a miss it calls this script again, which puts the option back.
set -euo pipefail

if [[ -n ${HEDDLE_HIDDEN_PCH:-} ]]; then
  exec "$@" -Xclang -include-pch -Xclang "$HEDDLE_HIDDEN_PCH"
fi

# A cached precompiled header could point into a checkout that is gone.
if [[ " $* " == *" -emit-pch "* ]]; then
  exec "$@"
fi

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# ccache fails to relocate a path with a space in a dependency file, and another
# checkout would then depend on this one's files.
[[ $here == *" "* ]] || export CCACHE_BASEDIR=${here%/tools/setup}

command=()
while (($#)); do
  if [[ $1 == -Xclang && ${2:-} == -include-pch ]]; then
    # ccache splits its prefix at spaces, so it gets a name to look up in PATH.
    export HEDDLE_HIDDEN_PCH=$4 CCACHE_PREFIX=${BASH_SOURCE[0]##*/} PATH=$here:$PATH
    shift 4
  elif [[ $1 == -Xclang && ${2:-} == -include ]]; then
    # ccache leaves a path behind -Xclang absolute.
    command+=("$1" "$2" "$3" "$(realpath --relative-to=. "$4")")
    shift 4
  else
    command+=("$1")
    shift
  fi
done
exec ccache "${command[@]}"
