"""The source as a graph of values. Unlike the PTX, it covers host code and work that does not compile.

A variable stands for the values that it is given, a call of the student's own function for that function's body, and a
loop for its condition. Only what leads to a store or a call counts.
"""

import re
from collections import ChainMap, defaultdict
from dataclasses import dataclass, field

from tree_sitter import Node as Syntax

from worker.fingerprints.graph import Feature, Node, features, reachable, variable
from worker.fingerprints.syntax import Source, declarators, declared_name, text_of

_MAX_DEPTH = 150
_MAX_INLINED = 20_000
"""Past so many steps, a call stays a call."""
_COMMUTATIVE = {"+", "*", "&", "|", "^", "==", "!=", "&&", "||", "min", "max", "fminf", "fmaxf"}
_OPPOSITE = {"<": "<=", "<=": "<", "==": "!=", "!=": "==", "&&": "||", "||": "&&"}
_JUMPS = {"return_statement", "break_statement", "continue_statement"}
_SCOPES = {"compound_statement", "translation_unit", "declaration_list", "case_statement"}
_LOOPS = {"for_statement", "while_statement", "do_statement"}
_CASTS = {"static_cast", "reinterpret_cast", "const_cast"}
_WITH_EFFECT = re.compile(r"cuda|cublas|atomic|__syncthreads")
_INTEGER = re.compile(r"(0x[0-9a-f]+|\d+)[ul]*")


@dataclass
class _Frame:
    """One call of a function."""

    function: Syntax | None
    names: ChainMap[str, Node]
    result: Node = field(default_factory=variable)


