"""Links an entry point with all that it calls, and then optimises it once. `jit.entry_point` turns this on.

numba optimises each function and generates machine code for it, and then does both again inside each of its callers.
The engine has hundreds of small functions that only compiled code calls. Here those stay unoptimised, as "parts", until
an entry point needs them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba.core import codegen
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from bluffsim.sim.compiler.backend.optimiser import optimised

_FROM_PYTHON, _FROM_C = "_ZN7cpython", "cfunc."  # the prefixes of numba's wrappers
_OF_THREADS = ("_parallel_for", "_num_threads", "_thread_id", "_parallel_chunksize")  # bound once threads start
_NO_ENGINE = SimpleNamespace(set_env=lambda name, environment: None)


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    _linking_libraries: list[Any]
    _final_module: Any
    _shared_module: Any
    _exports: tuple[str, ...] = ()  # of a part
    is_part = False
    is_recursive = False  # then numba links it by address, so it needs machine code of its own

    @property
    def codegen(self) -> Any:
        return _NO_ENGINE if self.is_part else self._codegen

    def add_ir_module(self, ir_module: Any) -> None:
        self.is_recursive |= any(name.startswith(codegen.RuntimeLinker.PREFIX) for name in ir_module.globals)
        super().add_ir_module(ir_module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self.is_recursive |= any(getattr(library, "is_recursive", False) for library in self._linking_libraries)
        functions = [function for function in self._final_module.functions if not function.is_declaration]
        if self.is_recursive or any(function.name.startswith((_FROM_PYTHON, _FROM_C)) for function in functions):
            self._make_whole()
            return
        self._exports = tuple(function.name for function in functions if function.linkage == binding.Linkage.external)
        for name in self._exports:
            self.get_function(name).linkage = "linkonce_odr"  # so that it goes once it has been inlined
        self.is_part = self._finalized = True

    def _make_whole(self) -> None:
        for name in self._exports:
            self.get_function(name).linkage = "external"
        self.is_part = self._finalized = False
        self._link(self._final_module)
        self._linking_libraries = []
        super().finalize()

    def get_pointer_to_function(self, name: str) -> Any:
        """Generate machine code for a part that needs it after all, as the loop of a user's `@vectorize` does."""
        self._ensure_finalized()
        if self.is_part and name in self._exports:
            self._make_whole()
        return super().get_pointer_to_function(name)

    def serialize_using_object_code(self) -> Any:
        """Generate machine code for a part that a user compiled with `cache=True`."""
        self._ensure_finalized()
        if self.is_part:
            self._make_whole()
        return super().serialize_using_object_code()

    def _link(self, module: Any) -> None:
        """Link in the libraries, callers first, since the linker takes only what is already referenced."""
        order: dict[Any, None] = {}

        def visit(library: Any) -> None:
            if library not in order:
                for called in library._linking_libraries if getattr(library, "is_part", False) else ():
                    visit(called)
                order[library] = None

        for library in self._linking_libraries:
            visit(library)
        for library in reversed(order):
            self._reload_init.update(library._reload_init)
            is_part = getattr(library, "is_part", False)
            module.link_in(library._final_module if is_part else library._get_module_for_linking(), preserve=True)

    def _get_module_for_linking(self) -> Any:
        """Link a part for a user's own numba code, which shares numba's helper functions with ours."""
        if self.is_part and self._shared_module is None:
            self._shared_module = self._final_module.clone()
            self._link(self._shared_module)
        return super()._get_module_for_linking()

    def _optimize_final_module(self) -> None:
        if self._exports or any(function.name.startswith(_FROM_PYTHON) for function in self._final_module.functions):
            super()._optimize_final_module()  # some library's function, which was compiled on the way
        else:
            self._final_module = optimised(self._final_module, self._codegen)


def is_self_contained(library: Any) -> bool:
    """Return whether another process can run a library's code.

    Large arrays, functions that call each other, and numba's own threads are reached by their addresses in this one.
    """
    module = library._final_module
    recurses = any(symbol.name.startswith(codegen.RuntimeLinker.PREFIX) for symbol in module.global_variables)
    needs_threads = any(symbol.is_declaration and symbol.name.endswith(_OF_THREADS) for symbol in module.functions)
    return not (library.has_dynamic_globals or recurses or needs_threads)


@contextmanager
def whole_program_linking() -> Iterator[None]:
    context = cpu_target.target_context
    rtsys.initialize(context)
    context.codegen()._library_class = _Library
    try:
        yield
    finally:
        del context.codegen()._library_class
