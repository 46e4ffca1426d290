"""What is generated is fresh, and nothing that callers rely on has changed."""

import runpy
import shutil
import subprocess

from tests.support import ROOT, program

BASELINE = ROOT / "proto/baseline.binpb"


def buf(*arguments, folder=ROOT):
    """Its complaints, if it fails."""
    ended = subprocess.run([program("buf"), *arguments], cwd=folder, capture_output=True, text=True)
    return f"{ended.returncode}: {ended.stdout}{ended.stderr}" if ended.returncode else ""


def test_generated_files_are_fresh():
    files = runpy.run_path(str(ROOT / "clients/generate.py"))["render"]()
    stale = [path for path, text in files.items() if not path.exists() or path.read_text() != text]
    assert stale == [], "run `make generate`"


def test_the_schema_passes_buf_lint():
    assert buf("lint") == ""


def test_the_schema_breaks_no_caller():
    assert buf("breaking", "--against", BASELINE) == ""


def test_the_baseline_guards_all_of_the_schema():
    assert buf("breaking", BASELINE, "--against", ".") == "", "run `make generate`"


def test_a_renumbered_field_would_be_caught(tmp_path):
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    schema = shutil.copytree(ROOT / "proto/limen", tmp_path / "proto/limen") / "v1/limen.proto"
    schema.write_text(schema.read_text().replace("double x = 1;", "double x = 9;"))
    assert '"Xyz" was deleted' in buf("breaking", "--against", BASELINE, folder=tmp_path)
