"""Lowers `==`, `is` and truth tests of a value that may be None. `guards` extends the class here.

numba raises at `None == 3` and at `if None:` for such a value, and gets `is` wrong.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils

from bluffsim.sim.compiler.checks.bounds import BoundedLower
from bluffsim.sim.compiler.checks.operations import non_optional

_SAME, _DIFFERENT = (operator.eq, operator.is_), (operator.ne, operator.is_not)


class NoneLower(BoundedLower):
    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        build, sides = self.builder, [expr.lhs, expr.rhs]
        arg_types = [self._type(side) for side in sides]
        if op not in _SAME + _DIFFERENT or resty != types.boolean or arg_types == list(map(non_optional, arg_types)):
            return super().lower_binop(resty, expr, op)
        same = build.not_(build.or_(*map(self._has_value, sides)))
        if types.none not in arg_types:
            same = self._if_not_none(sides, lambda first, second: first == second, same)
        return same if op in _SAME else build.not_(same)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        typ = self._type(expr.value) if expr.op == "static_getitem" else None
        if typ == non_optional(typ) or not isinstance(typ := non_optional(typ), types.BaseTuple):
            return super().lower_expr(resty, expr)
        read = self.context.get_function(
            "static_getitem", resty(typ, types.maybe_literal(expr.index) or types.pyobject)
        )
        return read(self.builder, (self._as(expr.value, typ), expr.index))

    def lower_call(self, resty: Any, expr: Any) -> Any:
        if self._callee(expr) is bool and expr.args and isinstance(self._type(expr.args[0]), types.Optional):
            return self._if_not_none(expr.args, lambda it: bool(it), cgutils.false_bit)
        return super().lower_call(resty, expr)

    def _has_value(self, variable: Any) -> Any:
        if isinstance(self._type(variable), types.Optional):
            return self.context.make_helper(self.builder, *self._typed(variable)).valid
        return cgutils.false_bit if self._type(variable) == types.none else cgutils.true_bit

    def _if_not_none(self, variables: list[Any], test: Any, otherwise: Any) -> Any:
        build, arg_types = self.builder, [types.unliteral(non_optional(self._type(variable))) for variable in variables]
        answer = cgutils.alloca_once_value(build, otherwise)
        with build.if_then(build.and_(self._has_value(variables[0]), self._has_value(variables[-1]))):
            args = [self._as(variable, typ) for variable, typ in zip(variables, arg_types, strict=True)]
            build.store(self.context.compile_internal(build, test, types.boolean(*arg_types), args), answer)
        return build.load(answer)
