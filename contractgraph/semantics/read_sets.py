"""What an evaluation looked at, failed look-ups included, so that an edit redoes only what it can affect.

A read set is a set of keys. A file's key is its path, and the functions here make the other keys.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from attrs import Factory, define

from contractgraph.semantics.words import FileFilter, words_in

_MARK = "\0"
_SEARCH = f"{_MARK}s"


def folder_key(folder: str) -> str:
    """Return the key for the list of a folder's files."""
    return f"{folder}/"


def listing_key(module: str) -> str:
    """Return the key for the list of a module's source files."""
    return f"{_MARK}l{module}"


def contents_key(module: str) -> str:
    """Stands for the paths of all of a module's source files."""
    return f"{_MARK}c{module}"


def manifest_key(module: str) -> str:
    return f"{_MARK}m{module}"


def search_key(listing: str, name: str, on_line: str = "", words: Sequence[str] = ()) -> str:
    """Return the key for the finding that no other file passes a `FileFilter` of these fields.

    `listing` names the files that were searched. It is empty if they may be any that the read set lists.
    """
    return _MARK.join((_SEARCH, listing, name, on_line, *words))


class SearchKeys:
    """The searches among some keys, to tell which of them would find an edited file."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._by_word: dict[bytes, list[tuple[str, str, FileFilter]]] = defaultdict(list)
        for key in keys:
            if key.startswith(_SEARCH):
                listing, name, on_line, *words = key.split(_MARK)[2:]
                for word in words_in(name.encode())[:1]:
                    self._by_word[word].append((key, listing, FileFilter(name, on_line, tuple(words))))

    def finding(self, source: bytes, listings: Container[str]) -> Iterator[str]:
        """Yield the keys of those that find a file with this source, which is in these listings."""
        words = frozenset(words_in(source))
        for word in words.intersection(self._by_word):
            for key, listing, file_filter in self._by_word[word]:
                if (not listing or listing in listings) and file_filter.passes(source, words):
                    yield key


@define(eq=False)
class ReadSet:
    keys: set[str] = Factory(set)
    borrowed: set[ReadSet] = Factory(set)
    """The traces of the remembered answers that were used."""

    def all_keys(self) -> set[str]:
        keys: set[str] = set()
        seen, pending = {self}, [self]
        while pending:
            trace = pending.pop()
            keys |= trace.keys
            pending += trace.borrowed - seen
            seen |= trace.borrowed
        return keys
