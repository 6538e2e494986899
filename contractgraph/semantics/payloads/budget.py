"""Limits on following payloads. Work is counted in steps and files, not time, so that results repeat."""

from __future__ import annotations

from collections.abc import Set

from attrs import frozen

from contractgraph.semantics.evaluator import Evaluator


@frozen
class Effort:
    steps: int
    """Expressions that one payload is followed through."""
    files: int
    """Files that all the payloads of a starting file may go into, besides those in which they arrive."""
    work: int
    """Steps of the evaluator, for all of them."""
    namesakes: int
    """A name is not looked for if more files than this have it."""


SCAN = Effort(steps=300, files=24, work=3000, namesakes=6)
"""A scan follows every call, so it spends little on each."""
REVIEW = Effort(steps=4000, files=250, work=300_000, namesakes=80)
"""A review follows only the consumers of what changed."""


class PayloadBudget:
    """Shared by the payloads of one starting file. What else has been read or evaluated makes no difference to it."""

    def __init__(self, evaluator: Evaluator, effort: Effort, arrivals: Set[str]) -> None:
        """`evaluator` must be new. `arrivals` are the files in which the payloads arrive."""
        self.effort, self._evaluator, self._arrivals = effort, evaluator, arrivals
        self._entered: set[str] = set()

    def enter(self, path: str) -> None:
        """Note that a payload goes into a file."""
        if path not in self._arrivals:
            self._entered.add(path)

    @property
    def is_spent(self) -> bool:
        return len(self._entered) >= self.effort.files or self._evaluator.work >= self.effort.work

    @property
    def is_thorough(self) -> bool:
        return self.effort is REVIEW

    def files_naming(self, name: str, origin: str) -> list[str] | None:
        """The files that have a name and could use `origin`, or None if they are too many to read."""
        project = self._evaluator.project
        if self.is_spent:
            return None
        return project.few_mentioning(name, project.reaching(origin), self.effort.namesakes)
