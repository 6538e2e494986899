"""Lowers Go's expressions and types."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from contractgraph.languages import ir
from contractgraph.languages.go.imports import GoImports
from contractgraph.languages.lowering import Lowerer, equals, line, number, template, unescape
from contractgraph.languages.scopes import Scopes

_CONVERSIONS = re.compile(r"string|any|u?int\d*|float\d+")
_TAG = re.compile(r'([\w-]+):"((?:[^"\\]|\\.)*)"')
_LISTS = frozenset({"slice_type", "array_type", "implicit_length_array_type"})
# Since Go 1.26 `new` also takes a value, which the grammar can't read. It reads as a conversion of the same length.
_NEW_OF_VALUE = re.compile(rb"(?<![\w.])new\((?=[\d\"!-]|[^()\n]*[(+{]|[\w.]+ )(?!chan |struct)")
_LOGIC = {"&&": ir.Operator.AND, "||": ir.Operator.OR}


class GoExpressions(Lowerer):
    transparent = frozenset(
        {
            "parenthesized_expression",
            "parenthesized_type",
            "pointer_type",
            "type_elem",
            "go_statement",
            "defer_statement",
        }
    )

    def __init__(self, source: bytes) -> None:
        super().__init__(_NEW_OF_VALUE.sub(b"any(", source))
        self.imports = GoImports(source)
        self.scopes = Scopes()
        self.underlying: dict[str, Node] = {}
        """The types that the file declares."""
        self.writes: list[ir.Assign] = []
        """What the calls of the current statement store through pointers. It follows that statement."""

    def on_identifier(self, node: Node) -> ir.Expression:
        name = self.text(node)
        local = self.scopes.find(name)
        if local is None:
            return self.imports.named(name) or ir.Name(name)
        return ir.THIS if local == ir.THIS.name else ir.Name(local)

    def on_type_identifier(self, node: Node) -> ir.Expression:
        return ir.Name(self.text(node))

    def on_qualified_type(self, node: Node) -> ir.Expression:
        name = self.text(node.child_by_field_name("package"))
        package = self.imports.named(name) or self.imports.guess(name, is_package=True) or ir.Name(name)
        return ir.Member(package, self.text(node.child_by_field_name("name")))

    def on_selector_expression(self, node: Node) -> ir.Expression:
        target, name = self.value(node.child_by_field_name("operand")), self.text(node.child_by_field_name("field"))
        if isinstance(target, ir.Name) and name[:1].isupper() and not self.scopes.find(target.name.rstrip("'")):
            is_package = target is not ir.THIS and name.startswith(("New", "Register"))
            target = self.imports.guess(target.name, is_package=is_package) or target
        return ir.Member(target, name)

    def type(self, node: Node | None) -> ir.Expression | None:
        """A declared type, in which pointers and maps count."""
        if node is not None and node.type == "type_elem":
            node = self.first(node)
        if node is not None and node.type == "pointer_type":
            return ir.nullable(self.type(self.first(node)) or ir.UNKNOWN)
        if node is not None and node.type == "map_type":
            parts = (self.type(node.child_by_field_name(part)) or ir.UNKNOWN for part in ("key", "value"))
            return ir.StructuredType(ir.TypeForm.MAP, tuple(parts))
        return self.optional(node)

    def _cast(self, value: ir.Expression, declared: Node | None) -> ir.Expression:
        """Notes the type of a literal that is lowered to a plain list or record."""
        if declared and isinstance(value, ir.Sequence | ir.Record) and (annotation := self.type(declared)):
            self.casts[value] = ir.Cast(annotation, line(declared))
        return value

    def on_generic_type(self, node: Node) -> ir.Expression:
        base = self.value(node.child_by_field_name("type"))
        return self.call(node, base, form=ir.CallForm.TYPE, type_arguments=self._type_arguments(node))

    def _type_arguments(self, node: Node) -> tuple[ir.Expression, ...]:
        return tuple(filter(None, map(self.type, self.children(node.child_by_field_name("type_arguments")))))

    def on_slice_type(self, node: Node) -> ir.Expression:
        return ir.Sequence((self.type(node.child_by_field_name("element")) or ir.UNKNOWN,))

    on_array_type = on_slice_type

    def on_struct_type(self, node: Node, name: str = "") -> ir.ClassDef:
        bases, fields = [], []
        for field in self.children(self.first(node)):
            declared, tags = self.type(field.child_by_field_name("type")) or ir.UNKNOWN, tuple(self._tags(field))
            names = [self.text(child) for child in field.children_by_field_name("name")]
            if not names:
                bases.append(declared)
            for each in names or [ir.last_name(declared)]:
                fields.append(ir.Assign(ir.Name(each), None, line(field), type=declared, decorators=tags))
        return ir.ClassDef(name, tuple(bases), tuple(fields), line(node), node.start_byte)

    def _tags(self, field: Node) -> Iterator[ir.CallExpr]:
        """`env:"PORT"` is the decorator `"env"("PORT")`."""
        if tag := field.child_by_field_name("tag"):
            for pair in _TAG.finditer(self.text(tag)):
                arguments, offset = (ir.Argument(ir.Literal(pair[2])),), tag.start_byte + pair.end()
                yield ir.CallExpr(ir.Literal(pair[1]), arguments, line(tag), offset, ir.CallForm.DECORATOR)

    def on_interpreted_string_literal(self, node: Node) -> ir.Expression:
        return ir.Literal(unescape(self.text(node)[1:-1]))

    on_rune_literal = on_interpreted_string_literal

    def on_raw_string_literal(self, node: Node) -> ir.Expression:
        return ir.Literal(self.text(node)[1:-1])

    def on_int_literal(self, node: Node) -> ir.Expression:
        return number(self.text(node))

    def on_true(self, node: Node) -> ir.Expression:
        return ir.Literal(node.type == "true")

    on_false = on_true

    def on_nil(self, node: Node) -> ir.Expression:
        return ir.NULL

    def on_unary_expression(self, node: Node) -> ir.Expression:
        operator, operand = self.operator(node), self.value(node.child_by_field_name("operand"))
        if operator == "!":
            return ir.Test(ir.Operator.NOT, (operand,))
        return operand if operator in ("&", "*") else ir.Unknown((operand,))

    def operator(self, node: Node) -> str:
        return self.text(node.child_by_field_name("operator"))

    def on_binary_expression(self, node: Node) -> ir.Expression:
        operator = self.operator(node)
        terms = self.values(self.operands(node, operator))
        if operator == "+":
            return template(terms)
        if operator in ("==", "!=") and len(terms) == 2:
            return equals(terms[0], terms[1], negated=operator == "!=")
        return ir.Test(_LOGIC[operator], terms) if operator in _LOGIC else ir.Unknown(terms)

    def on_index_expression(self, node: Node) -> ir.Expression:
        target, key = self.value(node.child_by_field_name("operand")), self.value(node.child_by_field_name("index"))
        return self.index(node, target, key)

    def on_variadic_argument(self, node: Node) -> ir.Expression:
        return ir.Spread(self.value(self.first(node)))

    def on_type_assertion_expression(self, node: Node) -> ir.Expression:
        """In `ctx.Value(key).(Client)` only the assertion says what the value is, so it goes into a typed variable."""
        operand, declared = self.value(node.child_by_field_name("operand")), node.child_by_field_name("type")
        is_named = self.type_name(declared) != "string" and self.type_name(declared).isidentifier()
        if not (isinstance(operand, ir.CallExpr) and is_named):
            return operand
        name = ir.Name(f"<asserted {node.start_byte}>")
        self.emit(ir.Assign(name, operand, line(node), type=self.type(declared)))
        return name

    def on_type_conversion_expression(self, node: Node) -> ir.Expression:
        declared, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
        if declared is None or operand is None or declared.type != "generic_type":
            return self.value(operand)
        # `f[T](x)` reads as a conversion too, and is nearly always a call.
        return self._call(node, declared.child_by_field_name("type"), [operand], self._type_arguments(declared))

    def on_call_expression(self, node: Node) -> ir.Expression:
        function, given = node.child_by_field_name("function"), self.children(node.child_by_field_name("arguments"))
        if function and given and function.type == "identifier" and not self.scopes.find(self.text(function)):
            builtin = self._builtin(node, self.text(function), given)
            if builtin is not None:
                return builtin
        if function and function.type == "index_expression" and self._names_a_type(function):
            wanted = self.value(function.child_by_field_name("index"))
            return self._call(node, function.child_by_field_name("operand"), given, (wanted,))
        return self._call(node, function, given, self._type_arguments(node))

    def _names_a_type(self, indexed: Node) -> bool:
        """`f[T](a, b)` reads as a look-up, which it is only if one of the two is a local variable."""
        parts = self.children(indexed)
        return parts[-1].type == "identifier" and not any(self.scopes.find(self.text(part)) for part in parts)

    def _builtin(self, node: Node, name: str, given: list[Node]) -> ir.Expression | None:
        if name == "new":
            return self.call(node, self.value(given[0]), form=ir.CallForm.NEW)
        if name == "make" and given[0].type in ("map_type", "slice_type"):
            return self._cast(ir.Record(()) if given[0].type == "map_type" else ir.Sequence(()), given[0])
        if name == "append":
            return ir.Template((self.value(given[0]), ir.Sequence(self.values(given[1:]))))
        return self.value(given[0]) if _CONVERSIONS.fullmatch(name) else None

    def _call(
        self, node: Node, function: Node | None, given: list[Node], types: tuple[ir.Expression, ...]
    ) -> ir.CallExpr:
        callee, values = self.value(function), [self.value(argument) for argument in given]
        call = self.call(node, callee, map(ir.Argument, values), name=function, type_arguments=types)
        for position, (argument, target) in enumerate(zip(given, values, strict=True)):
            is_address = argument.type == "unary_expression" and self.operator(argument) == "&"
            if is_address and isinstance(target, ir.Name | ir.Member) and target is not ir.THIS:
                self.writes.append(ir.Assign(target, ir.Written(call, position), call.line, ir.AssignKind.ASSIGN))
        return call

    def on_composite_literal(self, node: Node) -> ir.Expression:
        declared = node.child_by_field_name("type")
        return self._cast(self._composite(node.child_by_field_name("body") or node, declared), declared)

    def _element(self, node: Node | None, declared: Node | None) -> ir.Expression:
        """Inside a slice or a map, a literal may leave out its type."""
        inner = self.first(node) if node and node.type == "literal_element" else node
        return self._composite(inner, declared) if inner and inner.type == "literal_value" else self.value(inner)

    def _composite(self, body: Node, declared: Node | None) -> ir.Expression:
        if declared and declared.type == "pointer_type":
            declared = self.first(declared)
        shape = self.underlying.get(self.text(declared), declared)
        items = [(self._key(item), item.child_by_field_name("value") or item) for item in self.children(body)]
        kind = shape.type if shape else ""
        inner = shape and (shape.child_by_field_name("element") or shape.child_by_field_name("value"))
        is_untyped_list = any(not key and self.first(item, "literal_value") for key, item in items)
        if kind in _LISTS or is_untyped_list:
            return ir.Sequence(tuple(self._element(item, inner) for _, item in items))
        if kind == "map_type" or any(key and key.type != "identifier" for key, _ in items):
            return self.record(body, ((self.value(key), self._element(item, inner)) for key, item in items))
        order = iter(self._field_names(shape) if kind == "struct_type" else ())
        fields = [(self.text(key) or next(order, None), self._element(item, None)) for key, item in items]
        if declared is None or declared.type == "struct_type":
            return ir.Record(tuple((ir.Literal(name or str(at)), value) for at, (name, value) in enumerate(fields)))
        arguments = (ir.Argument(value, name) for name, value in fields)
        named = declared.child_by_field_name("type") or declared
        types = self._type_arguments(declared)
        return self.call(body, self.value(named), arguments, form=ir.CallForm.NEW, type_arguments=types)

    def _key(self, item: Node) -> Node | None:
        return self.first(item.child_by_field_name("key"))

    def _field_names(self, struct: Node | None) -> Iterator[str]:
        for field in self.children(self.first(struct)):
            names = field.children_by_field_name("name")
            yield from map(self.text, names) if names else [self.type_name(field.child_by_field_name("type"))]

    def type_name(self, declared: Node | None) -> str:
        return self.text(declared).partition("[")[0].rpartition(".")[2].strip("(*) ")
