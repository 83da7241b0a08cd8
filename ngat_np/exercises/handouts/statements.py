"""Which of a file's top-level statements a function needs, and their text."""

import ast

from ngat_np.diagnosis.source import globals_read

DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def bound(node: ast.AST) -> set[str]:
    """The global names that a statement defines or assigns into."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
        return {node.value.id} if isinstance(node.value, ast.Name) else set()
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, ast.comprehension | ast.Lambda):
        return set()
    return set().union(*map(bound, ast.iter_child_nodes(node)))


def read(statement: ast.stmt) -> set[str]:
    """The global names that it looks up, now or when it is called."""
    return set(globals_read(compile(ast.Module([statement], []), "", "exec")))


def needed(body: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    """The statements that define these names, those that they need in turn, and so on."""
    binds = {statement: bound(statement) for statement in body}
    found: set[ast.stmt] = set()
    wanted = names | {"*", "annotations"}
    while more := [s for s in body if s not in found and binds[s] & wanted]:
        found.update(more)
        wanted = wanted.union(*map(read, more))
    return [statement for statement in body if statement in found]


def text_of(source: str, wanted: list[ast.stmt]) -> str:
    """These statements of the source, each with the comments and blank lines before it."""
    lines, parts, start = source.split("\n"), [], 0
    starts = {statement.lineno for statement in wanted}
    for node in ast.parse(source).body:
        end = node.end_lineno or node.lineno
        parts += lines[start:end] if node.lineno in starts else []
        start = end
    return "\n".join(parts).strip()