class DataFlow:
    def __init__(self, source: Source, *, keeps_all: bool) -> None:
        """`keeps_all` is for a starter, whose variables are still unused."""
        self._source, self._effects = source, list[Node]()
        self._globals = defaultdict[str, Node](variable)
        self._frames = [_Frame(None, ChainMap(self._globals))]
        self._condition: Node | None = None
        self._lambdas: dict[Node, tuple[Syntax, ChainMap[str, Node]]] = {}
        self._made_by = defaultdict[Syntax, list[Node]](list)
        self._called = set[Syntax]()
        self._steps = self._depth = 0
        self._made: list[Node] = []

        self._walk(source.root)
        for name in (*source.entries, *source.functions):
            for function in source.functions[name]:
                if function not in self._called and function not in source.unused:
                    self._effects.append(self._inline(function, None, ChainMap(self._globals)))
        self._live = reachable([*self._effects, *self._made] if keeps_all else self._effects)

    def features(self) -> set[Feature]:
        return features(self._live)

    def dead_statements(self) -> set[Syntax]:
        live = set(self._live)
        return {each for each, made in self._made_by.items() if live.isdisjoint(made) and not each.has_error}

    def _walk(self, syntax: Syntax | None) -> Node:
        if syntax is None or self._depth > _MAX_DEPTH:
            return Node("nothing")
        self._steps, self._depth = self._steps + 1, self._depth + 1
        value = self._statement(syntax) or self._expression(syntax)
        self._depth -= 1
        return value

    def _field(self, syntax: Syntax, name: str) -> Node:
        return self._walk(syntax.child_by_field_name(name))

    def _each(self, syntax: Syntax | None) -> list[Node]:
        return [self._walk(each) for each in syntax.named_children if each.type != "comment"] if syntax else []

    def _node(self, label: str, inputs: list[Node], syntax: Syntax) -> Node:
        self._made.append(node := Node(label, inputs, self._source.line_of(syntax), label in _COMMUTATIVE))
        return node

    def _statement(self, syntax: Syntax) -> Node | None:
        """None for what is no statement."""
        kind, frame, condition = syntax.type, self._frames[-1], self._condition
        if kind in _SCOPES or kind in _LOOPS or kind == "for_range_loop":
            names = frame.names
            frame.names = names.new_child() if frame.function else names
            self._each(syntax) if kind in _SCOPES else self._loop(syntax)
            frame.names, self._condition = names, condition
        elif kind == "if_statement":
            self._branch(syntax)
        elif kind in ("declaration", "expression_statement"):
            start = len(self._made)
            self._declare(syntax) if kind == "declaration" else self._discard(syntax)
            self._made_by[syntax] += self._made[start:]
        elif kind == "enumerator":
            self._assign(self._declared(text_of(syntax.child(0)), syntax), self._field(syntax, "value"), syntax)
        elif kind == "return_statement":
            for value in self._each(syntax):
                self._assign(frame.result, value, syntax)
        elif kind not in ("function_definition", "template_declaration"):
            return None
        return Node("statement")

    def _loop(self, syntax: Syntax) -> None:
        self._field(syntax, "initializer")
        if each := syntax.child_by_field_name("declarator"):
            element = self._node("[]", [self._field(syntax, "right")], syntax)
            self._assign(self._declared(declared_name(each), each), element, syntax)
        if (test := self._field(syntax, "condition")).inputs or test.is_variable:
            self._enter(test, syntax)
        elif test.label == "0" and syntax.type != "do_statement":
            self._made_by[syntax] = []
            return
        condition = self._condition
        self._field(syntax, "body")
        self._condition = condition
        self._field(syntax, "update")

    def _branch(self, syntax: Syntax) -> None:
        outer, test = self._condition, self._field(syntax, "condition")
        then, otherwise = syntax.child_by_field_name("consequence"), syntax.child_by_field_name("alternative")
        if (constant := _constant(test)) is not None:
            taken, skipped = (then, otherwise) if constant else (otherwise, then)
            if skipped:
                self._made_by[skipped if taken else syntax] = []
            self._walk(taken)
            return
        for branch, condition in ((then, test), (otherwise, _negated(test))):
            self._condition = outer
            self._enter(condition, syntax)
            self._walk(branch)
        if not _jumps(then):  # Otherwise the rest of the block is the other branch.
            self._condition = outer

    def _enter(self, test: Node, syntax: Syntax) -> None:
        condition = Node("", [test], is_variable=True)
        if self._condition:
            condition.dependents.append(self._node("within", [test, self._condition], syntax))
        self._condition = condition

    def _declared(self, name: str, syntax: Syntax) -> Node:
        frame = self._frames[-1]
        declared = frame.names[name] = variable() if frame.function else self._globals[name]
        declared.line = self._source.line_of(syntax)
        self._made.append(declared)
        return declared

    def _declare(self, syntax: Syntax) -> None:
        if (type_ := syntax.child_by_field_name("type")) and type_.type == "enum_specifier":
            self._walk(type_)
        space = " ".join(word for each in syntax.children if (word := text_of(each)) in ("__shared__", "__constant__"))
        for declarator in syntax.children_by_field_name("declarator"):
            parts = list(declarators(declarator))
            if declarator.type == "function_declarator" and not self._frames[-1].function:
                continue
            given = declarator.child_by_field_name("value")
            value = self._walk(given) if given else None
            if declarator.type == "function_declarator":  # As `dim3 block(side, side)` is parsed.
                value = self._node("{}", self._each(declarator.child_by_field_name("parameters")), declarator)
            sizes = [self._field(each, "size") for each in parts if each.type == "array_declarator"]
            if sizes or space:
                value = self._node(f"{space} {self._type(type_)}[]", sizes + ([value] if value else []), declarator)
            declared = self._declared(text_of(parts[-1]), declarator)
            if given and given.type == "lambda_expression":
                self._lambdas[declared] = given, self._frames[-1].names
            if value:
                self._assign(declared, value, declarator)
            if space and not sizes:  # Other threads see what is stored in it.
                self._effects.append(declared)

    def _discard(self, syntax: Syntax) -> None:
        for each in syntax.named_children:
            value = self._walk(each)
            if each.type in ("call_expression", "delete_expression", "gnu_asm_expression") and not value.is_variable:
                self._effect(value, each)

    def _assign(self, target: Node, value: Node, syntax: Syntax) -> None:
        if not target.is_variable:
            self._effect(self._node("store", [target, value], syntax), syntax)
            return
        self._made.append(given := Node("", [value], is_variable=True))
        target.inputs.append(given)
        # Under what condition a variable gets its first value depends only on where it is declared.
        if self._condition and len(target.inputs) > 1:
            target.dependents.append(self._node("when", [self._condition, value], syntax))

    def _effect(self, effect: Node, syntax: Syntax) -> None:
        self._effects.append(effect)
        if self._condition:
            self._effects.append(self._node("when", [self._condition, effect], syntax))

    def _expression(self, syntax: Syntax) -> Node:
        match syntax.type:
            case "identifier" | "type_identifier":
                return self._named(text_of(syntax))
            case "number_literal" | "true" | "false":
                return Node(_number(text_of(syntax)))
            case "string_literal" | "char_literal" | "primitive_type" | "sized_type_specifier":
                return Node(text_of(syntax))
            case "parenthesized_expression" | "condition_clause" | "parameter_declaration" | "type_descriptor":
                return (self._each(syntax) or [Node("nothing")])[-1]
            case "cast_expression":
                return self._field(syntax, "value")
            case "binary_expression":
                return self._binary(
                    _operator(syntax), self._field(syntax, "left"), self._field(syntax, "right"), syntax
                )
            case "assignment_expression" | "update_expression":
                return self._assignment(syntax)
            case "unary_expression" | "pointer_expression":
                return self._unary(_operator(syntax), self._field(syntax, "argument"), syntax)
            case "subscript_expression":
                indices = self._each(syntax.child_by_field_name("indices"))
                return self._node("[]", [self._field(syntax, "argument"), *indices], syntax)
            case "field_expression":
                owner, name = self._field(syntax, "argument"), self._masked(syntax.child_by_field_name("field"))
                if owner.is_variable or owner.inputs:
                    return self._node(f".{name}", [owner], syntax)
                return Node(f"{owner.label}.{name}")
            case "conditional_expression":
                return self._choice(syntax)
            case "call_expression":
                return self._call(syntax)
            case "lambda_expression":
                return self._inline(syntax, None, self._frames[-1].names)
            case "initializer_list" | "argument_list":
                items = self._each(syntax)
                return items[0] if len(items) == 1 else self._node("{}", items, syntax)
        return self._node(syntax.type, self._each(syntax), syntax)

    def _named(self, name: str) -> Node:
        for scope in self._frames[-1].names.maps:
            if name in scope:
                return scope[name]
        return Node("name" if name in self._source.own_names else name)

    def _masked(self, syntax: Syntax | None) -> str:
        return "name" if (name := text_of(syntax)) in self._source.own_names else name

    def _type(self, syntax: Syntax | None) -> str:
        is_plain = syntax and syntax.type in ("primitive_type", "sized_type_specifier", "type_identifier")
        return self._masked(syntax).replace("unsigned int", "unsigned") if is_plain else "type"

    def _binary(self, operator: str, left: Node, right: Node, syntax: Syntax) -> Node:
        if operator in (">", ">="):
            operator, left, right = operator.replace(">", "<"), right, left
        if operator in ("<<", ">>") and right.label.isdecimal() and int(right.label) < 32:
            operator, right = "*" if operator == "<<" else "/", Node(str(1 << int(right.label)))
        return self._node(operator, [left, right], syntax)

    def _unary(self, operator: str, argument: Node, syntax: Syntax) -> Node:
        if operator == "!":
            return _negated(argument)
        if operator == "&" and argument.label == "[]":
            return self._node("+", argument.inputs, syntax)
        if operator == "*" and argument.label == "&address":
            return argument.inputs[0]
        return self._node(f"{operator}address" if operator == "&" else f"unary{operator}", [argument], syntax)

    def _assignment(self, syntax: Syntax) -> Node:
        if syntax.type == "update_expression":
            target, operator, value = self._field(syntax, "argument"), _operator(syntax)[:1], Node("1")
        else:
            target, operator, value = self._field(syntax, "left"), _operator(syntax)[:-1], self._field(syntax, "right")
        self._assign(target, self._binary(operator, target, value, syntax) if operator else value, syntax)
        return target

    def _choice(self, syntax: Syntax) -> Node:
        """As the `if` that gives a variable one value or the other."""
        test, chosen = self._field(syntax, "condition"), variable(self._source.line_of(syntax))
        for name, condition in (("consequence", test), ("alternative", _negated(test))):
            chosen.inputs.append(value := self._field(syntax, name))
            chosen.dependents.append(self._node("when", [condition, value], syntax))
        return chosen

    def _call(self, syntax: Syntax) -> Node:
        callee, arguments = syntax.child_by_field_name("function"), self._each(syntax.child_by_field_name("arguments"))
        name = declared_name(callee) if callee else ""
        if launch := next((each for each in syntax.children if each.type == "kernel_call_syntax"), None):
            passed = Node("arguments", arguments, is_unordered=True)
            return self._node("launch", [*self._each(launch), passed], syntax)
        if callee and len(arguments) == 1 and (name in _CASTS or callee.type == "primitive_type"):
            return arguments[0]
        if callee and callee.type == "field_expression":
            name = text_of(callee.child_by_field_name("field"))
            arguments.insert(0, self._field(callee, "argument"))
        elif result := self._own_call(name, arguments):
            return result
        label = "name" if name in self._source.own_names else "{}" if name == "dim3" else name
        call = self._node(label, arguments, syntax)
        for each in arguments:
            if each.label == "&address" and each.inputs[0].is_variable:
                each.inputs[0].inputs.append(call)
        if _WITH_EFFECT.match(name):
            self._effect(call, syntax)
        return call

    def _own_call(self, name: str, arguments: list[Node]) -> Node | None:
        """None where the function is not the student's, or is not to be followed."""
        overloads = sorted(self._source.functions.get(name, ()), key=lambda f: len(_parameters(f)) != len(arguments))
        function, names = self._lambdas.get(self._named(name)) or (next(iter(overloads), None), ChainMap(self._globals))
        if not function or self._steps > _MAX_INLINED or any(frame.function == function for frame in self._frames):
            return None
        return self._inline(function, arguments, names)

    def _inline(self, function: Syntax, arguments: list[Node] | None, names: ChainMap[str, Node]) -> Node:
        """Without `arguments`, each parameter is known by its type alone."""
        self._called.add(function)
        self._frames.append(frame := _Frame(function, names.new_child()))
        for number, parameter in enumerate(_parameters(function)):
            if not (declarator := parameter.child_by_field_name("declarator")):
                continue
            name, kinds = declared_name(declarator), [each.type for each in declarators(declarator)]
            if arguments is None or number >= len(arguments):
                value = Node(
                    self._type(parameter.child_by_field_name("type")) + "*" * kinds.count("pointer_declarator")
                )
            else:
                value = arguments[number]
            if arguments is not None and ("reference_declarator" in kinds or value.label == "&address"):
                frame.names[name] = value
            else:
                self._declared(name, declarator).inputs.append(value)
        self._field(function, "body")
        self._frames.pop()
        return frame.result


