"""A pool for the lists, sets, arrays and strings of compiled code. A game file's loop opens one.

numba frees nothing when an exception leaves a function, so each game that is cut off would leak. Closing a pool frees
all that came from it. It is also several times faster than `malloc`, since it keeps freed blocks in a list for each
power of two. `optimiser` links these functions in place of numba's, which they call if the thread has no open pool.
"""

import ctypes
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.runtime import _nrt_python
from numba.extending import intrinsic

POOL_WORDS = 65  # the newest block, and then the first free block of each size

# Each thread's pool is kept under this key. Cached code finds the key by its name.
_key = (ctypes.c_int64 * 8)()
ctypes.pythonapi.PyThread_tss_create(_key)
binding.add_symbol("bluffsim_pool_key", ctypes.addressof(_key))

# The header before a block has the block that was made before it, the address of its free list, its size, and the next
# free block. numba's record of an allocation has a count, a destructor, that one's argument, the data, its size and an
# allocator. Ours have 1 as the destructor, and the pool as the allocator.
_POOL = f"""
%Header = type {{ ptr, ptr, i64, ptr }}
%Record = type {{ i64, ptr, ptr, ptr, i64, ptr }}
@bluffsim_pool_key = external global i8
declare ptr @PyThread_tss_get(ptr)
declare i32 @PyThread_tss_set(ptr, ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
declare i64 @llvm.ctlz.i64(i64, i1)
declare i64 @llvm.uadd.sat.i64(i64, i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @bluffsim_open_pool(ptr %pool) {{
  call void @llvm.memset.p0.i64(ptr %pool, i8 0, i64 {8 * POOL_WORDS}, i1 false)
  call i32 @PyThread_tss_set(ptr @bluffsim_pool_key, ptr %pool)
  ret void
}}

define void @bluffsim_close_pool(ptr %pool) {{
start:
  call i32 @PyThread_tss_set(ptr @bluffsim_pool_key, ptr null)
  br label %test
test:
  %link = load ptr, ptr %pool
  %is_done = icmp eq ptr %link, null
  br i1 %is_done, label %end, label %free
free:
  %older = load ptr, ptr %link
  store ptr %older, ptr %pool
  call void @free(ptr %link)
  br label %test
end:
  ret void
}}

define internal ptr @take(ptr %pool, i64 %size) alwaysinline {{
start:
  %padded = or i64 %size, 255
  %zeros = call i64 @llvm.ctlz.i64(i64 %padded, i1 true)
  %power = sub i64 64, %zeros
  %list = getelementptr ptr, ptr %pool, i64 %power
  %first = load ptr, ptr %list
  %is_empty = icmp eq ptr %first, null
  br i1 %is_empty, label %make, label %reuse
reuse:
  %next_at = getelementptr %Header, ptr %first, i64 -1, i32 3
  %next = load ptr, ptr %next_at
  store ptr %next, ptr %list
  ret ptr %first
make:
  %room = lshr i64 -1, %zeros
  %bytes = call i64 @llvm.uadd.sat.i64(i64 %room, i64 32)
  %header = call ptr @malloc(i64 %bytes)
  %has_failed = icmp eq ptr %header, null
  br i1 %has_failed, label %fail, label %keep
keep:
  %newest = load ptr, ptr %pool
  %with_older = insertvalue %Header zeroinitializer, ptr %newest, 0
  %with_list = insertvalue %Header %with_older, ptr %list, 1
  %with_room = insertvalue %Header %with_list, i64 %room, 2
  store %Header %with_room, ptr %header
  store ptr %header, ptr %pool
  %block = getelementptr %Header, ptr %header, i64 1
  ret ptr %block
fail:
  ret ptr null
}}

define internal void @give(ptr %block) alwaysinline {{
  %list_at = getelementptr %Header, ptr %block, i64 -1, i32 1
  %next_at = getelementptr %Header, ptr %block, i64 -1, i32 3
  %list = load ptr, ptr %list_at
  %next = load ptr, ptr %list
  store ptr %next, ptr %next_at
  store ptr %block, ptr %list
  ret void
}}

define internal ptr @allocate(ptr %pool, i64 %size, ptr %free_items) {{
start:
  %data = call ptr @take(ptr %pool, i64 %size)
  %record = call ptr @take(ptr %pool, i64 48)
  %no_data = icmp eq ptr %data, null
  %no_record = icmp eq ptr %record, null
  %has_failed = or i1 %no_data, %no_record
  br i1 %has_failed, label %fail, label %fill
fill:
  %counted = insertvalue %Record zeroinitializer, i64 1, 0
  %marked = insertvalue %Record %counted, ptr inttoptr (i64 1 to ptr), 1
  %with_items = insertvalue %Record %marked, ptr %free_items, 2
  %with_data = insertvalue %Record %with_items, ptr %data, 3
  %with_pool = insertvalue %Record %with_data, ptr %pool, 5
  store %Record %with_pool, ptr %record
  ret ptr %record
fail:
  ret ptr null
}}
"""

