"""The file suffixes of programming languages, including those that have no front end."""

_SUFFIXES = {
    "apex": ".cls .trigger",
    "c": ".c",
    "clojure": ".clj .cljs .cljc",
    "cobol": ".cbl .cob",
    "coffeescript": ".coffee .cjsx",
    "cpp": ".cc .cpp .cxx",
    "crystal": ".cr",
    "csharp": ".cs",
    "dart": ".dart",
    "elixir": ".ex",
    "elm": ".elm",
    "erlang": ".erl",
    "fsharp": ".fs",
    "gleam": ".gleam",
    "go": ".go",
    "groovy": ".groovy",
    "haskell": ".hs",
    "java": ".java",
    "javascript": ".js .jsx .mjs .cjs",
    "julia": ".jl",
    "kotlin": ".kt",
    "lua": ".lua",
    "nim": ".nim",
    "objective-c": ".m .mm",
    "ocaml": ".ml",
    "perl": ".pl .pm",
    "php": ".php",
    "purescript": ".purs",
    "python": ".py",
    "r": ".r",
    "razor": ".razor .cshtml",
    "ruby": ".rb",
    "rust": ".rs",
    "scala": ".scala",
    "svelte": ".svelte",
    "astro": ".astro",
    "swift": ".swift",
    "typescript": ".ts .tsx .mts .cts",
    "visual-basic": ".vb",
    "vue": ".vue",
    "zig": ".zig",
}
LANGUAGE_OF_SUFFIX = {ending: language for language, endings in _SUFFIXES.items() for ending in endings.split()}


def suffixes_of(*languages: str) -> tuple[str, ...]:
    """Return the suffixes of the named languages: `suffixes_of("java", "kotlin")` is `(".java", ".kt")`."""
    return tuple(ending for language in languages for ending in _SUFFIXES[language].split())


def is_written_in(path: str, *languages: str) -> bool:
    """Return whether a file has a suffix of one of the named languages."""
    return path.endswith(suffixes_of(*languages))


JVM = suffixes_of("java", "kotlin", "scala", "groovy")
COMPONENTS = suffixes_of("vue", "svelte", "astro", "razor")
"""Files that hold both a component's code and its markup."""
DECODE_ANY_CASE = suffixes_of("go", "csharp")
"""The usual JSON decoders of these languages match a key with a field in any letter case."""
SCRIPTS = suffixes_of("javascript", "typescript", "vue", "svelte", "astro")
"""The source files of an npm package."""
