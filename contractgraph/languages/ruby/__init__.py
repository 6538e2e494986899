"""Ruby."""

from contractgraph.languages.imports import namespace_imports
from contractgraph.languages.language import Language
from contractgraph.languages.ruby.lower import RubyLowerer
from contractgraph.languages.suffixes import suffixes_of

_LEAVES_A_CLASS = r"(?:end|if|elsif|else|unless|begin|rescue)\b"
_DECLARATION = (
    r"^(?:[ \t]*(?:class|module)[ \t]+(?:::)?NAME\b"
    # An indented name in lower case is a local variable.
    r"|(?:[ \t]+(?![a-z_]))?NAME[ \t]*(?:\|\|)?=[^=~]"
    # An indented `def` is a method, unless no class has begun since the file's start or a line that leaves one.
    rf"|(?:(?:\A|{_LEAVES_A_CLASS}.*\n)(?:(?!{_LEAVES_A_CLASS}|[ \t]*(?:class|module)\b).*\n)*?[ \t]+)?"
    r"def[ \t]+NAME\b)"
)

LANGUAGES = (
    Language(
        name="ruby",
        label="Ruby",
        suffixes=(*suffixes_of("ruby"), ".ru", ".rake"),
        lower=lambda source, path: RubyLowerer(source, path).lower("ruby"),
        outline=lambda source, path: RubyLowerer(source, path).outline("ruby"),
        imports=namespace_imports(r"""(?P<global>require) +["'](?P<source>[\w-]+)["']"""),
        # `require` binds no name: every constant lives in one global namespace.
        locate=lambda module, origin, layout: (),
        separator="",
        declaration=_DECLARATION,
        class_part=r"^[ \t]*(?:class|module)[ \t]+(?:\w*::)*NAME\b",
        implicit_this=True,
        open_namespaces=True,
    ),
)
