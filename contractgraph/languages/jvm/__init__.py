"""Java and Kotlin, which import each other's declarations."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from contractgraph.languages.imports import namespace_imports
from contractgraph.languages.jvm.java import JavaLowerer
from contractgraph.languages.jvm.kotlin import KotlinLowerer
from contractgraph.languages.language import Language, Layout
from contractgraph.languages.suffixes import suffixes_of

_IMPORTS = namespace_imports(r"import +(?:static +)?(?P<source>(?:[a-z_]\w*\.)*[a-z_]\w*)\.(?P<name>[A-Z]\w*|\*)")
_PACKAGE = re.compile(rb"^[ \t]*package[ \t]+([\w.`]+)[ \t]*(?:;|//|$)", re.MULTILINE)


def locate(module: str, origin: str, layout: Layout) -> Sequence[str]:
    """The files of a package. A package is what its files declare, wherever they lie."""
    visible = layout.visible(origin)
    # The files of a module all see the same source, so its first file stands for them.
    return layout.cached(_packages, visible[0]).get(module, ()) if visible else ()


def import_names(path: str, layout: Layout) -> Sequence[str]:
    package = layout.cached(_package_of, path)
    return (package,) if package else ()


def _packages(layout: Layout, origin: str) -> Mapping[str, Sequence[str]]:
    files = defaultdict(list)
    for path in layout.visible(origin):
        files[layout.cached(_package_of, path)].append(path)
    return files


def _package_of(layout: Layout, path: str) -> str:
    declared = _PACKAGE.search(layout.read(path) or b"")
    return declared[1].decode().replace("`", "") if declared else ""


# An indented function or variable is a member or a local, and so no name of the package.
_KOTLIN_DECLARATION = (
    r"^(?:.*?(?:class|interface|object|typealias)|(?!  |\t).*?(?:fun|val|var))\s(?:[^\n(=]*[\s.])?NAME\b"
)

LANGUAGES = (
    Language(
        name="jvm",
        label="Java",
        suffixes=suffixes_of("java"),
        lower=lambda source, path: JavaLowerer(source).lower("java"),
        outline=lambda source, path: JavaLowerer(source).outline("java"),
        imports=_IMPORTS,
        locate=locate,
        separator="",
        declaration=r"(?:class|interface|enum|record)\s+NAME\b",
        implicit_this=True,
        import_names=import_names,
    ),
    Language(
        name="jvm",
        label="Kotlin",
        suffixes=suffixes_of("kotlin"),
        lower=lambda source, path: KotlinLowerer(source).lower("kotlin"),
        outline=lambda source, path: KotlinLowerer(source).outline("kotlin"),
        imports=_IMPORTS,
        locate=locate,
        separator="",
        declaration=_KOTLIN_DECLARATION,
        implicit_this=True,
        has_extensions=True,
        import_names=import_names,
    ),
)
