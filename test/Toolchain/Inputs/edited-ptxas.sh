#!/bin/sh
# Runs the real ptxas, with FLAGS, on PTX that the sed script EDIT has changed.
sed -i "${EDIT:-}" "$4"
exec ptxas ${FLAGS:-} "$@"
