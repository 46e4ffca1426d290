"""Runs the clients' programs, and reads what they print."""

import json
import os
import re
import subprocess

PATIENCE_S = 120
DOTNET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_NOLOGO": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}


def run(*command, home, **variables):
    """Its output. In a session of its own, since a Godot that crashes ends its whole group."""
    ended = subprocess.run(
        command,
        env={"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE_S,
        start_new_session=True,
    )
    assert ended.returncode == 0, ended.stdout
    assert "ERROR" not in ended.stdout, ended.stdout
    return ended.stdout


def results(output):
    found = [json.loads(it) for it in re.findall("^result (.*)", output, re.MULTILINE)]
    return {name: value for it in found for name, value in it.items()}
