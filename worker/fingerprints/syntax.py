"""The student's code as tree-sitter parses it: what it declares, and which of its functions are ever used."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_cuda.language()))
_LINE_MARKER = re.compile(r'# (\d+) "(.*)"')
_WORD = re.compile(r"\w+")
_NAMED = {
    "alias_declaration", "class_specifier", "enum_specifier", "enumerator", "namespace_alias_definition",
    "namespace_definition", "optional_type_parameter_declaration", "struct_specifier", "union_specifier",
}  # fmt: skip
_COMPONENTS = {"x", "y", "z", "w"}


class Source:
    def __init__(self, text: str, entries: Collection[str]) -> None:
        """`text` may have the preprocessor's line markers. `entries` are the names that others' code may call."""
        kept, self._lines, line = [], list[int](), 0
        for each in text.split("\n"):
            if marker := _LINE_MARKER.match(each):
                line = max(0, int(marker[1]) - 1)
            else:
                kept.append(each)
                self._lines.append(line)
                line += 1
        self.root = _PARSER.parse("\n".join(kept).encode()).root_node
        self.own_names = set[str]()
        self.functions = defaultdict[str, list[Node]](list)
        for node in descendants(self.root):
            self._note(node)
        self.own_names -= _COMPONENTS
        self.entries = [name for name in self.functions if name in entries] or [*self.functions]
        self.unused = self._unused()

    def line_of(self, node: Node) -> int:
        return self._lines[node.start_point[0]]

    def lines_of(self, node: Node) -> range:
        return range(self.line_of(node), self._lines[node.end_point[0]] + 1)

    def _note(self, node: Node) -> None:
        names = node.children_by_field_name("name" if node.type in _NAMED else "declarator")
        if node.type in ("type_parameter_declaration", "reference_declarator", "structured_binding_declarator"):
            names = node.named_children
        self.own_names.update(text_of(name) for name in names if name.type.endswith("identifier"))
        if node.type == "function_definition" and names and node.child_by_field_name("body"):
            self.functions[declared_name(names[0])].append(node)

    def _unused(self) -> set[Node]:
        """Functions that nothing names. Operators are used without their names, and so always count."""
        definitions = [node for nodes in self.functions.values() for node in nodes]
        if any(node.has_error for node in self.root.children if node not in definitions):
            return set()  # What names them may be among what could not be parsed.
        used = [*self.entries, *(name for name in self.functions if not name.isidentifier())]
        tables = (node for node in self.root.children if node.type == "declaration")
        named = [value for node in tables for each in node.children if (value := each.child_by_field_name("value"))]
        used += [word for node in named for word in _WORD.findall(text_of(node))]
        seen = set(used)
        for name in used:
            for node in self.functions.get(name, ()):
                new = (self.functions.keys() & _WORD.findall(text_of(node))) - seen
                seen |= new
                used += new
        return {node for name, nodes in self.functions.items() if name not in seen for node in nodes}


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def descendants(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.named_children[::-1]


def declarators(node: Node) -> Iterator[Node]:
    """From the whole of one, such as `*a[4] = {}`, inwards to its name."""
    inner: Node | None = node
    while inner:
        yield inner
        if inner.type in ("reference_declarator", "parenthesized_declarator"):
            inner = next(iter(inner.named_children), None)
        else:
            inner = inner.child_by_field_name("declarator") or inner.child_by_field_name("name")


def declared_name(declarator: Node) -> str:
    *_, name = declarators(declarator)
    return text_of(name)
