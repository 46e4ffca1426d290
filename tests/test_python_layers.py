"""The Python package's imports run one way, even those in a function or under TYPE_CHECKING."""

import re
import subprocess
import sys

import grimp
import pytest

from tests.support import circle

# From the top down. A module may import from its own part and from lower layers, but not from
# another part of its own layer. "limen" is the package's __init__.py, with the public names.
LAYERS = [
    ["limen.__main__"],
    ["limen._cli"],
    ["limen.ml", "limen.plots", "limen.scenario"],
    ["limen._report"],
    ["limen"],
    ["limen._engine"],
    ["limen._results"],
    ["limen._world"],
    ["limen._base"],
]
SCENARIO_LAYERS = [
    ["limen.scenario"],
    ["limen.scenario._scenario"],
    ["limen.scenario._play"],
    ["limen.scenario._load"],
]
# The native module is below everything. It has no source, so grimp takes it for a name in "limen".
NATIVE = re.compile(r"from limen import _native|from limen\._native import .*")


@pytest.fixture(scope="module")
def imports():
    """The modules that each module imports."""
    graph = grimp.build_graph("limen", cache_dir=None)

    def is_native(importer, imported):
        lines = graph.get_import_details(importer=importer, imported=imported)
        return all(NATIVE.fullmatch(it["line_contents"]) for it in lines)

    return {
        module: {
            it
            for it in graph.find_modules_directly_imported_by(module)
            if not is_native(module, it)
        }
        for module in graph.modules
    }


def against_the_layers(imports):
    """Each import that runs upward or sideways. A part that is in no layer is a KeyError."""
    found = []
    for package, layers in (("limen", LAYERS), ("limen.scenario", SCENARIO_LAYERS)):
        depths = {part: depth for depth, layer in enumerate(layers) for part in layer}
        parts = {
            module: match[0]
            for module in imports
            if (match := re.match(rf"{re.escape(package)}(\.\w+|$)", module))
        }
        found += [
            f"{module} imports {imported}"
            for module, part in parts.items()
            for imported in imports[module] & parts.keys()
            if depths[parts[imported]] <= depths[part] and parts[imported] != part
        ]
    return found


def with_import(imports, module, imported):
    return imports | {module: imports[module] | {imported}}


def test_no_import_runs_upward(imports):
    assert against_the_layers(imports) == []


def test_no_imports_run_in_a_circle(imports):
    assert circle(imports) == []


@pytest.mark.parametrize(
    ("module", "imported"),
    [
        ("limen._world.scene", "limen._engine.engine"),
        ("limen._base.table", "limen"),
        ("limen.ml._arena", "limen.scenario._load.level"),
        ("limen.scenario._load.keys", "limen.scenario._play.loop"),
    ],
)
def test_an_upward_or_sideways_import_would_be_caught(imports, module, imported):
    assert f"{module} imports {imported}" in against_the_layers(
        with_import(imports, module, imported)
    )


def test_a_circle_within_a_layer_would_be_caught(imports):
    session, engine = "limen._engine.session", "limen._engine.engine"
    assert {session, engine} <= set(circle(with_import(imports, session, engine)))


def test_the_server_does_not_load_the_scenario_code():
    script = "import sys; from limen._cli.main import main; main(['serve', '--version']);"
    script += "print(*sys.modules)"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    loaded = set(ended.stdout.split())
    assert "limen._native" in loaded
    assert loaded & {"limen.scenario", "limen.plots", "limen.ml"} == set()
