"""`.env` files and their samples."""

import io
import re
from collections.abc import Iterator

from contractgraph.deploy.source import ConfigFile, FunctionSource
from contractgraph.deploy.variables import Lookup, interpolate
from contractgraph.model.claims import Layer, Setting
from contractgraph.model.text import Text
from contractgraph.support.words import words

_SAMPLE_WORDS = ("example", "sample", "template", "dist", "tpl", "defaults", "default")
_COLON_FORM = re.compile(r"(?m)^(\w+): +")
"""Compose also takes `KEY: value`."""
_CONTINUATION = re.compile(r"[ \t]+\\$")
"""Lines that were taken from a shell command end in a backslash, which is no part of the value."""


def read_dotenv(file: ConfigFile, layer: Layer, profile: str = "", outer: Lookup | None = None) -> list[Setting]:
    from dotenv.parser import parse_stream

    known: dict[str, Text] = {}
    settings = []
    for binding in parse_stream(io.StringIO(_COLON_FORM.sub(r"\1=", file.text))):
        written = binding.original.string
        line = binding.original.line + written[: len(written) - len(written.lstrip())].count("\n")
        if binding.error:
            file.skip(f"line {line} is not a KEY=value line")
        elif binding.key and binding.value is not None:
            if re.match(r"[^=]*=\s*'", written):
                value = Text.of(binding.value)
            else:
                is_quoted = re.match(r'[^=]*=\s*"', written)
                text = binding.value if is_quoted else _CONTINUATION.sub("", binding.value)
                value = interpolate(text, lambda name: (outer and outer(name)) or known.get(name))
            known[binding.key] = value
            settings.append(Setting(site=file.site(line), key=binding.key, value=value, layer=layer, profile=profile))
    return settings


def open_dotenv(file: ConfigFile, relative: str) -> tuple[ConfigFile, bool] | None:
    """Open an env file, or else its sample, since real ones are seldom committed. The flag is True if real."""
    if real := file.open(relative):
        return real, True
    samples = (file.open(f"{relative}{joint}{word}") for word in _SAMPLE_WORDS for joint in ".-_")
    return next(((sample, False) for sample in samples if sample), None)


def _read(file: ConfigFile) -> Iterator[Setting]:
    qualifiers = [word for word in words(file.name) if word != "env"]
    if qualifiers[-1:] and re.fullmatch("[cm]?[jt]s|py|go|rb|sh|json|ya?ml|md|php|enc|gpg|vault|keys", qualifiers[-1]):
        return
    layer = Layer.EXAMPLE if {*qualifiers} & {*_SAMPLE_WORDS} else Layer.DOTENV
    profile = "-".join(word for word in qualifiers if word not in _SAMPLE_WORDS)
    # `.env.local` overrides `.env` under every profile, and is read after it.
    yield from read_dotenv(file, layer, "" if profile == "local" else profile.removesuffix("-local"))


PLUGINS = (
    FunctionSource(
        name="dotenv",
        filenames=(".env", ".env.*", ".env-*", ".env_*", "*.env", "env-example", *(f"env.{w}" for w in _SAMPLE_WORDS)),
        read=_read,
    ),
)