_HAS_POOL = """%pool = call ptr @PyThread_tss_get(ptr @bluffsim_pool_key)
  %is_ours = icmp ne ptr %pool, null"""
_IS_POOLED = """%fields = load %Record, ptr %record
  %mark = extractvalue %Record %fields, 1
  %free_items = extractvalue %Record %fields, 2
  %data = extractvalue %Record %fields, 3
  %pool = extractvalue %Record %fields, 5
  %data_at = getelementptr %Record, ptr %record, i64 0, i32 3
  %is_ours = icmp eq ptr %mark, inttoptr (i64 1 to ptr)"""
_ALLOCATE = """%record = call ptr @allocate(ptr %pool, i64 %size, ptr {})
  ret ptr %record"""
_REPLACE = """%new = call ptr @take(ptr %pool, i64 %size)
  store ptr %new, ptr %data_at
  ret ptr %new"""
_RESIZE = """%room_at = getelementptr %Header, ptr %data, i64 -1, i32 2
  %room = load i64, ptr %room_at
  %fits = icmp ule i64 %size, %room
  br i1 %fits, label %same, label %grow
same:
  ret ptr %data
grow:
  %new = call ptr @take(ptr %pool, i64 %size)
  %has_failed = icmp eq ptr %new, null
  br i1 %has_failed, label %end, label %move
move:
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %data, i64 %room, i1 false)
  call void @give(ptr %data)
  store ptr %new, ptr %data_at
  br label %end
end:
  ret ptr %new"""
_DESTROY = """%has_items = icmp ne ptr %free_items, null
  br i1 %has_items, label %items, label %end
items:
  call void %free_items(ptr %data)
  br label %end
end:
  call void @give(ptr %data)
  call void @give(ptr %record)
  ret void"""

# Each of numba's functions: what it returns, its parameters, and what it does with a pool.
_REPLACED = {
    "MemInfo_alloc": ("ptr", "i64 %size", _ALLOCATE.format("null")),
    "MemInfo_alloc_aligned": ("ptr", "i64 %size, i32 %alignment", _ALLOCATE.format("null")),
    "MemInfo_new_varsize_dtor": ("ptr", "i64 %size, ptr %free_items", _ALLOCATE.format("%free_items")),
    "MemInfo_varsize_alloc": ("ptr", "ptr %record, i64 %size", _REPLACE),
    "MemInfo_varsize_realloc": ("ptr", "ptr %record, i64 %size", _RESIZE),
    "MemInfo_varsize_free": ("void", "ptr %record, ptr %old", "call void @give(ptr %old)\n  ret void"),
    "MemInfo_call_dtor": ("void", "ptr %record", _DESTROY),
}
_REPLACEMENT = """
declare {returns} @bluffsim_numba_{name}({parameters})
define {returns} @NRT_{name}({parameters}) {{
start:
  {test}
  br i1 %is_ours, label %ours, label %numbas
numbas:
  {assign}call {returns} @bluffsim_numba_{name}({parameters})
  ret {returns} {result}
ours:
  {body}
}}
"""
_DEFINED = {"bluffsim_open_pool", "bluffsim_close_pool", *(f"NRT_{name}" for name in _REPLACED)}

for _name in _REPLACED:
    binding.add_symbol(f"bluffsim_numba_{_name}", _nrt_python.c_helpers[_name])


def _replacement(name: str, returns: str, parameters: str, body: str) -> str:
    test = _IS_POOLED if "%record" in parameters else _HAS_POOL
    assign, result = ("", "") if returns == "void" else ("%result = ", "%result")
    parts = {"name": name, "returns": returns, "parameters": parameters, "body": body}
    return _REPLACEMENT.format(**parts, test=test, assign=assign, result=result)


def link_pool(module: Any) -> None:
    """Make an LLVM module allocate from its thread's pool."""
    if any(function.is_declaration and function.name in _DEFINED for function in module.functions):
        pool = binding.parse_assembly(_POOL + "".join(_replacement(name, *parts) for name, parts in _REPLACED.items()))
        pool.triple, pool.data_layout = module.triple, module.data_layout
        module.link_in(pool)
        for function in module.functions:
            # A shared function, such as a list's destructor, would give way to an earlier copy that knows no pool.
            if function.name in _DEFINED or function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = "internal"


def _caller(name: str) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def call(_: Any, pool: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            typ = ir.FunctionType(ir.VoidType(), [args[0].type])
            builder.call(cgutils.get_or_insert_function(builder.module, typ, name), args)
            return context.get_dummy_value()

        return types.none(pool), generate

    return call


# Both are for compiled code, and take the address of `POOL_WORDS` words. Nothing from a pool may outlive it.
open_pool, close_pool = _caller("bluffsim_open_pool"), _caller("bluffsim_close_pool")
