"""Builds Godot 4 projects that hold the add-on."""

import shutil

from tests.clients.programs import run
from tests.support import ROOT, program

CLIENT = ROOT / "clients/godot"


def assemble(folder, library, *more):
    """The stealth game with the add-on, as `make godot` puts them together, and further folders."""
    project = shutil.copytree(CLIENT / "stealth", folder / "project")
    for source in more:
        shutil.copytree(source, project / source.name)
    run(CLIENT / "native/build.sh", library, project, home=folder, GODOT=program("godot"))
    return project


def export(project):
    """Exports for release, and gives the game's program. Its pack and libraries lie beside it."""
    (project / "export_presets.cfg").write_text(
        '[preset.0]\nname="Linux"\nplatform="Linux"\nrunnable=true\nexport_filter="all_resources"\n'
        'include_filter=""\nexclude_filter=""\n[preset.0.options]\n'
        f'custom_template/release="{program("godot-template-release")}"\n'
    )
    game = project.parent / "exported/game"
    game.parent.mkdir()
    options = "--headless", "--quiet", "--path", project, "--export-release", "Linux", game
    run(program("godot"), *options, home=project.parent)
    return game
