"""Follows a string to the call that takes it, in a file that no front end reads.

It knows only what most languages share: `f(a, b)`, `f a, b` and `(f a b)`, the operators that join texts, keys, and
variables. So it may be wrong, and what it finds is only evidence.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from attrs import evolve, frozen

from contractgraph.languages.occurrences import SourceText
from contractgraph.languages.tokens import Kind, tokens_of

_JOINS = frozenset({"+", "++", "..", "<>", ".", "^", "~", "&"})
_BINDS = frozenset({"=", "<-", ":="})
_CONCATENATING = frozenset({"str", "concat", "paste0", "mconcat"})
_PASSING_ON = re.compile(
    r"(?i)(?:^|\.)(?:s?printf|format|stringWithFormat|string|ur[il](?:\.parse|\.new|WithString)?|encodeURI|pack|flatten"
    r"|\w+_to_binary|(?:URL|Http)Request|parseRequest_?|fromString|appendingPathComponent|appending)$"
)
"""Calls whose result stands for the text that they are given."""
_BUILDING = re.compile(r"(?i)(?:absolute|relative|crossOrigin|ur[il]|endpoint|path)$")
_STARTS_BLOCK = frozenset({"->", "do", "sub", "function", "fn", "fun", "func"})
_INTERPOLATION = re.compile(
    r"\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|\[%.*?%\]|[$#]\{(?:[^{}]|\{[^{}]*\})*\}|[\\$]\((?:[^()]|\([^()]*\))*\)|\$\w+"
    r"|%[sd@]|~[spwb](?![a-z])"
)
_MAX_STEPS = 8
_MAX_READERS = 24
_LONGEST_STATEMENT = 60


@frozen
class Placeholder:
    """A value that is put into a text."""

    written: str

    @property
    def name(self) -> str:
        found = None if self.written.startswith(("%", "~")) else re.search(r"[A-Za-z_][\w.]*", self.written)
        return found[0] if found else ""


Parts = tuple[str | Placeholder, ...]


@frozen
class Span:
    """The indexes of an expression's first and last tokens."""

    first: int
    last: int


@frozen
class WrittenCall:
    name: str
    """With its receiver: `api.get`."""
    span: Span
    inside: Span
    """Its arguments."""


@frozen
class WrittenUse:
    """Where a text ends up."""

    parts: Parts
    """The whole text there."""
    span: Span
    call: WrittenCall | None = None
    key: str = ""
    """The keyword, key or variable under which it arrives."""
    is_constant: bool = False
    """It came through a variable of an outer block."""
    variable: int | None = None
    """The last variable that it came through."""


def parts_of(string: str) -> Parts:
    """Split a string at what is interpolated into it, in the syntax of any language."""
    parts: list[str | Placeholder] = []
    position = 0
    for found in _INTERPOLATION.finditer(string):
        parts += (string[position : found.start()], Placeholder(found[0]))
        position = found.end()
    return tuple(part for part in (*parts, string[position:]) if part)


