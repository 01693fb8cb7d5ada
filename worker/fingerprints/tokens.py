"""Runs of tokens, with the student's own names masked."""

from collections.abc import Collection, Iterator

from tree_sitter import Node

from worker.fingerprints.graph import Feature, digest
from worker.fingerprints.syntax import Source, text_of

_RUN = 6
_WHOLE = {"string_literal", "raw_string_literal", "char_literal"}
_LEFT_OUT = {"comment", "preproc_include", "{", "}"}
_SAME = {"for": "while", "nullptr": "NULL"}


def token_features(source: Source, dead: Collection[Node]) -> set[Feature]:
    tokens = list(_tokens(source, dead))
    words = [word for word, _ in tokens]
    return {
        (digest(" ".join(words[start : start + _RUN]).encode()), tokens[start + _RUN // 2][1])
        for start in range(len(tokens) - _RUN + 1)
    }


def _tokens(source: Source, dead: Collection[Node]) -> Iterator[tuple[str, int]]:
    waiting = [source.root]
    while waiting:
        node = waiting.pop()
        if (kind := node.type) in _LEFT_OUT or node in dead or node in source.unused:
            continue
        if kind == "parenthesized_expression":  # A macro leaves many.
            waiting += node.named_children[::-1]
        elif node.child_count and kind not in _WHOLE:
            waiting += node.children[::-1]
        else:
            word = text_of(node) or kind
            is_own = word in source.own_names or (kind == "identifier" and len(word) == 1)
            yield "name" if is_own else _SAME.get(word, word), source.line_of(node)
