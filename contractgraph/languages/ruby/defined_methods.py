"""The methods that a loop in a class's body defines: `%i[get post].each { |verb| define_method(verb) { ... } }`."""

from collections.abc import Iterator

from attrs import evolve

from contractgraph.languages import ir


def unfrozen(value: ir.Expression | None) -> ir.Expression | None:
    if isinstance(value, ir.CallExpr) and isinstance(value.callee, ir.Member) and value.callee.name == "freeze":
        return value.callee.target
    return value


def listed_words(items: ir.Expression | None) -> list[str]:
    """Return the words of a list that is written out, frozen or not. Any other expression has none."""
    items = unfrozen(items)
    if not isinstance(items, ir.Sequence):
        return []
    words = [item.value for item in items.items if isinstance(item, ir.Literal) and isinstance(item.value, str)]
    return words if len(words) == len(items.items) else []


def defined_methods(block: ir.Expression, word: str, turn: int) -> Iterator[ir.FunctionDef]:
    """Yield the methods that the loop's block defines in the turn in which its variable holds `word`."""
    if not isinstance(block, ir.FunctionDef) or len(block.parameters) != 1:
        return
    variable = block.parameters[0].name
    for statement in block.body:
        call = statement.value if isinstance(statement, ir.Return) else statement
        if not isinstance(call, ir.CallExpr) or ir.last_name(call) != "define_method" or len(call.arguments) != 2:
            continue
        name, method = _name(call.arguments[0].value, variable, word), call.arguments[1].value
        if name and isinstance(method, ir.FunctionDef):
            known = ir.Assign(ir.Name(variable), ir.Literal(word), method.line)
            yield evolve(method, name=name, body=(known, *method.body), offset=method.offset + turn)


def _name(written: ir.Expression, variable: str, word: str) -> str:
    name = ""
    for part in written.parts if isinstance(written, ir.Template) else (written,):
        if isinstance(part, ir.Literal):
            name += str(part.value)
        elif isinstance(part, ir.Name) and part.name == variable:
            name += word
        else:
            return ""
    return name
