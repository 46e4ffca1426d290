#!/usr/bin/env bash
# Installs the last commit as users do, outside the checkout: as a wheel, and from a git URL.
set -euo pipefail
bin=$1
root=$(git rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Both builds reuse the dependencies that are already compiled. The build profile is not under test.
export CARGO_TARGET_DIR=$root/target
export MATURIN_PEP517_ARGS="--profile dev"

"$bin/maturin" build --locked --profile dev --out "$scratch/dist"
cd "$scratch"
for source in dist/*.whl "git+file://$root"; do
    "$bin/python" -m venv --clear user
    user/bin/pip install --quiet "$source"
    user/bin/limen demo | grep "guard remembers the thief at"
    grep --quiet "<canvas" runs/demo/replay.html
    user/bin/limen run tran --set duration=10 | grep "soldier 65"
    user/bin/limen validate | grep "Hawkins & Stevens.*all 80 within"
    user/bin/python -I "$root/tests/manual.py" "$root/docs/tutorial.md"
    rm -r runs guard.py gallery.obj
done
