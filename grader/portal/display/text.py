"""Turning text into HTML. Whatever goes in is escaped; the only markup that comes out is ours."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from pygments.lexer import include
from pygments.lexers.c_like import CudaLexer
from pygments.token import Token

from grader.rules import times
from grader.user_text import counted, listed

# Colouring is done at every view, and on odd text takes quadratic time. Longer sources are shown plain.
_COLOURED_CHARACTERS = 16 * 1024
_CLASSES = {
    Token.Comment.Preproc: "directive",
    Token.Comment.PreprocFile: "string",
    Token.Comment: "comment",
    Token.Keyword.Type: "type",
    Token.Keyword: "keyword",
    Token.Name.Builtin: "builtin",
    Token.Name.Function: "function",
    Token.String: "string",
    Token.Number: "number",
}
_CODE_SPAN = re.compile(r"`([^`\n]+)`")


class _Lexer(CudaLexer):
    """Reads all as a function's body. The search for declarations takes seconds on a long run of blank lines."""

    tokens = {"root": [include("function")]}


_lexer = _Lexer(stripnl=False, ensurenl=False)  # type: ignore[no-untyped-call]


def source_lines(source: str) -> list[Markup]:
    """The highlighted lines. Only `\\n` ends one, as for the compiler: not a form feed, nor U+2028."""
    source = source.removesuffix("\n")
    if len(source) > _COLOURED_CHARACTERS:
        return [escape(line) for line in source.split("\n")]
    lines: list[list[Markup]] = [[]]
    for kind, value in _lexer.get_tokens(source + "\n"):
        name = next((name for parent, name in _CLASSES.items() if parent in kind.split()), None)
        for position, part in enumerate(value.split("\n")):
            if position:
                lines.append([])
            if part:
                lines[-1].append(Markup('<span class="{}">{}</span>').format(name, part) if name else escape(part))
    return [Markup().join(parts) for parts in lines[:-1]]


def _fence(code: str, language: str, _: str) -> str:
    # A plain string: joined to a Markup, the tags that the renderer puts round it would be escaped.
    return "\n".join(map(str, source_lines(code))) if language in ("cuda", "cpp", "c") else ""


_markdown = MarkdownIt("commonmark", {"html": False, "highlight": _fence}).enable("table")


def markdown(statement: str) -> Markup:
    tokens = _markdown.parse(statement)
    for token in tokens:
        # A table's alignment comes as an inline style, which the content security policy forbids.
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).replace("text-align:", "align-"))
    html: str = _markdown.renderer.render(tokens, _markdown.options, {})
    # These scroll sideways on a narrow screen, which a keyboard can do only if they take the focus.
    return Markup(re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', html))


def code_spans(text: str) -> Markup:
    """Plain text in which backticks mark code."""
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(text))))


def breakable(name: str) -> Markup:
    """A long name such as `cudaStreamSynchronize` may wrap between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=[a-z])(?=[A-Z])", name))


def points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").removesuffix(".")


def duration(seconds: float) -> str:
    """Roughly."""
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * size:
            return counted(round(seconds / size), unit)
    return counted(max(0, round(seconds)), "second")


def coordinates(index: tuple[int, int, int]) -> str:
    """A thread or a block, as findings name it."""
    x, y, z = index
    return f"({x}, {y}, {z})" if z else f"({x}, {y})" if y else str(x)


def moment(time: datetime, zone: ZoneInfo, *, seconds: bool) -> Markup:
    """On the course's clock, like every deadline. The page's script adds the reader's own time, where it differs."""
    local = time.astimezone(zone)
    return Markup('<time datetime="{}">{}</time>').format(
        local.isoformat(timespec="seconds"), times.written(time, zone, seconds=seconds)
    )


FILTERS = {
    "markdown": markdown,
    "code_spans": code_spans,
    "breakable": breakable,
    "points": points,
    "sentence": lambda text: text[:1].upper() + text[1:],
    "thousands": "{:,}".format,
    "counted": counted,
    "listed": listed,
    "duration": duration,
    "coordinates": coordinates,
}
