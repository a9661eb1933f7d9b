#!/bin/sh
# Builds a wheel from a git URL that holds the working tree, installs it outside the checkout, and
# tests it there. Usage: wheel.sh PYTHON
set -eu
python=$1
tests=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git init --quiet --bare source
git -C "$tests/../.." --git-dir "$scratch/source" --work-tree . add --all
git --git-dir source --work-tree "$tests/../.." -c user.name=test -c user.email= \
    -c commit.gpgsign=false commit --quiet --no-verify --message snapshot

"$python" -m pip wheel --quiet --no-deps --no-cache-dir "git+file://$scratch/source"
"$python" -m pip install --quiet --no-deps --target site defft-*-abi3-*.whl

export PYTHONPATH="$scratch/site"
"$python" -m pytest -q "$tests"
"$python" "$tests/upstream.py"
