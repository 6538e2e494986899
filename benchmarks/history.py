#!/usr/bin/env python3
"""Review real commits, and compare the verdicts with the labels in `labels/history`.

    history.py WORK_DIR merged [REPO ...]         replay each range of merged commits
    history.py WORK_DIR regressions [REPO ...]    replay each commit that shipped a regression
    history.py WORK_DIR score [-v]                print the figures for the results so far

WORK_DIR holds the clones and the results, so keep it outside the project. A commit that has a result is not
reviewed again, unless `--again` says so. TEMPLATE says where a repository is cloned from, as for checkout.py.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from checkout import git

import contractgraph as cg

Row = dict[str, Any]

LABELS = Path(__file__).parent / "labels" / "history"
SOURCE_OR_DEPLOYMENT = re.compile(
    r"(\.(go|py|[cm]?[jt]sx?|vue|svelte|java|kt|cs|rb|php|rs|proto|graphql|sql|prisma|ya?ml|properties|conf|tf|env)"
    r"|Dockerfile)$"
)
BOT = re.compile(r"\[bot\]|renovate|dependabot|snyk", re.IGNORECASE)


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []


def clone_of(repo: str, work: Path, template: str) -> Path:
    owner, name = repo.split("/")
    clone = work / "clones" / owner / name
    if not clone.exists():
        clone.parent.mkdir(parents=True, exist_ok=True)
        git(clone.parent, "clone", "--no-checkout", template.format(owner=owner, name=name), name)
    return clone


def merged_commits(clone: Path, last: str, count: int) -> list[str]:
    """Return the `count` first-parent commits up to `last` that edit source or deployment files, oldest first."""
    log = git(clone, "log", "--first-parent", "-m", "--no-renames", "--name-only", "--format=%x00%H %an %s", last)
    commits = []
    for entry in log.split("\0")[1:]:
        header, *files = entry.splitlines()
        edited = [file for file in files if not file.startswith(".") and "lock" not in Path(file).stem.split("-")]
        if not BOT.search(header) and any(map(SOURCE_OR_DEPLOYMENT.search, edited)):
            commits.append(header.split()[0])
    return commits[:count][::-1]


def replay(repo: str, clone: Path, commits: Iterable[str], results: Path) -> None:
    """Review each commit against its first parent, and append the result to a file at once."""
    scanned: dict[str, cg.System] = {}
    for commit in commits:
        parent = git(clone, "rev-parse", f"{commit}^").strip()
        before = scanned.get(parent) or cg.scan(clone, rev=parent, jobs=1)
        after = cg.scan(clone, rev=commit, jobs=1)
        scanned = {commit: after}
        review = json.loads(cg.diff(before, after, tests=False).to_json())
        changes = [change for change in review["changes"] if change["severity"] != "safe"]
        row = {"repo": repo, "commit": commit, "changes": changes}
        with results.open("a", encoding="utf-8") as file:
            print(json.dumps(row), file=file)


def latest_results(path: Path) -> dict[str, Row]:
    return {row["commit"]: row for row in read_rows(path)}


def blocks(result: Row) -> list[Row]:
    return [change for change in result["changes"] if change["blocks"]]


def warnings(result: Row) -> list[Row]:
    return [change for change in result["changes"] if not change["blocks"]]


def needs_review(result: Row | None, again: str | None) -> bool:
    if result is None or again == "all":
        return True
    if again == "blocked":
        return bool(blocks(result))
    return again == "reported" and bool(result["changes"])


def score_merged(results: dict[str, Row], verbose: bool) -> None:
    """A blocked commit with no label counts as a false block."""
    verdicts = {row["commit"]: row["is_break"] for row in read_rows(LABELS / "blocks.jsonl")}
    groups = {row["repo"]: [] for row in read_rows(LABELS / "ranges.jsonl")}
    for result in results.values():
        groups[result["repo"]].append(result)
    groups["**all**"] = list(results.values())
    print("| Repository | Commits | Blocked | True | With a warning | Median warnings |\n|---|---|---|---|---|---|")
    for name, group in groups.items():
        if not group:
            continue
        blocked = [result for result in group if blocks(result)]
        true = sum(verdicts.get(result["commit"], False) for result in blocked)
        counts = [len(warnings(result)) for result in group]
        warned = sum(map(bool, counts))
        print(f"| {name} | {len(group)} | {len(blocked)} | {true} | {warned} | {statistics.median(counts):g} |")
    if not verbose:
        return
    for commit, result in results.items():
        if blocks(result) and not verdicts.get(commit):
            label = "false" if commit in verdicts else "unlabelled"
            print(f"{label}: {result['repo']} {commit[:8]}: {blocks(result)[0]['message']}")
    kinds = Counter(kind for result in results.values() for kind in {one["kind"] for one in warnings(result)})
    print("Commits with each kind of warning:", dict(kinds.most_common()))


def names_file(change: Row, files: list[str]) -> bool:
    sites = [change["site"]] if change.get("site") else []
    for consumer in change.get("consumers", ()):
        sites += [consumer["site"], *consumer.get("reads", ()), *consumer.get("defined_at", ())]
    return any(site["file"] in files for site in sites)


def score_regressions(results: dict[str, Row], verbose: bool) -> None:
    """A finding counts only if it names one of the files that the label gives for the two ends of the contract."""
    batches: dict[int, Counter[str]] = defaultdict(Counter)
    for row in read_rows(LABELS / "regressions.jsonl"):
        if row["commit"] not in results:
            continue
        found = [change for change in results[row["commit"]]["changes"] if names_file(change, row["files"])]
        outcome = "blocked" if any(change["blocks"] for change in found) else "warned" if found else "missed"
        batches[row.get("batch", 1)][outcome] += 1
        if verbose:
            print(f"{outcome}: {row['repo']} {row['commit'][:8]}: {row['about']}")
    for batch, outcomes in sorted(batches.items()):
        counts = ", ".join(f"{n} {outcome}" for outcome, n in outcomes.most_common())
        print(f"Of {outcomes.total()} regressions in batch {batch}: {counts}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("step", choices=["merged", "regressions", "score"])
    parser.add_argument("repos", nargs="*", help="only these, as OWNER/NAME")
    parser.add_argument("--from", dest="template", default="https://github.com/{owner}/{name}")
    parser.add_argument("--again", choices=["blocked", "reported", "all"], help="review these commits once more")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each false block and each regression")
    args = parser.parse_intermixed_args()
    work = args.work.resolve()
    if args.step == "score":
        score_merged(latest_results(work / "merged.jsonl"), args.verbose)
        score_regressions(latest_results(work / "regressions.jsonl"), args.verbose)
        return
    results = work / f"{args.step}.jsonl"
    done = latest_results(results)
    for row in read_rows(LABELS / ("ranges.jsonl" if args.step == "merged" else "regressions.jsonl")):
        if args.repos and row["repo"] not in args.repos:
            continue
        clone = clone_of(row["repo"], work, args.template)
        commits = merged_commits(clone, row["last"], row["count"]) if args.step == "merged" else [row["commit"]]
        replay(row["repo"], clone, [one for one in commits if needs_review(done.get(one), args.again)], results)


if __name__ == "__main__":
    main()
