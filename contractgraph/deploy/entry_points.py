"""Finds the source file, module or compiled program that a command line starts."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

_WORD = re.compile(r"[\w@$./:=-]+")
_COMMENT = re.compile(r"(?m)(?:^|\s)#.*")
_PYTHON = re.compile(r"python[\d.]*")
_TAKES_OBJECT = frozenset(
    {"uvicorn", "gunicorn", "hypercorn", "daphne", "granian", "waitress-serve", "faststream", "taskiq"}
)
_TAKES_APP_OPTION = frozenset({"celery", "faust", "flask"})
_NODE = frozenset({"node", "tsx", "ts-node", "bun", "deno", "nodemon", "pm2-runtime"})
_LAUNCHERS = _TAKES_OBJECT | _TAKES_APP_OPTION | _NODE
_MODULE = re.compile(r"([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(:[A-Za-z_][\w.]*)?")
_PYTHON_FILE = re.compile(r"[\w./-]+\.py")
_SCRIPT_FILE = re.compile(r"[\w./-]+\.[cm]?[jt]s|(?:[\w.-]*/)*(?:dist|build|src)/[\w/-]+")
_PRELOADS = frozenset({"-r", "--require", "--import", "--loader", "--experimental-loader"})
_MAX_OPTIONS = 12
_ARTIFACT = re.compile(r"([A-Za-z][\w.-]{0,100}?)(?:-\d[\w.-]{0,40})?\.(?:dll|jar)")
_WRAPPER = re.compile(r"(?:ba|a)?sh|-[a-z]?c|--|exec|env|tini|dumb-init|go|run|[\w.-]+\.sh|[A-Z_]+=.*")
_PROGRAM_NAME = re.compile(r"[a-z][a-z_-]{1,40}")


def entry_points(command: str) -> tuple[str, ...]:
    """Return what a command, or a script of commands, starts: each as a path without its suffix.

    >>> entry_points("alembic upgrade head && uvicorn shop.main:app --port 80")
    ('shop/main',)
    """
    words = _WORD.findall(_COMMENT.sub("", command))
    found = []
    for index, word in enumerate(words):
        launcher = word.rpartition("/")[2].rpartition("=")[2]
        if launcher not in _LAUNCHERS and not _PYTHON.fullmatch(launcher):
            continue
        found += [*_started_by(launcher, words[index + 1 : index + 1 + _MAX_OPTIONS])][:1]
    return tuple(dict.fromkeys(found))


def program_names(command: str) -> tuple[str, ...]:
    """Return the name of the compiled program that a command ends by starting, and then that of its subcommand.

    Later words are left out, since an argument may be a secret.

    >>> program_names("./migrate && exec /usr/bin/shop checkout --port 80")
    ('shop', 'checkout')
    >>> program_names("dotnet /app/Shop.Api.dll")
    ('Shop.Api',)
    """
    last = re.split(r"&&|;", command.strip("; \n"))[-1]
    words = [word.rpartition("/")[2] for word in _WORD.findall(last) if "://" not in word]
    if "dotnet" in words or "-jar" in words:
        artifacts = filter(None, map(_ARTIFACT.fullmatch, words))
        return tuple(artifact[1] for artifact in artifacts)[-1:]
    names = tuple(takewhile(_PROGRAM_NAME.fullmatch, dropwhile(_WRAPPER.fullmatch, words)))[:2]
    return () if names and (names[0] in _LAUNCHERS or _PYTHON.fullmatch(names[0])) else names


def _started_by(launcher: str, arguments: list[str]) -> Iterator[str]:
    is_python = bool(_PYTHON.fullmatch(launcher))
    for before, word in zip(["", *arguments], arguments, strict=False):
        option, _, value = word.rpartition("=")
        module = _MODULE.fullmatch(value)
        is_script = launcher in _NODE and before not in _PRELOADS and _SCRIPT_FILE.fullmatch(word)
        if is_script or (is_python and _PYTHON_FILE.fullmatch(word)):
            yield _without_suffix(word)
        elif module and _names_module(launcher, option or before, has_object=bool(module[2])):
            yield module[1].removesuffix(".py").replace(".", "/")


def _names_module(launcher: str, option: str, has_object: bool) -> bool:
    if launcher in _TAKES_OBJECT:
        return has_object
    if launcher in _TAKES_APP_OPTION:
        return option in ("-A", "--app")
    return launcher not in _NODE and option == "-m"


def _without_suffix(path: str) -> str:
    return re.sub(r"\.(?:py|[cm]?[jt]s)$", "", path).removeprefix("./")
