"""The layer of the rewriter that inlines generators as plain loops where they are consumed, so that they stay lazy."""

import ast
import itertools
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, cast

from bluffsim.sim.compiler.desugar.names import UNKNOWN
from bluffsim.sim.compiler.desugar.runtime import polyfills
from bluffsim.sim.compiler.desugar.unrolling import LoopUnroller
from bluffsim.sim.compiler.desugar.usage import bound_in, has_star, renamed

InlineGenerator = Callable[[], ast.expr]  # opens its loops, leaves the emitter inside them, and returns the item
InlineFunction = Callable[..., ast.expr]  # emits a call with these arguments, and returns the result
Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
_MAX_LOOPS = 5  # for one generator, since Python allows 20 in all


class GeneratorInliner(LoopUnroller):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.generators: dict[str, InlineGenerator] = {}  # the variables that hold a generator
        self.loops: list[ast.For] = []  # of the generator that is being inlined

    def value(self, node: ast.expr) -> ast.expr:
        """Emit the statements that an expression needs, and return the rewritten expression."""
        raise NotImplementedError

    def truth(self, node: ast.expr) -> ast.expr:
        """Rewrite an expression as `value` does, where only its truth matters."""
        raise NotImplementedError

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        raise NotImplementedError

    @contextmanager
    def for_each(self, generator: InlineGenerator) -> Iterator[ast.expr]:
        """Emit a generator's loops round the body of the `with`, and yield the item. A `break` leaves them all."""
        outer, self.loops = self.loops, []
        with self.block(self.out):
            item = generator()
            yield item if isinstance(item, ast.Name) else self.hold(item)
        self.loops = outer

    def _enter(self, items: ast.expr) -> ast.Name:
        """Open a loop over `items`, and return its variable. A `break` in it is passed on to the outer loops."""
        loop = self.placed(ast.For(self.placed(ast.Name((item := self.new()).id, ast.Store())), items, [], []))
        self.out.append(loop)
        if self.loops:
            loop.orelse = [self.placed(ast.Continue())]
            self.emit("break")
        self.loops.append(loop)
        self.out = loop.body
        self.emit("pass")
        return item

    def _enter_unrolled(self, parts: list[ast.expr]) -> ast.Name:
        """Open a loop over `parts`, and return its variable. `unroll` later copies the body for each of them."""
        position, item = self._enter(self.code(f"range({len(parts)})")), self.new()
        with self.block() as assignments:
            for part in parts:
                self.emit("item = part", item=item, part=part)
        tests = [self.code(f"place == {number}", place=position) for number in range(len(parts))]
        vars(self.loops[-1])["parts"] = list(zip(tests, assignments, strict=True))
        return item

    def _only_if(self, test: ast.expr) -> None:
        self.out = self.branch(test).body

    def collect(self, generator: InlineGenerator) -> ast.Name:
        """Emit code that puts the items of a generator in a new list, and return the list's variable."""
        items = self.variable(self.code("[]"))
        with self.for_each(generator) as item:
            self.emit("items.append(item)", items=items, item=item)
        return items

    def listed(self, node: ast.expr) -> ast.expr:
        """Return an expression for a new list of the items of an iterable."""
        if self.is_lazy(node):
            return self.collect(self.generator(node))
        return self.variable(self.code("listed(items)", listed=polyfills.listed, items=self.items(node)))

    def is_lazy(self, node: ast.expr) -> bool:
        """Return whether an expression is a generator or an iterator that can be inlined."""
        is_waiting = isinstance(node, ast.Name) and node.id in self.generators
        return is_waiting or isinstance(node, ast.GeneratorExp) or self._adapter(node) is not None

    def is_set(self, node: ast.expr) -> bool:
        is_call = isinstance(node, ast.Call) and self.value_of(node.func) is set and len(node.args) == 1
        return is_call or isinstance(node, ast.SetComp)

    def generator(self, node: ast.expr) -> InlineGenerator:
        """Emit what Python evaluates when it creates a generator, and return a function that emits the loops."""
        if isinstance(node, ast.Name) and node.id in self.generators:
            return self.generators[node.id]
        if isinstance(node, ast.GeneratorExp):
            return self.comprehension(node)
        if adapter := self._adapter(node):
            return adapter()
        if parts := self.unrolled_items(node):
            held = [self.hold(self.value(part)) for part in parts]
            return lambda: self._enter_unrolled(held)
        return self._over(self.items(node))

    def _over(self, items: ast.expr) -> InlineGenerator:
        held = self.hold(items)
        return lambda: self._enter(held)

    def items(self, node: ast.expr) -> ast.expr:
        """Rewrite a container that is looped over or indexed by a variable, so that its items have one type."""
        if self.is_set(node):
            if isinstance(node, ast.Call):
                items = self.listed(node.args[0]) if self.is_lazy(node.args[0]) else self.items(node.args[0])
            else:
                items = self.collect(self.comprehension(cast(ast.SetComp, node)))
            return self.code("set_order(items)", set_order=polyfills.set_order, items=items)
        if isinstance(node, ast.Call) and self.value_of(node.func) is reversed and self.is_lazy(node):
            return self.listed(node)  # as for `zip`; reading its items early changes nothing
        obj = self.value_of(node)
        if type(obj) in (list, tuple) and not self.is_one_type(obj) and self.constants.is_usable(list(obj)):
            return self.built(list(obj), ast.unparse(node))
        if isinstance(node, ast.Tuple) or self.constants.unrolls:
            return self.code("alike(items)", alike=polyfills.homogeneous, items=self.value(node))
        return self.value(node)

    def comprehension(self, node: Comprehension) -> InlineGenerator:
        first = self.generator(node.generators[0].iter)
        node = renamed(
            node, {name: self.fresh(name) for name in sorted(bound_in(*(g.target for g in node.generators)))}
        )

        def write() -> ast.expr:
            for clause in node.generators:
                self.assign(clause.target, (first if clause is node.generators[0] else self.generator(clause.iter))())
                for test in clause.ifs:
                    self._only_if(self.truth(test))
            if isinstance(node, ast.DictComp):
                return self.value(ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node.key))
            return self.value(node.elt)

        return write

    def function(self, node: ast.expr | None) -> InlineFunction:
        """Return a function that emits a call of `node`, which is an argument such as `key=`. None is the identity."""
        if node is None or self.value_of(node) is None:
            return lambda item: item
        if isinstance(node, ast.Call) and self.value_of(node.func) in (operator.itemgetter, operator.attrgetter):
            keys = [self.value_of(key) for key in node.args]
            if all(type(key) in (int, str) for key in keys):
                return self._getter(keys, self.value_of(node.func) is operator.itemgetter)
        if isinstance(node, ast.Attribute) and self.value_of(node) is UNKNOWN:
            owner = node.value if isinstance(node.value, ast.Name) else self.hold(self.value(node.value))
            if node.attr == "__getitem__":
                return lambda item: self.value(self.code("owner[item]", owner=owner, item=item))
            node = self.code(f"owner.{node.attr}", owner=owner)
        elif self.value_of(node) is UNKNOWN and not isinstance(node, ast.Name | ast.Lambda):
            node = self.hold(self.value(node))
        return lambda *args: self.value(self.call_of(deepcopy(node), *args))

    def _getter(self, keys: list[Any], by_index: bool) -> InlineFunction:
        if not by_index and not all(str(key).replace(".", "_").isidentifier() for key in keys):
            return lambda item: self.refuse("attrgetter() needs the names of attributes")
        template = ", ".join(f"item[{key!r}]" if by_index else f"item.{key}" for key in keys)
        return lambda item: self.code(template, item=item)

    def _adapter(self, node: ast.expr) -> Callable[[], InlineGenerator] | None:
        """Return a function that inlines this call of `map`, `enumerate` or the like, or None for any other node."""
        if not isinstance(node, ast.Call) or has_star(node.args):
            return None
        function, kwargs = self.value_of(node.func), {keyword.arg: keyword.value for keyword in node.keywords}
        match [*node.args, *kwargs.values()]:
            case [items, *start] if function is enumerate and len(start) < 2 and kwargs.keys() <= {"start"}:
                is_needed = self.is_lazy(items) or self.is_set(items) or self.unrolled_items(items)
                return (lambda: self._enumerated(items, *start)) if is_needed else None
            case _ if kwargs:
                return None
            case [items] if function is iter and self.is_lazy(items):
                return lambda: self.generator(items)
            case [items] if function is reversed:
                return lambda: self._reversed(items)
            case [key, items] if function in (map, filter):
                return lambda: self._mapped(self.function(key), self.generator(items), function is filter)
            case [items] if function == itertools.chain.from_iterable:
                return lambda: self._flattened(self.generator(items))
            case [items] if function is itertools.pairwise and not self.is_lazy(items):
                return lambda: self._over(self.code("zip(items, items[1:])", items=self.listed(items)))
            case [_, *_] as parts if function is itertools.chain and not any(map(self.is_lazy, parts)):
                return lambda: self._flattened(self._over(self.tuple_of([self.listed(part) for part in parts])))
            case [_, *_] as parts if function is itertools.product:
                return lambda: self._product([self.listed(part) for part in parts])
            case [items, size] if function is itertools.combinations:
                return lambda: self._combinations(self.listed(items), size)
            case [items] if function is itertools.accumulate:
                return lambda: self._running_totals(self.generator(items))
        return None

    def _enumerated(self, node: ast.expr, start: ast.expr | None = None) -> InlineGenerator:
        generator, count = self.generator(node), self.variable(self.value(start) if start else self.code("0"))

        def write() -> ast.expr:
            pair = self.variable(self.tuple_of([count, generator()]))
            self.emit("count += 1", count=count)
            return pair

        return write

    def _reversed(self, node: ast.expr) -> InlineGenerator:
        items = self.variable(self.code("indexable(items)", indexable=polyfills.indexable, items=self.items(node)))
        positions = self._over(self.code("range(len(items) - 1, -1, -1)", items=items))
        return lambda: self.code("items[place]", items=items, place=positions())

    def _mapped(self, function: InlineFunction, generator: InlineGenerator, is_test: bool) -> InlineGenerator:
        def write() -> ast.expr:
            result = function(item := self.hold(generator()))
            if is_test:
                self._only_if(result)
            return item if is_test else result

        return write

    def _flattened(self, generator: InlineGenerator) -> InlineGenerator:
        return lambda: self._enter(generator())

    def _product(self, lists: list[ast.expr]) -> InlineGenerator:
        return lambda: self.tuple_of([self._enter(items) for items in lists])

    def _running_totals(self, generator: InlineGenerator) -> InlineGenerator:
        begun, total = self.variable(self.code("False")), self.new()

        def write() -> ast.expr:
            template = "if not begun: begun = True; total = item\nelse: total = total + item"
            self.emit(template, begun=begun, total=total, item=self.hold(generator()))
            return total

        return write

    def _combinations(self, items: ast.expr, node: ast.expr) -> InlineGenerator:
        if type(size := self.value_of(node)) is not int or not 0 < size <= _MAX_LOOPS:
            args = {"combinations": polyfills.combinations, "items": items, "size": self.value(node)}
            return self._over(self.code("combinations(items, size)", **args))

        def write() -> ast.expr:
            positions = [self.code("-1")]
            for _ in range(size):
                positions.append(self._enter(self.code("range(last + 1, len(items))", last=positions[-1], items=items)))
            return self.tuple_of([self.code("items[place]", items=items, place=position) for position in positions[1:]])

        return write
