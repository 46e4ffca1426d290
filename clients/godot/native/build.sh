#!/usr/bin/env bash
# build.sh LIBRARY PROJECT puts the add-on for Linux in PROJECT/addons/limen.
# LIBRARY is the path of liblimen.so. It needs `godot`, for Godot's own header.
set -euo pipefail
here=$(realpath "$(dirname "$0")") library=$1 addon=$2/addons/limen
header=$(mktemp --directory)
trap 'rm -r "$header"' EXIT

(cd "$header" && "${GODOT:-godot}" --headless --quiet --dump-gdextension-interface >/dev/null)
mkdir -p "$addon/bin"
cp -r "$here"/../addons/limen/. "$here/limen.gdextension" "$addon"
cp "$library" "$addon/bin"
"${CC:-cc}" -std=c11 -O2 -Wall -Werror -shared -fPIC -I"$header" -I"$here/../../../ffi" "$here/limen_godot.c" \
    -L"$addon/bin" -llimen -Wl,-rpath,'$ORIGIN' -o "$addon/bin/liblimen_godot.so"

# A headless Godot crashes as it quits if it has just found a new extension (Godot's issue 111048).
mkdir -p "$2/.godot"
grep -qs limen.gdextension "$2/.godot/extension_list.cfg" ||
    echo res://addons/limen/limen.gdextension >>"$2/.godot/extension_list.cfg"