def _parameters(function: Syntax) -> list[Syntax]:
    lists = (each.child_by_field_name("parameters") for each in declarators(function))
    found = next(filter(None, lists), None)
    return [each for each in found.named_children if each.type != "comment"] if found else []


def _operator(syntax: Syntax) -> str:
    return text_of(syntax.child_by_field_name("operator"))


def _negated(test: Node) -> Node:
    if test.label == "!":
        return test.inputs[0]
    if test.label in ("0", "1"):
        return Node("1" if test.label == "0" else "0")
    if not (opposite := _OPPOSITE.get(test.label)):
        return Node("!", [test], test.line)
    inputs = [_negated(each) for each in test.inputs] if opposite in ("&&", "||") else test.inputs[::-1]
    return Node(opposite, inputs, test.line, opposite in _COMMUTATIVE)


def _constant(test: Node) -> bool | None:
    if test.label == "&&" and any(_constant(each) is False for each in test.inputs):
        return False
    return test.label != "0" if test.label.isdecimal() else None


def _jumps(statement: Syntax | None) -> bool:
    while statement and statement.type == "compound_statement":
        statement = next((each for each in statement.named_children[::-1] if each.type != "comment"), None)
    return statement is not None and statement.type in _JUMPS


def _number(text: str) -> str:
    """One spelling for each value."""
    text = {"true": "1", "false": "0"}.get(text, text).lower().replace("'", "")[:40]
    if whole := _INTEGER.fullmatch(text):
        return str(int(whole[1], 16 if "x" in text else 10))
    return re.sub(r"\.0*f?$|f$", "", text) or "0"
