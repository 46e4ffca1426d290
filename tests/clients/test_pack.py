"""Each library of a release lands where its engine looks for it."""

import re

from tests.clients.programs import run
from tests.support import ROOT


def test_each_engine_gets_the_files_that_it_names(tmp_path):
    workflow = (ROOT / ".github/workflows/release.yml").read_text()
    built = " ".join(re.findall(r"(?:files|extension): ([\w. ]+)", workflow)).split()
    for name in built:
        (tmp_path / name).write_text(name)
    run(ROOT / "clients/pack.sh", tmp_path, tmp_path / "out", home=tmp_path)

    def packed(folder):
        root = tmp_path / "out" / folder
        return {it.relative_to(root).as_posix() for it in root.rglob("*") if it.is_file()}

    manifest = (tmp_path / "out/godot/addons/limen/limen.gdextension").read_text()
    assert packed("godot/addons/limen/bin") == set(re.findall('"bin/(.*?)"', manifest))

    code = (tmp_path / "out/unity/Limen/Runtime/Client/Native.cs").read_text()
    name = re.findall('Library = "(.*)"', code)[-1]
    assert packed("unity/Plugins") == {f"{name}.{it}" for it in ("so", "dylib", "dll")}

    assert packed("unreal/Limen/Source/ThirdParty") == {
        "limen.h",
        "Linux/liblimen.so",
        "Mac/liblimen.dylib",
        "Win64/limen.dll",
        "Win64/limen.dll.lib",
    }
