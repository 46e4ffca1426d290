"""Reads which files of a crate import which, through any re-exports."""

import re
from pathlib import Path

# Comments may link to anything, and so may tests.
NOT_CODE = re.compile(r'#\[cfg\(test\)\]\s*mod .*|//[^\n]*|"(?:\\.|[^"\\])*"', re.DOTALL)
PATH = r"\w+(?:::\w+)*(?:::\{[^;]*\}|::\*)?"


def expanded(path):
    """`a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`."""
    path = re.sub(r"\s+as\s+\w+|\s", "", path)
    while "{" in path:
        path = re.sub(
            r"([\w:]*)\{([^{}]*)\}",
            lambda group: ",".join(group[1] + it for it in group[2].split(",") if it),
            path,
        )
    return [tuple(it.removesuffix("::self").split("::")) for it in path.split(",")]


class Crate:
    """A module is a tuple of names, of which the root is the empty one."""

    def __init__(self, source: Path):
        self.code = {}
        for file in source.rglob("*.rs"):
            parts = file.relative_to(source).with_suffix("").parts
            if parts != ("main",):
                module = parts[:-1] if parts[-1] in ("mod", "lib") else parts
                self.code[module] = NOT_CODE.sub("", file.read_text(encoding="utf-8"))

    def imports(self):
        """Each (importer, imported) among the modules. Re-exports of a module's own are none."""
        found = set()
        for module, code in self.code.items():
            for path in re.findall(rf"\b(?=crate::|super::){PATH}", code):
                found |= {(module, self._owner(module, it)) for it in expanded(path)}
        return {(a, b) for a, b in found if a != b}

    def _owner(self, module, path):
        """The module that defines what `module` calls `path`."""
        name, *rest = path
        if name in ("crate", "super") or (*module, name) in self.code:
            step = {"crate": (), "super": module[:-1]}.get(name, (*module, name))
            return self._owner(step, rest) if rest else step
        for exported in re.findall(rf"\bpub use ({PATH})", self.code[module]):
            for target in expanded(exported):
                if target[-1] == name:
                    return self._owner(module, (*target, *rest))
        return module
