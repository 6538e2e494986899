"""A file is parsed in search of a top-level name only if it fits its language's `declaration`."""

from types import SimpleNamespace

import pytest

from contractgraph.languages.catalog import language_of
from contractgraph.semantics.words import pattern_for


@pytest.mark.parametrize(
    ("path", "source", "name", "fits"),
    [
        ("a.rb", "def host\nend\n", "host", True),
        ("a.rb", "if local\n  port = 1\n\n  def host\n  end\nend\n", "host", True),
        ("a.rb", "if local\n  HOST = 'a'\nend\n", "HOST", True),
        ("a.rb", "if local\nend\nclass Client\n  def host\n  end\nend\n", "host", False),
        ("a.rb", "def url\n  host = 'a'\nend\n", "host", False),
        ("a.rb", "require 'uri'\n\n  def host\n  end\n", "host", True),
        ("a.rb", "class Client\nend\n  def host\n  end\n", "host", True),
        ("a.kt", 'package app\n\n    const val HOST = "a"\n', "HOST", True),
        ("a.kt", 'class Client {\n    val open = "{" // {\n    }\n\tfun host() = 1\n', "host", True),
        ("a.kt", "class Client {\n    fun host() = 1\n", "host", True),
        ("a.kt", "class Client {\nfun host() = 1\n}\n", "host", False),
        ("a.kt", 'internal const val HOST = "a"\n', "HOST", True),
        ("a.kt", "@Inject\nsuspend fun <T> Client.host() = 1\n", "host", True),
        ("a.kt", "class Client {\n    fun host() = 1\n}\n", "host", False),
    ],
)
def test_members_and_locals_are_no_top_level_names(path, source, name, fits):
    language = language_of(path)
    layout = SimpleNamespace(read=lambda path: source.encode(), cached=lambda compute, key: compute(layout, key))
    matches = pattern_for(language.declaration, name).search(source.encode())
    assert bool(matches and language.may_declare(name, path, layout)) is fits
