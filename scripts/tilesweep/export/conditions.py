"""Evaluates the GLSL preprocessor's #if expressions."""

import operator
import re
from collections.abc import Callable, Mapping

# A macro's text, or None where it takes arguments or only the compiler can know it.
Macros = Mapping[str, str | None]

_TOKEN = re.compile(r"\w+|<<|>>|[<>=!]=|&&|\|\||\S")
_OF_THE_COMPILER = re.compile(r"GL_\w+|__\w+|VULKAN")
_UNARY: dict[str, Callable[[int], int]] = {
    "!": operator.not_,
    "~": operator.invert,
    "-": operator.neg,
    "+": operator.pos,
}
_LOOSEST_FIRST: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda left, right: bool(left or right)},
    {"&&": lambda left, right: bool(left and right)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": operator.lshift, ">>": operator.rshift},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.floordiv, "%": operator.mod},
]
_INT_LIMIT = 1 << 31


class _UndecidedError(Exception):
    pass


def _is_defined(name: str, macros: Macros) -> bool:
    if _OF_THE_COMPILER.fullmatch(name) or macros.get(name, "") is None:
        raise _UndecidedError
    return name in macros


def _expand(text: str, macros: Macros, active: frozenset[str] = frozenset()) -> list[str]:
    text = re.sub(
        r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))",
        lambda test: str(int(_is_defined(test[1] or test[2], macros))),
        text,
    )
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        if not token.isidentifier():
            tokens.append(token)
        elif _is_defined(token, macros) and token not in active:
            tokens += _expand(macros[token] or "", macros, active | {token})
        else:
            tokens.append("0")
    return tokens


def _operand(stack: list[str]) -> int:
    token = stack.pop() if stack else ""
    if token in _UNARY:
        return int(_UNARY[token](_operand(stack)))
    if token == "(":
        value = _expression(stack)
        if stack and stack.pop() == ")":
            return value
    if re.fullmatch(r"0|[1-9]\d{0,8}|0[xX][\da-fA-F]{1,7}", token):
        return int(token, 0)
    raise _UndecidedError


def _expression(stack: list[str], level: int = 0) -> int:
    if level == len(_LOOSEST_FIRST):
        return _operand(stack)
    left = _expression(stack, level + 1)
    while stack and stack[-1] in _LOOSEST_FIRST[level]:
        sign = stack.pop()
        right = _expression(stack, level + 1)
        # Where C's 32-bit arithmetic and Python's could differ, the compiler decides.
        if sign in ("/", "%") and (left < 0 or right <= 0):
            raise _UndecidedError
        if sign in ("<<", ">>") and not 0 <= right < 32:
            raise _UndecidedError
        left = int(_LOOSEST_FIRST[level][sign](left, right))
        if abs(left) >= _INT_LIMIT:
            raise _UndecidedError
    return left


def decide(condition: str, macros: Macros) -> bool | None:
    """Whether `#if condition` holds; None where that has to be left to the compiler."""
    try:
        stack = _expand(condition, macros)[::-1]
        value = _expression(stack)
    except _UndecidedError:
        return None
    return None if stack else bool(value)
