"""Reads the manual's pages, and runs their Python.

A fenced block is Python unless it is labelled as one of OTHER_LANGUAGES. One with `>>>` prompts is
a doctest. Any other must print exactly the `output` block that follows it, or nothing without one.

This file needs only the standard library, so that it can also test an installed wheel:
`python manual.py PAGE` follows a page as its reader does, in the current folder.
"""

import contextlib
import doctest
import io
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

OTHER_LANGUAGES = {"cpp", "csharp", "gdscript", "json", "output", "rust", "sh", "text", "toml"}
FENCE = re.compile(r"^ *(`{3,}|~{3,}) *(\w*)[^\n]*\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)


class Example(NamedTuple):
    line: int
    code: str
    output: str


def examples(text):
    found, after_python = [], False
    for fence in FENCE.finditer(text):
        language, body = fence[2], textwrap.dedent(fence[3])
        line = text.count("\n", 0, fence.start(3))
        is_python = language not in OTHER_LANGUAGES or ">>> " in body
        if is_python:
            found.append(Example(line, body, ""))
        elif language == "output":
            assert after_python, f"the output at line {line} follows no Python script"
            found[-1] = found[-1]._replace(output=body)
        after_python = is_python and ">>> " not in body
    return found


def run(page):
    """Runs a page's examples in order, in this process and in one namespace."""
    names = {"__name__": "__main__"}
    for line, code, output in examples(page.read_text(encoding="utf-8")):
        if ">>> " in code:
            test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), line)
            report = io.StringIO()
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
            result = runner.run(test, out=report.write, clear_globs=False)
            assert result.failed == 0, report.getvalue()
            names = test.globs
        else:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(compile("\n" * line + code, str(page), "exec"), names)
            assert printed.getvalue() == output, f"{page}:{line} printed:\n{printed.getvalue()}"


def follow(page, folder, *extra):
    """Pastes a page's examples, and any `extra` ones, into one script, and runs it in `folder`."""
    steps = [*examples(page.read_text(encoding="utf-8")), *extra]
    assert any(step.output for step in steps), f"{page} shows no output to compare"
    script = folder / "guard.py"
    script.write_text("\n\n".join(step.code for step in steps), encoding="utf-8")
    command = [sys.executable, "-W", "error::UserWarning", script.name]
    printed = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    assert printed.stdout == "".join(it.output for it in steps), f"it printed:\n{printed.stdout}"
    return printed.stdout


if __name__ == "__main__":
    print(follow(Path(sys.argv[1]), Path.cwd()), end="")
