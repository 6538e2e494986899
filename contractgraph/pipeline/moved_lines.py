"""Spares compose and matching after an edit that only moves facts to other lines, as most edits do.

Those stages compare lines, but never count with them. So if each file's lines keep their order, the result is the
earlier one with its lines renumbered. Facts and results are handled as JSON here, since decoding is much of the cost.
"""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

_SITE = re.compile(rb'\{"file": ?"((?:[^"\\]++|\\.)*+)", ?"line": ?(\d+)\}')
_OWN_LINES = b'"SchemaDocument"'
"""The tag of the one fact that holds lines outside a `Site`, of which compose makes sites."""
_FIXED = (0, 1)
"""Any stage may name a file's first line, to mean the whole file."""


@frozen
class FactLines:
    """The facts of a scan, split into their lines and all the rest."""

    digest: str
    """Of the facts, with each line replaced by its position among its file's."""
    lines: Mapping[str, Sequence[int]]
    """For each file, in order."""

    @classmethod
    def of(cls, records: Iterable[bytes]) -> FactLines:
        """Split the JSON of some records."""
        records = list(records)
        pieces = _SITE.split(b"\n".join(records))
        sites = list(zip(pieces[1::3], map(int, pieces[2::3]), strict=True))
        by_file: dict[bytes, set[int]] = defaultdict(lambda: set(_FIXED))
        for file, line in sites:
            by_file[file].add(line)
        fixed = {file for record in records if _OWN_LINES in record for file, _ in _SITE.findall(record)}
        positions = {}
        for file, lines in by_file.items():
            for position, line in enumerate(sorted(lines)):
                positions[file, line] = b"%d" % (line if file in fixed else position)
        pieces[2::3] = [positions[site] for site in sites]
        digest = hashlib.sha256(b"\0".join(pieces)).hexdigest()
        return cls(digest, {file.decode(): sorted(lines) for file, lines in by_file.items()})

    def renumber(self, result: bytes, earlier: Mapping[str, Sequence[int]]) -> bytes | None:
        """Turn the JSON of a result into ours, given the `lines` of its facts, which had the same `digest`.

        Return None if the result names a moved file's line in some other way, as a message may.
        """
        moves: dict[bytes, dict[int, int]] = {}
        for file, lines in self.lines.items():
            if lines != earlier[file]:
                moves[file.encode()] = dict(zip(earlier[file], lines, strict=True))
        if moves and re.search(rb"(?:%b):\d" % b"|".join(map(re.escape, moves)), result):
            return None

        def moved(site: re.Match[bytes]) -> bytes:
            file, line = site.groups()
            return b'{"file":"%b","line":%d}' % (file, moves[file][int(line)]) if file in moves else site[0]

        try:
            return _SITE.sub(moved, result)
        except KeyError:
            return None
