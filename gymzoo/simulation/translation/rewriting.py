"""Rewrites one of the user's functions into the Python that Numba accepts, keeping its lines."""

import ast
import builtins
import enum
import inspect
import random
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from gymzoo.encoding.masks import KEYS
from gymzoo.errors import CompileError
from gymzoo.inputs.tracebacks import at_line
from gymzoo.jit import dependencies
from gymzoo.jit.fields import OWN
from gymzoo.simulation.translation import kinds, library
from gymzoo.simulation.translation.sources import method_of, own_attribute, syntax_of

UNKNOWN = object()
GLOBAL_DRAWS = "Compiled code cannot share the global generators; draw from self.np_random"
BUILTINS = {"float": "_np.float64", "any": "_library.any_of", "all": "_library.all_of"}
DTYPES = {"int": "_np.int64", "float": "_np.float64", "bool": "_np.bool_"}


def parsed(template: str, like: ast.AST, *pieces: Any) -> Any:
    """An expression at the place of `like`, with each {} filled by a piece."""
    texts = [f"({ast.unparse(each)})" if isinstance(each, ast.AST) else each for each in pieces]
    tree = ast.parse(template.format(*texts), mode="eval").body
    for node in ast.walk(tree):
        ast.copy_location(node, like)
    return tree


class Rewriter(ast.NodeTransformer):
    """`role` is "reset", "step", "info" for a function that gives the info, or "" for any other."""

    def __init__(self, translation: Any, function: FunctionType, role: str) -> None:
        self.translation, self.function, self.role = translation, function, role
        self.scope: dict[str, Any] = {"_np": np, "_library": library, "__name__": __name__}
        self.locals = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
        self.infos: set[str] = set()
        """The local variables that hold an info. They will hold its mask instead."""

    def rewritten(self) -> FunctionType:
        tree, code = syntax_of(self.function), self.function.__code__
        tree.decorator_list, tree.returns = [], None
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                node.annotation = None
            if isinstance(node, ast.comprehension):
                self.locals |= {n.id for n in ast.walk(node.target) if isinstance(n, ast.Name)}
            if isinstance(node, ast.Return) and self.role:
                last = node.value.elts[-1] if isinstance(node.value, ast.Tuple) else node.value
                self.infos |= {last.id} if isinstance(last, ast.Name) else set()
        self.absent = {a.arg for a in (*tree.args.args[1:], *tree.args.kwonlyargs)}
        if self.role == "reset":  # the loop gives neither a seed nor options
            tree.args = ast.arguments([], tree.args.args[:1], None, [], [], None, [])
        self.generic_visit(tree)
        tree.body = tree.body or [ast.Pass()]
        module = ast.fix_missing_locations(ast.Module([tree], []))
        made: dict[str, Any] = {}
        exec(compile(module, code.co_filename, "exec"), self.scope, made)
        vars(made[tree.name])["translated"] = True
        return made[tree.name]  # type: ignore[no-any-return]

    def refusal(self, node: Any, mend: str) -> CompileError:
        return at_line(self.function.__code__.co_filename, node.lineno, mend)

    # What is known before the loop runs.

    def value_of(self, node: ast.AST) -> Any:
        """Of a global, an attribute that is no field, or a part of either. Otherwise UNKNOWN."""
        path = node
        while isinstance(path, ast.Attribute | ast.Subscript) and not own_attribute(path):
            if isinstance(path, ast.Subscript) and not isinstance(path.slice, ast.Constant):
                return UNKNOWN
            path = path.value
        if name := own_attribute(path):
            if name in self.translation.kinds or name == "np_random" or self.method(name):
                return UNKNOWN
        elif not isinstance(path, ast.Name) or path.id in self.locals:
            absent = self.role == "reset" and getattr(node, "id", None) in self.absent
            return None if absent else UNKNOWN
        try:
            return self.translation.constant(ast.unparse(node), self.function)
        except (AttributeError, NameError, LookupError, TypeError) as error:
            raise self.refusal(node, str(error)) from None

    def method(self, name: str | None) -> FunctionType | None:
        return method_of(self.translation.cls, name) if name else None

    def named(self, value: Any, like: ast.AST, name: str = "") -> Any:
        name = name or f"_constant{len(self.scope)}"
        self.scope[name] = value
        return parsed(name, like)

    def folded(self, node: Any) -> Any:
        value = self.value_of(node) if isinstance(node.ctx, ast.Load) else UNKNOWN
        if value is UNKNOWN:
            return None
        name = getattr(node, "id", "")
        if value is np.random or value is random:
            raise self.refusal(node, GLOBAL_DRAWS)
        if isinstance(getattr(value, "__self__", None), random.Random | np.random.RandomState):
            raise self.refusal(node, GLOBAL_DRAWS)
        if value is getattr(builtins, name, UNKNOWN):
            return node
        if helper := dependencies.helper_in(value):
            return self.named(self.translation.function(helper, ""), node, name)
        if isinstance(value, ModuleType) or (callable(value) and not inspect.ismethod(value)):
            return self.named(value, node, name)
        try:
            return self.named(_frozen(value), node, name)
        except TypeError:
            kind = type(value).__name__
            mend = "keep it as numbers, tuples, lists, sets or arrays"
            raise self.refusal(
                node, f"Compiled code cannot use {ast.unparse(node)}, a {kind}; {mend}"
            ) from None

    def visit_Name(self, node: ast.Name) -> Any:
        return self.folded(node) or node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        name = own_attribute(node)
        if name == "np_random" or name in self.translation.kinds:
            node.attr = "rng" if name == "np_random" else OWN + node.attr
            return node
        if name and (getter := self.method(name)):
            return parsed("{}(self)", node, self.named(self.translation.function(getter, ""), node))
        if name and isinstance(node.ctx, ast.Store):
            mend = "keep it as a number, text, or a tuple, list, set or array of numbers"
            raise self.refusal(node, f"Compiled code cannot hold self.{name}; {mend}")
        return self.folded(node) or self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if folded := self.folded(node):
            return folded
        whole, key = self.value_of(node.value), getattr(node.slice, "value", None)
        if whole is not UNKNOWN and isinstance(node.ctx, ast.Store):
            mend = "keep what changes in an attribute that is a number, a list or an array"
            raise self.refusal(
                node, f"Compiled code cannot change {ast.unparse(node.value)}; {mend}"
            )
        if isinstance(whole, dict):
            keys, values = (self.named(_frozen([*each]), node) for each in (whole, whole.values()))
            return parsed("{}[_library.find({}, {})]", node, values, keys, self.visit(node.slice))
        if isinstance(key, str) and (place := self.translation.place_of(key)) is not None:
            node.slice = parsed(str(place), node)
        return self.generic_visit(node)

    def visit_If(self, node: Any) -> Any:
        """A branch that is never taken, such as one that renders, need not compile."""
        verdict = self.verdict(node.test)
        if verdict is None:
            self.generic_visit(node)
            node.body = node.body or [ast.copy_location(ast.Pass(), node)]
            return node
        kept = ast.Module(node.body if verdict else node.orelse, [])
        return vars(self.generic_visit(kept))["body"] or ast.copy_location(ast.Pass(), node)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        if (verdict := self.verdict(node.test)) is None:
            return self.generic_visit(node)
        return self.visit(node.body if verdict else node.orelse)

    def verdict(self, test: ast.AST) -> bool | None:
        if isinstance(test, ast.BoolOp):
            decisive = isinstance(test.op, ast.Or)
            first = next(
                (v for v in map(self.verdict, test.values) if v != (not decisive)), UNKNOWN
            )
            return not decisive if first is UNKNOWN else first  # type: ignore[return-value]
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return None if (inner := self.verdict(test.operand)) is None else not inner
        terms = [test.left, *test.comparators] if isinstance(test, ast.Compare) else [test]
        values = [t.value if isinstance(t, ast.Constant) else self.value_of(t) for t in terms]
        if any(value is UNKNOWN for value in values):
            return None
        names = [ast.Name(f"x{i}", ast.Load()) for i in range(len(terms))]
        plain = (
            ast.Compare(names[0], test.ops, [*names[1:]])
            if isinstance(test, ast.Compare)
            else names[0]
        )
        return bool(eval(ast.unparse(plain), {n.id: value for n, value in zip(names, values)}))

    # Statements.

    def visit_Expr(self, node: ast.Expr) -> Any:
        text = ast.unparse(node)
        dropped = isinstance(node.value, ast.Constant) or text.startswith("super().reset(")
        if text.startswith("super().reset(") and self.translation.inherits_reset(self.function):
            raise self.refusal(node, "Compiled code cannot call a parent's reset; share a method")
        return ast.copy_location(ast.Pass(), node) if dropped else self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> Any:
        if "_space" in ast.unparse(node.test):  # the loop keeps to the spaces by itself
            return ast.copy_location(ast.Pass(), node)
        node.msg = parsed("{}", node, repr(f"line {node.lineno}: {ast.unparse(node.test)}"))
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return self.visit(ast.copy_location(plain, node))

    def visit_Assign(self, node: ast.Assign) -> Any:
        target = node.targets[0]
        if getattr(target, "id", None) in self.infos:
            node.value = self.mask_in(node.value)
            return node
        if isinstance(target, ast.Subscript) and getattr(target.value, "id", None) in self.infos:
            if getattr(target.slice, "value", None) not in KEYS:
                return ast.copy_location(ast.Pass(), node)
            node.targets = [ast.Name(vars(target.value)["id"], ast.Store())]
            node.value = self.visit(node.value)
            return node
        kind = self.translation.kinds.get(own_attribute(target))
        if kinds.container(kind) in (list, set) and ast.unparse(node.value) in ("[]", "set()"):
            node.targets, node.value = [self.visit(target)], parsed(kinds.empty(kind), node)
            return node
        if kind is not None and ast.unparse(node.value) == "None":
            raise self.refusal(node, "Compiled code cannot hold None; use a value such as -1")
        self.generic_visit(node)
        if kinds.container(kind) in (np.ndarray, kinds.TABLE):
            array = "_np.ascontiguousarray(_np.asarray({}, _np.{}))"
            node.value = parsed(
                array, node, node.value, np.dtype(kind[1]).type.__name__.replace("bool", "bool_")
            )
        return node

    def visit_Return(self, node: ast.Return) -> Any:
        if self.role == "info" and node.value:
            node.value = self.mask_in(node.value)
        elif self.role:
            count = 2 if self.role == "reset" else 5
            if not (isinstance(node.value, ast.Tuple) and len(node.value.elts) == count):
                raise self.refusal(node, f"Write out the {count} things that {self.role} returns")
            *given, info = node.value.elts
            pieces = [self.named(self.translation.ending(self.role), node), *map(self.visit, given)]
            template = "{}(self, " + "{}, " * count + ")"
            node.value = parsed(template, node, *pieces, self.mask_in(info))
        else:
            self.generic_visit(node)
        return node

    def mask_in(self, info: ast.expr) -> Any:
        """The action mask of an info, or 0. The rest of an info is never worked out."""
        if not self.translation.masks_in_info:
            return parsed("0", info)
        if isinstance(info, ast.Dict):
            masks = (v for k, v in zip(info.keys, info.values) if getattr(k, "value", None) in KEYS)
            return self.visit(next(masks, parsed("self.allowed", info)))
        if isinstance(info, ast.Call) and self.method(own_attribute(info.func)):
            return self.visit_Call(info, "info")
        if isinstance(info, ast.Name):
            return info
        raise self.refusal(info, 'Write the info as {"action_mask": ...}')

    # Expressions.

    def visit_Dict(self, node: ast.Dict) -> Any:
        """One that fits a Dict space becomes a tuple, in the space's order."""
        given = {getattr(key, "value", None): value for key, value in zip(node.keys, node.values)}
        for keys in self.translation.records:
            if given.keys() == {*keys}:
                items = [self.visit(given[key]) for key in keys]
                return ast.copy_location(ast.Tuple(items, ast.Load()), node)
        return self.generic_visit(node)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        return self.visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_keyword(self, node: ast.keyword) -> Any:
        if node.arg == "dtype" and (dtype := DTYPES.get(ast.unparse(node.value))):
            node.value = parsed(dtype, node.value)
            return node
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call, role: str = "") -> Any:
        callee, name = node.func, own_attribute(node.func)
        if name and (method := self.method(name)):
            static = isinstance(inspect.getattr_static(self.translation.cls, name), staticmethod)
            node.func = ast.Constant(None)
            self.generic_visit(node)
            node.func = self.named(self.translation.function(method, role), node)
            node.args = [*([] if static else [parsed("self", node)]), *node.args]
            return node
        if isinstance(callee, ast.Attribute) and isinstance(self.value_of(callee.value), dict):
            if callee.attr not in ("keys", "values", "items"):
                raise self.refusal(node, f"Compiled code has no {callee.attr} for a dictionary")
            view = getattr(self.value_of(callee.value), callee.attr)()
            return self.named(_frozen([*view]), node)
        if isinstance(callee, ast.Attribute) and (draw := self.draw(node, callee)):
            return draw
        function = self.value_of(callee)
        if function in (np.array, np.asarray) and node.args:
            node.args[0] = _as_tuples(node.args[0])  # which saves making a list
        self.generic_visit(node)
        if function is np.clip:
            node.func = parsed("_library.clip", node)
        elif getattr(function, "__module__", None) == "builtins" and function.__name__ in BUILTINS:
            node.func = parsed(BUILTINS[function.__name__], node)
        return node

    def draw(self, node: ast.Call, callee: ast.Attribute) -> Any:
        """The forms of a generator's methods that Numba lacks."""
        if self.value_of(callee.value) is not UNKNOWN or not node.args:
            return None
        first, keywords = node.args[0], {each.arg: each.value for each in node.keywords}
        kind = self.translation.kinds.get(own_attribute(first)) or kinds.kind_of(
            self.value_of(first)
        )
        if callee.attr == "integers" and len(node.args) == 1 and "high" not in keywords:
            node.args.insert(0, parsed("0", node))
            return None
        if callee.attr == "shuffle" and kinds.container(kind) is list:
            return parsed(
                "_library.shuffle_list({}, {})", node, *map(self.visit, (callee.value, first))
            )
        if callee.attr != "choice":
            return None
        if len(node.args) > 1 or keywords.keys() - {"p"}:
            raise self.refusal(node, "Compiled code chooses one at a time; use permutation")
        counted = isinstance(first, ast.Constant | ast.BinOp) or kind is int
        counted |= ast.unparse(first).startswith("len(")
        given = [callee.value, *([] if counted and keywords else [first]), *keywords.values()]
        function = ("pick" if counted else "choose") + "_weighted" * len(keywords)
        return parsed(f"_library.{function}({'{}, ' * len(given)})", node, *map(self.visit, given))


def _as_tuples(node: ast.expr) -> ast.expr:
    if not isinstance(node, ast.List) or not node.elts:
        return node
    return ast.copy_location(ast.Tuple([*map(_as_tuples, node.elts)], ast.Load()), node)


def _frozen(value: Any) -> Any:
    """A constant in the form that Numba can index by a variable: tuples of one type."""
    if isinstance(value, enum.Enum):
        return _frozen(value.value)
    if isinstance(value, list | tuple | set | frozenset | dict | range):
        items = [*map(_frozen, value)]
        mixed = {*map(type, items)} == {int, float}
        return tuple(map(float, items) if mixed else items)
    if value is None or isinstance(value, int | float | str | np.generic | np.ndarray):
        return value.copy() if isinstance(value, np.ndarray) else value
    raise TypeError
