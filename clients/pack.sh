#!/usr/bin/env bash
# pack.sh LIBRARIES OUT lays out what each engine's users install, in OUT/godot, OUT/unity and
# OUT/unreal. LIBRARIES has the C library and Godot's extension, for any of the platforms.
set -euo pipefail
clients=$(dirname "$0") libraries=$1 out=$2

# place FOLDER FILE... copies those of the files that have been built.
place() {
    local folder=$1 file
    for file in "${@:2}"; do
        if [ -e "$libraries/$file" ]; then
            mkdir -p "$folder"
            cp "$libraries/$file" "$folder"
        fi
    done
}

addon=$out/godot/addons/limen unity=$out/unity third_party=$out/unreal/Limen/Source/ThirdParty
mkdir -p "$addon" "$unity/Limen" "$third_party"

cp -r "$clients/godot/addons/limen/." "$clients/godot/native/limen.gdextension" "$addon"
place "$addon/bin" liblimen{,_godot}.{so,dylib} limen{,_godot}.dll

cp -r "$clients/unity/." "$unity/Limen"
place "$unity/Plugins" liblimen.{so,dylib} limen.dll
# The package's assembly is Limen.dll, which on Windows is the same name.
[ ! -e "$unity/Plugins/limen.dll" ] || mv "$unity/Plugins/"{limen,liblimen}.dll

cp -r "$clients/unreal/Limen" "$out/unreal"
cp "$clients/../ffi/limen.h" "$third_party"
place "$third_party/Linux" liblimen.so
place "$third_party/Mac" liblimen.dylib
place "$third_party/Win64" limen.dll limen.dll.lib
