"""Finds a module's name inside a longer one, such as `orders` in the image `acme-orders-svc`."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping

from contractgraph.catalog.technologies import technology_of_image, technology_of_word
from contractgraph.services.drafts import ROLE_WORDS, ServiceDraft
from contractgraph.support.words import squash, words

FILLERS = ROLE_WORDS | {"app", "deployment", "depl", "deploy", "image"}
_COMPANIONS = frozenset(
    {"db", "database", "cache", "store", "mq", "broker", "queue", "proxy", "sidecar", "exporter"}
    | {"mock", "stub", "test", "init", "setup", "migrate", "migration"}
    | {"ui", "admin", "web", "frontend", "client", "gateway", "worker"}
)
"""With one of these words, a name is that of another program beside the module: `orders-db`."""


def by_affix(
    names: Iterable[str], modules: Mapping[str, Iterable[ServiceDraft]], system: str, ours: Container[str]
) -> dict[str, list[ServiceDraft]]:
    """Return the modules that each name may mean, if it is a module's name with extra words.

    The extra words must be fillers, the system's own name, or shared by names that lead to different modules.
    The last holds only among `ours`: a third party's image may run beside each service, under a name made from its.
    """
    splits = {name: list(_name_splits(name, modules, squash(system))) for name in names}
    sharers: dict[tuple[str, ...], set[ServiceDraft]] = defaultdict(set)
    for name, found in splits.items():
        for extra, drafts in found[:1] if name in ours else ():
            sharers[extra].update(drafts[:1])
    own = {"".join(words(system)[:count]) for count in range(len(words(system)) + 1)}
    return {
        name: next((drafts for extra, drafts in found if "".join(extra) in own or len(sharers[extra]) > 1), [])
        for name, found in splits.items()
    }


def _name_splits(
    name: str, modules: Mapping[str, Iterable[ServiceDraft]], product: str
) -> Iterator[tuple[tuple[str, ...], list[ServiceDraft]]]:
    """Each run of the name's words that names modules, longest first, with the other words that say something.

    A word such as `server` names a module only after the product's name.
    """
    parts = words(name)[:12]
    for size in range(len(parts), 0, -1):
        for start in range(len(parts) - size + 1):
            stem = "".join(parts[start : start + size])
            variants = (stem, f"{stem}service", f"{stem}api")
            drafts = next(filter(None, (list(modules.get(variant, ())) for variant in variants)), [])
            extra = tuple(word for word in (*parts[:start], *parts[start + size :]) if word not in FILLERS)
            if (
                drafts
                and (stem not in FILLERS or "".join(extra) == product)
                and not any(map(_is_another_program, extra))
            ):
                yield extra, drafts


def _is_another_program(word: str) -> bool:
    return word in _COMPANIONS or bool(technology_of_word(word) or technology_of_image(word))
