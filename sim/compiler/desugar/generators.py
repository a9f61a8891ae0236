"""Writes generators out as plain loops, at the place where their items are taken. So they stay as lazy as they were."""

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

Stream = Callable[[], ast.expr]  # writes the heads of its loops, stays inside them, and gives the item
InlineFunction = Callable[..., ast.expr]  # writes a call with these arguments, and gives the result
Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
_DEEPEST = 5  # loops for one stream: Python allows 20 in all


class GeneratorInliner(LoopUnroller):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.waiting: dict[str, Stream] = {}  # the variables that hold a generator
        self.loops: list[ast.For] = []  # of the stream that is being written

    def value(self, node: ast.expr) -> ast.expr:
        """Writes the statements that it needs, and gives what is left of it."""
        raise NotImplementedError

    def truth(self, node: ast.expr) -> ast.expr:
        """The same, where only its truth matters."""
        raise NotImplementedError

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        raise NotImplementedError

    @contextmanager
    def each(self, stream: Stream) -> Iterator[ast.expr]:
        """What is written within is done for each item. A `break` there leaves all of the stream's loops."""
        outer, self.loops = self.loops, []
        with self.block(self.out):
            item = stream()
            yield item if isinstance(item, ast.Name) else self.hold(item)
        self.loops = outer

    def _enter(self, items: ast.expr) -> ast.Name:
        loop = self.placed(ast.For(self.placed(ast.Name((item := self.new()).id, ast.Store())), items, [], []))
        self.out.append(loop)
        if self.loops:
            loop.orelse = [self.placed(ast.Continue())]
            self.emit("break")
        self.loops.append(loop)
        self.out = loop.body
        self.emit("pass")
        return item

    def _enter_each(self, parts: list[ast.expr]) -> ast.Name:
        """`unroll` copies the body, once that is written."""
        place, item = self._enter(self.code(f"range({len(parts)})")), self.new()
        with self.block() as takes:
            for part in parts:
                self.emit("item = part", item=item, part=part)
        tests = [self.code(f"place == {number}", place=place) for number in range(len(parts))]
        vars(self.loops[-1])["parts"] = list(zip(tests, takes, strict=True))
        return item

    def _only_if(self, test: ast.expr) -> None:
        self.out = self.branch(test).body

    def collect(self, stream: Stream) -> ast.Name:
        found = self.variable(self.code("[]"))
        with self.each(stream) as item:
            self.emit("found.append(item)", found=found, item=item)
        return found

    def listed(self, node: ast.expr) -> ast.expr:
        """A new list of its items."""
        if self.is_lazy(node):
            return self.collect(self.stream(node))
        return self.variable(self.code("listed(items)", listed=polyfills.listed, items=self.items(node)))

    def is_lazy(self, node: ast.expr) -> bool:
        is_waiting = isinstance(node, ast.Name) and node.id in self.waiting
        return is_waiting or isinstance(node, ast.GeneratorExp) or self._adapter(node) is not None

    def is_set(self, node: ast.expr) -> bool:
        is_call = isinstance(node, ast.Call) and self.value_of(node.func) is set and len(node.args) == 1
        return is_call or isinstance(node, ast.SetComp)

    def stream(self, node: ast.expr) -> Stream:
        """Writes now what Python works out when it makes a generator, and the rest when the result is called."""
        if isinstance(node, ast.Name) and node.id in self.waiting:
            return self.waiting[node.id]
        if isinstance(node, ast.GeneratorExp):
            return self.comprehension(node)
        if adapter := self._adapter(node):
            return adapter()
        if parts := self.parts(node):
            held = [self.hold(self.value(part)) for part in parts]
            return lambda: self._enter_each(held)
        return self._over(self.items(node))

    def _over(self, items: ast.expr) -> Stream:
        held = self.hold(items)
        return lambda: self._enter(held)

    def items(self, node: ast.expr) -> ast.expr:
        """What is to be looped over, or indexed by a variable, so that its items must have one type."""
        if self.is_set(node):
            if isinstance(node, ast.Call):
                items = self.listed(node.args[0]) if self.is_lazy(node.args[0]) else self.items(node.args[0])
            else:
                items = self.collect(self.comprehension(cast(ast.SetComp, node)))
            return self.code("set_order(items)", set_order=polyfills.set_order, items=items)
        if isinstance(node, ast.Call) and self.value_of(node.func) is reversed and self.is_lazy(node):
            return self.listed(node)  # for `zip`, say: to take its items early changes nothing
        thing = self.value_of(node)
        if type(thing) in (list, tuple) and not self.is_one_type(thing) and self.constants.is_usable(list(thing)):
            return self.built(list(thing), ast.unparse(node))
        if isinstance(node, ast.Tuple) or self.constants.unrolls:
            return self.code("alike(items)", alike=polyfills.homogeneous, items=self.value(node))
        return self.value(node)

    def comprehension(self, node: Comprehension) -> Stream:
        first = self.stream(node.generators[0].iter)
        node = renamed(
            node, {name: self.fresh(name) for name in sorted(bound_in(*(g.target for g in node.generators)))}
        )

        def write() -> ast.expr:
            for clause in node.generators:
                self.assign(clause.target, (first if clause is node.generators[0] else self.stream(clause.iter))())
                for test in clause.ifs:
                    self._only_if(self.truth(test))
            if isinstance(node, ast.DictComp):
                return self.value(ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node.key))
            return self.value(node.elt)

        return write

    def function(self, node: ast.expr | None) -> InlineFunction:
        """For `key=` and the like."""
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
        return lambda *given: self.value(self.call_of(deepcopy(node), *given))

    def _getter(self, keys: list[Any], by_index: bool) -> InlineFunction:
        if not by_index and not all(str(key).replace(".", "_").isidentifier() for key in keys):
            return lambda item: self.refuse("attrgetter() needs the names of attributes")
        template = ", ".join(f"item[{key!r}]" if by_index else f"item.{key}" for key in keys)
        return lambda item: self.code(template, item=item)

    def _adapter(self, node: ast.expr) -> Callable[[], Stream] | None:
        """For a call of `map` or the like."""
        if not isinstance(node, ast.Call) or has_star(node.args):
            return None
        function, named = self.value_of(node.func), {each.arg: each.value for each in node.keywords}
        match [*node.args, *named.values()]:
            case [items, *start] if function is enumerate and len(start) < 2 and named.keys() <= {"start"}:
                is_needed = self.is_lazy(items) or self.is_set(items) or self.parts(items)
                return (lambda: self._numbered(items, *start)) if is_needed else None
            case _ if named:
                return None
            case [items] if function is iter and self.is_lazy(items):
                return lambda: self.stream(items)
            case [items] if function is reversed:
                return lambda: self._reversed(items)
            case [key, items] if function in (map, filter):
                return lambda: self._mapped(self.function(key), self.stream(items), function is filter)
            case [items] if function == itertools.chain.from_iterable:
                return lambda: self._flattened(self.stream(items))
            case [items] if function is itertools.pairwise and not self.is_lazy(items):
                return lambda: self._over(self.code("zip(items, items[1:])", items=self.listed(items)))
            case [_, *_] as parts if function is itertools.chain and not any(map(self.is_lazy, parts)):
                return lambda: self._flattened(self._over(self.tuple_of([self.listed(part) for part in parts])))
            case [_, *_] as parts if function is itertools.product:
                return lambda: self._product([self.listed(part) for part in parts])
            case [items, size] if function is itertools.combinations:
                return lambda: self._combinations(self.listed(items), size)
            case [items] if function is itertools.accumulate:
                return lambda: self._running_totals(self.stream(items))
        return None

    def _numbered(self, node: ast.expr, start: ast.expr | None = None) -> Stream:
        stream, count = self.stream(node), self.variable(self.value(start) if start else self.code("0"))

        def write() -> ast.expr:
            pair = self.variable(self.tuple_of([count, stream()]))
            self.emit("count += 1", count=count)
            return pair

        return write

    def _reversed(self, node: ast.expr) -> Stream:
        items = self.variable(self.code("indexable(items)", indexable=polyfills.indexable, items=self.items(node)))
        places = self._over(self.code("range(len(items) - 1, -1, -1)", items=items))
        return lambda: self.code("items[place]", items=items, place=places())

    def _mapped(self, function: InlineFunction, stream: Stream, is_test: bool) -> Stream:
        def write() -> ast.expr:
            result = function(item := self.hold(stream()))
            if is_test:
                self._only_if(result)
            return item if is_test else result

        return write

    def _flattened(self, stream: Stream) -> Stream:
        return lambda: self._enter(stream())

    def _product(self, lists: list[ast.expr]) -> Stream:
        return lambda: self.tuple_of([self._enter(items) for items in lists])

    def _running_totals(self, stream: Stream) -> Stream:
        begun, total = self.variable(self.code("False")), self.new()

        def write() -> ast.expr:
            template = "if not begun: begun = True; total = item\nelse: total = total + item"
            self.emit(template, begun=begun, total=total, item=self.hold(stream()))
            return total

        return write

    def _combinations(self, items: ast.expr, node: ast.expr) -> Stream:
        if type(size := self.value_of(node)) is not int or not 0 < size <= _DEEPEST:
            given = {"combinations": polyfills.combinations, "items": items, "size": self.value(node)}
            return self._over(self.code("combinations(items, size)", **given))

        def write() -> ast.expr:
            places = [self.code("-1")]
            for _ in range(size):
                places.append(self._enter(self.code("range(last + 1, len(items))", last=places[-1], items=items)))
            return self.tuple_of([self.code("items[place]", items=items, place=place) for place in places[1:]])

        return write
