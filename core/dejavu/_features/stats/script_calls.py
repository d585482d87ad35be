"""The tools that a script seems to call. The script is JavaScript, and is only read."""

import re

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
    |(?P<string>"(?>[^"\\\n]|\\.)*+"?|'(?>[^'\\\n]|\\.)*+'?)
    |[\w$]+|\s+|\+\+|--|.""",
    re.S | re.X,
)
_REGEX = re.compile(r"/(?>[^/\\\[\n]|\\.|\[(?>[^\]\\\n]|\\.)*+\]?)*+/?")
_TEMPLATE_TEXT = re.compile(r"(?>[^`\\$]|\\.|\$(?!\{))*+(`|\$\{)?", re.S)
_SITE = re.compile(r"(?<![\w$])tools\s*\.\s*((?!\d)[\w$]+)\s*\(")
#: After these a slash starts a regular expression; after any other word it divides.
_BEFORE_A_VALUE = frozenset(
    ("return", "typeof", "case", "in", "of", "delete", "void", "throw", "new", "else", "do", "yield", "await")
)


def call_sites(script: str) -> list[str]:
    """The name in each `tools.name(` outside comments and literals, in order."""
    return _SITE.findall(_code_only(script)) if "tools" in script else []


def _code_only(script: str) -> str:
    kept: list[str] = []
    #: For each template that is open, how many braces deep its current `${…}` is.
    templates: list[int] = []
    at = 0
    after_value = False
    while token := _TOKEN.match(script, at):
        text = token[0]
        at = token.end()
        is_code = not token.lastgroup and not templates
        if text == "`" or (text == "}" and templates[-1:] == [0]):
            if text == "}":
                templates.pop()
            rest = _TEMPLATE_TEXT.match(script, at)
            assert rest
            templates += [0] if rest[1] == "${" else []
            at = rest.end()
            after_value = rest[1] != "${"
            is_code = False
        elif text == "/" and not after_value and (literal := _REGEX.match(script, token.start())):
            at = literal.end()
            after_value = True
            is_code = False
        elif token.lastgroup != "comment" and not text.isspace():
            if templates:
                templates[-1] += (text == "{") - (text == "}")
            is_word = text[0].isalnum() or text[0] in "_$"
            after_value = (
                text not in _BEFORE_A_VALUE if is_word else bool(token.lastgroup) or text in (")", "]", "++", "--")
            )
        kept.append(text if is_code else " ")
    return "".join(kept)
