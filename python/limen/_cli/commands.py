"""The subcommands. Each adds its own flags, and sets the `action` that runs it."""

from __future__ import annotations

import argparse
import math
import sys
from pathlib import Path

import limen
from limen import scenario
from limen._cli import demo
from limen._cli.progress import show_progress
from limen._cli.replay import replay, saved_in
from limen._report.log import FORMATS, TABLES, LogOptions
from limen.scenario._load.toml_file import parse_value

_RUNS = Path("runs")


def _add_run(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_run)
    parser.add_argument("file", help=f"a TOML file, or one of: {', '.join(scenario.SHIPPED)}")
    parser.add_argument("--seed", type=int, help="in place of the file's")
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        type=_override,
        action="append",
        default=[],
        help="a value in place of the file's, such as agents.guard.age=65; KEY= removes one",
    )
    parser.add_argument("--server", metavar="HOST:PORT", help="default: run in this process")
    parser.add_argument(
        "--out", metavar="FOLDER", help="for the log and replay; default: runs/FILE"
    )


def _override(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key.strip(), parse_value(value) if value else None


def _run(options: argparse.Namespace) -> None:
    loaded = scenario.load(options.file, dict(options.set))
    # A bad folder is refused before the run, which may be long.
    folder = loaded._folder(options.out or _RUNS / Path(options.file).stem)
    engine = limen.connect(options.server) if options.server else limen.Engine()
    run = _play(loaded, engine, options.seed)
    # Saved before printing, which fails if a reader such as `head` closes the pipe.
    run.save(folder)
    print(run.summary(), saved_in(folder), sep="\n")


def _play(loaded: scenario.Scenario, engine: limen.Engine, seed: int | None = None) -> scenario.Run:
    with show_progress(loaded.duration, sys.stderr) as progress:
        return loaded.run(engine, seed=seed, progress=progress)


def _add_replay(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_replay)
    parser.add_argument("file", help="from `limen serve --record`, a session or the C library")
    parser.add_argument(
        "--agents", metavar="ID", type=int, nargs="+", help="whom to explain; default: all"
    )
    parser.add_argument(
        "--start",
        metavar="SECONDS",
        type=float,
        help="by the game's clock; default: the first tick",
    )
    parser.add_argument("--until", metavar="SECONDS", type=float, help="default: the last tick")
    parser.add_argument(
        "--tables",
        metavar="TABLE",
        nargs="+",
        choices=TABLES,
        help=f"what to log; default: {' '.join(TABLES)}",
    )
    parser.add_argument(
        "--format", choices=FORMATS, default="csv", help="parquet needs limen[parquet]"
    )
    parser.add_argument(
        "--rerun", action="store_true", help="also write replay.rrd; needs limen[rerun]"
    )
    parser.add_argument(
        "--out", metavar="FOLDER", help="for the log and replay; default: runs/FILE"
    )


def _replay(options: argparse.Namespace) -> None:
    file = Path(options.file).expanduser()
    log = LogOptions(
        tables=tuple(it for it in TABLES if it in (options.tables or TABLES)),
        agents=options.agents and tuple(options.agents),
        format=options.format,
    )
    start_s = -math.inf if options.start is None else options.start
    until_s = math.inf if options.until is None else options.until
    out = Path(options.out or _RUNS / file.stem)
    replay(file, out, log, start_s, until_s, with_rerun=options.rerun)


def _add_demo(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_show_demo)
    parser.add_argument("--level", help="a .glb, .gltf or .obj file in place of the village")
    parser.add_argument(
        "--sound", help="a .wav, .mp3, .ogg, .flac or .aiff file for the thief to make"
    )
    parser.add_argument("--server", metavar="HOST:PORT", help="default: start one on loopback")
    parser.add_argument(
        "--out", metavar="FOLDER", help="for the log and replay; default: runs/demo"
    )


def _show_demo(options: argparse.Namespace) -> None:
    run = demo.run(options.level, options.sound, options.server, _play)
    folder = Path(options.out or _RUNS / "demo")
    try:
        run.save(folder)
        print(saved_in(folder))
    except limen.InvalidInput as error:
        # The demo is worth seeing from a read-only folder too.
        if options.out:
            raise
        print(f"limen: no replay: {error}; choose a folder with --out", file=sys.stderr)


def _add_validate(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_validate)
    parser.add_argument(
        "--out", metavar="FOLDER", type=Path, help="for the table and its plots; needs limen[plots]"
    )


def _validate(options: argparse.Namespace) -> None:
    # Only this command needs the human data.
    from limen._cli import validation

    validation.run(options.out)


def parser() -> argparse.ArgumentParser:
    """The parser of the whole command line."""
    top = argparse.ArgumentParser(
        prog="limen", description="Human-like perception for virtual agents."
    )
    top.add_argument("--version", action="version", version=f"limen {limen.__version__}")
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser("serve", help="serve gRPC, gRPC-Web and JSON; see `limen serve --help`")
    _add_demo(commands.add_parser("demo", help="show who sees, hears and remembers what"))
    _add_run(commands.add_parser("run", help="play a scenario, and write its log and replay"))
    _add_replay(commands.add_parser("replay", help="play a recording again, and explain it"))
    _add_validate(commands.add_parser("validate", help="hold the model against human data"))
    return top
