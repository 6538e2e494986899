"""An index of which files contain which words. It needs no parse."""

from __future__ import annotations

import re
import string
from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from attrs import frozen

_WORD_BYTES = frozenset((string.ascii_letters + string.digits + "_").encode()) | frozenset(range(128, 256))
_TO_WORDS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_SEARCHES_BEFORE_INDEXING = 12
"""Splitting files into words costs as much as this many searches of them."""
_MAX_LINE = 2000


def words_in(source: bytes) -> list[bytes]:
    return source.translate(_TO_WORDS).split()


@lru_cache(4096)
def pattern_for(pattern: str, name: str) -> re.Pattern[bytes]:
    """`pattern` has NAME for the name."""
    return re.compile(pattern.replace("NAME", re.escape(name)).encode(), re.MULTILINE)


def lines_with(source: bytes, name: str) -> Iterator[bytes]:
    word, end = name.encode(), 0
    while (at := source.find(word, end)) >= 0 and end < len(source):
        start, end = source.rfind(b"\n", 0, at) + 1, source.find(b"\n", at) + 1 or len(source)
        if end - start < _MAX_LINE:
            yield source[start:end].rstrip(b"\n")


@frozen
class FileFilter:
    """Passes the files that contain a name and, if any is given, a pattern on its line or one of some words."""

    name: str
    on_line: str = ""
    """A sign: a pattern, with NAME for the name, that one of its lines fits."""
    words: tuple[str, ...] = ()
    """Each is a sign too, anywhere in the file."""

    def passes(self, source: bytes, words: frozenset[bytes]) -> bool:
        if not words.issuperset(words_in(self.name.encode())):
            return False
        if not (self.on_line or self.words) or not words.isdisjoint(_encoded(self.words)):
            return True
        lines = lines_with(source, self.name) if self.on_line else ()
        return any(map(pattern_for(self.on_line, self.name).search, lines))


@lru_cache(256)
def _encoded(words: tuple[str, ...]) -> frozenset[bytes]:
    return frozenset(word.encode() for word in words)


class FileGroups(list[str]):
    """The paths of whole groups of files. Many listings share a group, and so its index."""

    def __init__(self, groups: Sequence[Sequence[str]], name: str) -> None:
        super().__init__(path for group in groups for path in group)
        self.name = name
        self.groups = [group for group in groups if group]


class Words:
    def __init__(self, source_of: Callable[[str], bytes]) -> None:
        self._source_of = source_of
        self._sets: dict[str, frozenset[bytes]] = {}
        self._found: dict[str, dict[bytes, list[str]]] = defaultdict(dict)
        """By a group's first path."""
        self._indexed: set[str] = set()

    def of(self, path: str) -> frozenset[bytes]:
        words = self._sets.get(path)
        if words is None:
            words = self._sets[path] = frozenset(words_in(self._source_of(path)))
        return words

    def update(self, path: str, group: Sequence[str]) -> None:
        """Take in an edit to a file of a group, which is sorted."""
        old, new = self._sets.pop(path, frozenset()), self.of(path)
        if group:
            found, is_indexed = self._found[group[0]], group[0] in self._indexed
            for word in (old - new).intersection(found):
                found[word].remove(path)
            for word in new - old if is_indexed else (new - old).intersection(found):
                insort(found[word], path)

    def containing(self, word: bytes, paths: Sequence[str]) -> list[str]:
        if not isinstance(paths, FileGroups):
            return [path for path in paths if word in self.of(path)]
        return [path for group in paths.groups for path in self._in_group(word, group)]

    def _in_group(self, word: bytes, group: Sequence[str]) -> Sequence[str]:
        found = self._found[group[0]]
        if word not in found and group[0] not in self._indexed:
            if len(found) < _SEARCHES_BEFORE_INDEXING:
                found[word] = [path for path in group if word in self._source_of(path) and word in self.of(path)]
            else:
                found = self._found[group[0]] = defaultdict(list)
                self._indexed.add(group[0])
                for path in group:
                    for each in self.of(path):
                        found[each].append(path)
        return found.get(word, ())