class Skim:
    """The calls and variables of one file, as far as its tokens show them.

    >>> skim = Skim(SourceText("a.lua", 'local url = base .. "/zones"; http.get(url)'))
    >>> [(use.call.name, use.parts) for at in skim.strings() for use in skim.uses(Span(at, at))]
    [('http.get', (Placeholder(written='base'), '/zones'))]
    """

    def __init__(self, source: SourceText) -> None:
        self.tokens = tokens_of(source)

    def strings(self) -> list[int]:
        return [at for at, token in enumerate(self.tokens) if token.kind is Kind.STRING]

    def uses(self, span: Span, parts: Parts | None = None) -> Iterator[WrittenUse]:
        """Follow an expression forwards. Its text is `parts`, or else what it is written as."""
        return self._follow(WrittenUse(self._parts(span) if parts is None else parts, span), _MAX_STEPS)

    def arguments(self, inside: Span) -> list[Span]:
        """Split at commas, or at spaces if there is no comma."""
        tokens, operands = self.tokens, list[Span]()
        commas = [at for at in self._level(inside) if tokens[at].kind is Kind.MARK and tokens[at].text == ","]
        if commas:
            bounds = zip([inside.first - 1, *commas], [*commas, inside.last + 1], strict=True)
            return [Span(before + 1, after - 1) for before, after in bounds if after - before > 1]
        at = inside.first
        while at <= inside.last:
            operands.append(self._joined(Span(at, self._operand_end(at)))[0])
            at = operands[-1].last + 1
        return operands

    def text_of(self, span: Span) -> Parts:
        """Return the text of a whole argument."""
        first = Span(span.first, self._operand_end(span.first))
        whole, _, after = self._joined(first)
        return (*self._parts(first), *self._all_parts(after)) if whole == span else (Placeholder(""),)

    def following(self, call: WrittenCall) -> Iterator[WrittenCall]:
        """Yield the calls that are chained onto a call."""
        at = call.span.last + 1
        while self.tokens[at].kind is Kind.NAME and self.tokens[at].text.startswith("."):
            if self._is_mark(at + 1, "("):
                last = self.tokens[at + 1].partner
                yield WrittenCall(self.tokens[at].text[1:], Span(at, last), Span(at + 2, last - 1))
            else:
                last = self._statement_end(at)
                yield WrittenCall(self.tokens[at].text[1:], Span(at, last), Span(at + 1, last))
            at = last + 1

    def beside(self, use: WrittenUse) -> Iterator[list[int]]:
        """Yield the other names and strings that go with a text, the closest group first.

        Those are its record's, its call's, and what is set on a variable that holds it. Callbacks are left out.
        """
        opening = self.tokens[use.span.first].parent
        record = Span(opening + 1, self.tokens[opening].partner - 1)
        # A record that is too long to be about one text is a table.
        if use.key and self._is_mark(opening, "{", "[") and record.last - record.first < _LONGEST_STATEMENT:
            yield self._values_in(record, use.span)
        if use.call:
            yield self._values_in(use.call.inside, use.span)
        if use.variable is not None:
            member = self.tokens[use.variable].text + "."
            between = range(use.variable, min(use.span.first, use.variable + _LONGEST_STATEMENT))
            yield [at + 2 for at in between if self.tokens[at].text.startswith(member)]

    def _values_in(self, around: Span, but: Span) -> list[int]:
        found = []
        for at in range(around.first, min(around.last, around.first + _LONGEST_STATEMENT) + 1):
            if self._is_mark(at, *_STARTS_BLOCK):
                break
            is_value = self.tokens[at].kind in (Kind.NAME, Kind.STRING) and not self._is_attached(at + 1)
            if is_value and not but.first <= at <= but.last:
                found.append(at)
        return found

    def has_block(self, use: WrittenUse) -> bool:
        """Whether a function is written out among the arguments after a text, or right after the call."""
        if use.call is None:
            return False
        rest = (self.tokens[at] for at in self._level(Span(use.span.last + 1, use.call.span.last + 1)))
        return any(token.kind is Kind.MARK and token.text in _STARTS_BLOCK for token in rest) or (
            self._is_mark(use.call.span.last + 1, "{") and self._is_mark(use.call.span.last, ")")
        )

    def outer_strings(self, span: Span) -> list[tuple[str, str]]:
        """Each bracket around an expression that starts with a string, outermost first, as its callee and that string.

        That is how routes are nested: `(context "/api" ...)`, `["/api" ...]` and `group("/api") { ... }`.
        """
        tokens, found = self.tokens, list[tuple[str, str]]()
        at = tokens[span.first].parent
        while at:
            start = tokens[at - 1].partner if self._is_mark(at, "{") and self._is_mark(at - 1, ")") else at
            is_headed = tokens[start + 1].kind is Kind.NAME
            string = start + 1 + is_headed
            if tokens[string].kind is Kind.STRING and string < span.first:
                head = start + 1 if is_headed else start - 1
                found.append(("" if self._is_mark(start, "[") else tokens[head].text, tokens[string].text))
            at = tokens[at].parent
        return found[::-1]

    def _follow(self, use: WrittenUse, steps: int) -> Iterator[WrittenUse]:
        span, before, after = self._joined(use.span)
        use = evolve(use, span=span, parts=(*self._all_parts(before), *use.parts, *self._all_parts(after)))
        if not steps:
            yield use
            return
        if (variable := self._bound_to(span.first)) is not None:
            readers = list(islice(self._readers(variable, span), _MAX_READERS))
            for at in readers:
                is_outer = self.tokens[at].line - self.tokens[variable].line > 1 and (
                    self.tokens[at].indent > self.tokens[variable].indent
                )
                read = WrittenUse(use.parts, Span(at, at), is_constant=use.is_constant or is_outer, variable=variable)
                yield from self._follow(read, steps - 1)
            if readers:
                return
        use = evolve(use, key=use.key or self._key(span.first))
        yield from self._taken(use, span, steps, is_bound=variable is not None)

    def _taken(self, use: WrittenUse, span: Span, steps: int, *, is_bound: bool = False) -> Iterator[WrittenUse]:
        """Find the call that takes `span`, which is the text or a record that holds it."""
        opening = self.tokens[span.first].parent
        group = Span(opening, self.tokens[opening].partner)
        call = (None if is_bound else self._spaced_call(span)) or self._bracketed_call(opening)
        if call is None and opening and Span(opening + 1, group.last - 1) == use.span and self._is_mark(opening, "("):
            yield from self._follow(evolve(use, span=group), steps - 1)
        elif call is None and span == use.span and (builder := self._builder_of(opening)):
            segments = (("/", *self.text_of(one)) for one in self.arguments(Span(opening + 1, group.last - 1)))
            yield from self._follow(evolve(use, span=builder.span, parts=sum(segments, ()), key=""), steps - 1)
        elif call is None and opening and steps and self._is_data(opening, span):
            yield from self._taken(use, group, steps - 1, is_bound=self._bound_to(opening) is not None)
        elif call and call.name.rpartition(".")[2] in _CONCATENATING:
            parts = (use.parts if one == span else self.text_of(one) for one in self.arguments(call.inside))
            yield from self._follow(evolve(use, span=call.span, parts=sum(parts, ()), key=""), steps - 1)
        elif call and _PASSING_ON.search(call.name):
            yield from self._follow(evolve(use, span=self._forced(call.span), key=""), steps - 1)
        else:
            yield evolve(use, call=call)

    def _builder_of(self, opening: int) -> WrittenCall | None:
        """The call that makes a URL of a list of segments: `absolute ["zones", id]`."""
        if not self._is_mark(opening, "["):
            return None
        call = self._spaced_call(Span(opening, opening)) or self._bracketed_call(self.tokens[opening].parent)
        return call if call and _BUILDING.search(call.name) else None

    def _forced(self, span: Span) -> Span:
        return Span(span.first, span.last + self._is_mark(span.last + 1, "!"))

    def _is_data(self, opening: int, inner: Span) -> bool:
        """Whether a bracket is a record's, a list's or a tuple's, and no block's."""
        if not self._is_mark(opening, "{"):
            return True
        return not self._is_mark(opening - 1, ")") and (bool(self._key(inner.first)) or inner.first == opening + 1)

    def _bracketed_call(self, opening: int) -> WrittenCall | None:
        bracket = self.tokens[opening]
        if bracket.text != "(" or self.tokens[opening - 1].kind is not Kind.NAME or not bracket.is_attached:
            return None
        first, name = self._callee(opening - 1)
        return WrittenCall(name, Span(first, bracket.partner), Span(opening + 1, bracket.partner - 1))

    def _spaced_call(self, span: Span) -> WrittenCall | None:
        """`f a, b`, `f a b`, or `f` with its arguments indented below it."""
        tokens, head = self.tokens, None
        start, after = tokens[span.first], span.first
        for _ in range(_LONGEST_STATEMENT):
            if tokens[after - 1].kind is Kind.OPENING:
                break
            at = tokens[after - 1].partner if tokens[after - 1].kind is Kind.CLOSING else after - 1
            token, is_first = tokens[at], tokens[at - 1].kind is Kind.OPENING
            is_sibling = tokens[after - 1].line < start.line and token.indent >= start.indent and not is_first
            if head is not None and (token.kind is Kind.MARK or tokens[after - 1].line < tokens[after].line):
                break
            if not is_sibling and token.kind is Kind.MARK and token.text not in (",", ":", "=>", "$"):
                break
            is_applied = tokens[after].kind is not Kind.MARK or self._is_mark(after, "$")
            if not is_sibling and token.kind is Kind.NAME and is_applied and not self._is_attached(after):
                head = at if not token.text.startswith(":") else head
            after = at
        if head is None:
            return None
        last, opening = self._statement_end(head), tokens[head].parent
        if self._is_mark(head - 1, "=") and self._is_mark(opening, "{"):
            # The value of a record's field ends at the next comma.
            last = next((at - 1 for at in self._level(Span(head, last)) if self._is_mark(at, ",")), last)
        first, name = self._callee(head)
        if head == opening + 1 and self._is_mark(opening, "(") and not self._bracketed_call(opening):
            closing = tokens[opening].partner
            return WrittenCall(name, Span(opening, closing), Span(head + 1, closing - 1))
        return WrittenCall(name, Span(first, last), Span(head + 1, last)) if last >= span.last else None

    def _callee(self, at: int) -> tuple[int, str]:
        """Return where a callee starts, and its name. In `a.b(x).c`, that is `a.b.c`."""
        name = self.tokens[at].text
        while name.startswith(".") and len(name) < _LONGEST_STATEMENT:
            before = self.tokens[at - 1].partner - 1 if self._is_mark(at - 1, ")") else at - 1
            if self.tokens[before].kind is not Kind.NAME:
                break
            at, name = before, self.tokens[before].text + name
        return at, name.lstrip(".")

    def _statement_end(self, first: int) -> int:
        """The last token before a `;`, the closing bracket, or a line that is not indented below the first."""
        tokens, last = self.tokens, first
        rest = Span(first + 1, tokens[tokens[first].parent].partner - 1)
        for at in islice(self._level(rest), _LONGEST_STATEMENT):
            is_next = tokens[at].line > tokens[last].line and tokens[at].indent <= tokens[first].indent
            if is_next or self._is_mark(at, ";"):
                break
            last = min(tokens[at].partner, rest.last) if tokens[at].kind is Kind.OPENING else at
        return last

    def _key(self, first: int) -> str:
        before = self.tokens[first - 1]
        if before.kind is Kind.NAME and before.text.startswith(":"):
            return before.text[1:]
        is_keyed = before.kind is Kind.MARK and before.text in (":", "=>", *_BINDS)
        return self.tokens[first - 2].text if is_keyed and self.tokens[first - 2].kind is not Kind.MARK else ""

    def _bound_to(self, first: int) -> int | None:
        """The variable that an expression is assigned to: `a = x`, `(def a x)` or `(let [a x] ...)`."""
        tokens = self.tokens
        if first > 2 and self._is_mark(first - 1, *_BINDS) and tokens[first - 2].kind is Kind.NAME:
            return first - 2
        opening = tokens[first].parent
        is_let = self._is_mark(opening, "[") and self._is_mark(opening - 1, "let")
        is_definition = self._is_mark(first - 2, "def", "defonce") and first - 3 == opening
        return first - 1 if tokens[first - 1].kind is Kind.NAME and (is_let or is_definition) else None

    def _readers(self, variable: int, value: Span) -> Iterator[int]:
        """Yield the uses of a variable, until it is assigned again or its block ends."""
        tokens, bound = self.tokens, self.tokens[variable]
        block = bound.parent if self._is_mark(variable + 1, *_BINDS) else tokens[bound.parent].parent
        for at in self._names[bound.text]:
            if at <= value.last or self._is_mark(at + 1, ":", "=>"):
                continue
            if at > tokens[block].partner or self._is_mark(at + 1, *_BINDS) or tokens[at].indent < bound.indent:
                # In `url = url`, the first is a key and the second its value.
                if at < tokens[block].partner and tokens[at + 2].text == bound.text:
                    continue
                return
            if not self._is_mark(at - 1, "if", "unless", "not", "!") and not self._is_attached(at + 1):
                yield at

    @cached_property
    def _names(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, token in enumerate(self.tokens):
            if token.kind is Kind.NAME:
                found[token.text].append(at)
        return found

    def _constant(self, name: str) -> Parts | None:
        """The text of a name that is assigned once, to a lone string."""
        uses = self._names.get(name, ())
        values = [at + 1 + self._is_mark(at + 1, *_BINDS) for at in uses]
        values = [value for at, value in zip(uses, values, strict=True) if self._bound_to(value) == at]
        if len(values) != 1 or self.tokens[values[0]].kind is not Kind.STRING:
            return None
        is_lone = self._joined(Span(values[0], values[0]))[0].last == values[0]
        text = self.tokens[values[0]].text
        return parts_of(text) if is_lone and "/" in text else None

    def _joined(self, span: Span) -> tuple[Span, list[Span], list[Span]]:
        """Widen an operand to the whole concatenation. Also return the operands before it and after it."""
        first, last, before, after = span.first, span.last, list[Span](), list[Span]()
        while self._is_mark(first - 1, *_JOINS) and self.tokens[first - 2].kind not in (Kind.MARK, Kind.OPENING):
            start = self._operand_start(first - 2)
            # In `a ++ show n ++ b`, a function and its argument are one operand.
            is_applied = self.tokens[start - 1].kind is Kind.NAME and self._is_mark(start - 2, "++", "<>")
            before.insert(0, Span(start - is_applied, first - 2))
            first = before[0].first
        while self._is_mark(last + 1, *_JOINS) and self.tokens[last + 2].kind not in (Kind.MARK, Kind.CLOSING):
            end = self._operand_end(last + 2)
            if self._is_mark(last + 1, "++", "<>") and self._is_applied(end):
                end = self._operand_end(end + 1)
            after.append(Span(last + 2, end))
            last = after[-1].last
        return Span(first, last), before, after

    def _is_applied(self, at: int) -> bool:
        name, argument = self.tokens[at], self.tokens[at + 1]
        return name.kind is Kind.NAME and argument.kind in (Kind.NAME, Kind.OPENING) and name.line == argument.line

    def _operand_start(self, last: int) -> int:
        at = self.tokens[last].partner if self.tokens[last].kind is Kind.CLOSING else last
        return self._operand_start(at - 1) if self._is_attached(at) and last - at < _LONGEST_STATEMENT else at

    def _operand_end(self, first: int) -> int:
        final, at = self.tokens[0].partner - 1, first
        while True:
            at = min(self.tokens[at].partner, final) if self.tokens[at].kind is Kind.OPENING else at
            if not self._is_attached(at + 1):
                return at
            at += 1

    def _is_attached(self, at: int) -> bool:
        """Whether a token goes on with the operand before it, as `(x)` and `.b` do in `a(x).b`."""
        token = self.tokens[at]
        goes_on = token.kind is Kind.OPENING or (token.kind is Kind.NAME and token.text.startswith("."))
        return goes_on and token.is_attached and self.tokens[at - 1].kind in (Kind.NAME, Kind.CLOSING)

    def _all_parts(self, operands: list[Span]) -> Parts:
        return tuple(part for operand in operands for part in self._parts(operand))

    def _parts(self, operand: Span) -> Parts:
        token = self.tokens[operand.first]
        if token.kind is not Kind.STRING:
            is_name = operand.first == operand.last
            return (self._constant(token.text) if is_name else None) or (Placeholder(token.text),)
        parts: list[str | Placeholder] = []
        for part in parts_of(token.text):
            is_name = isinstance(part, Placeholder) and part.written.strip("$#\\{}() ") == part.name
            known = isinstance(part, Placeholder) and (self._constant(part.name) or self._constant(part.written))
            parts += known if is_name and known else (part,)
        return tuple(parts)

    def _level(self, span: Span) -> Iterator[int]:
        """Yield the tokens of a span that are in none of its brackets. A group is given by its opening."""
        at = span.first
        while at <= min(span.last, self.tokens[0].partner):
            yield at
            at = self.tokens[at].partner + 1 if self.tokens[at].kind is Kind.OPENING else at + 1

    def _is_mark(self, at: int, *texts: str) -> bool:
        token = self.tokens[at]
        return token.text in texts and token.kind not in (Kind.STRING, Kind.NAME)
