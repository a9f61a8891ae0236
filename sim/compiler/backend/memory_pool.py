"""A pool for the lists, sets, arrays and strings of compiled code. `optimiser` links it in place of numba's allocator.

None of those outlives the call of an entry point. So an entry point that allocates opens a pool on its stack, unless
its caller has one open, and frees the whole pool when it returns. That is several times faster than `malloc`, and it
frees what numba leaks when an exception leaves a function. A freed block goes on a list for its power of two, so code
that makes millions of short-lived lists needs little memory.
"""

import ctypes
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.runtime import _nrt_python
from numba.extending import intrinsic

_STACK_BYTES = 1 << 15  # the first blocks are cut from so much of the stack, and later ones come from `malloc`
_SMALLEST = 512  # bytes in a block
_RECORD = 64  # bytes at the start of a block, before the first data that it holds

# Each thread's pool is kept under this key. Cached code finds the key by its name.
_key = (ctypes.c_int64 * 8)()
ctypes.pythonapi.PyThread_tss_create(_key)
binding.add_symbol("bluffsim_pool_key", ctypes.addressof(_key))
# The pool never changes within the code that uses it, so under this name LLVM may look it up just once.
binding.add_symbol("bluffsim_pool_for", ctypes.cast(ctypes.pythonapi.PyThread_tss_get, ctypes.c_void_p).value)

# A pool has the first free block of each size, its newest block from `malloc`, and the bytes that it has cut so far.
# The header before a block has the block that was made before it, its free list, the next free block, and its size.
# numba's record of an allocation has a count, a destructor, that one's argument, the data, its size and an allocator.
# Ours have 1 as the destructor and the pool as the allocator, and end as a header does, with the size of their data.
_POOL = f"""
%Pool = type {{ [65 x ptr], ptr, i64, i64, [{_STACK_BYTES} x i8] }}
%Header = type {{ ptr, ptr, ptr, i64 }}
%Record = type {{ i64, ptr, ptr, ptr, i64, ptr, i64, i64 }}
@bluffsim_pool_key = external global i8
declare ptr @bluffsim_pool_for(ptr) memory(none) nounwind willreturn
declare ptr @PyThread_tss_get(ptr)
declare i32 @PyThread_tss_set(ptr, ptr)
declare ptr @malloc(i64)
declare void @free(ptr)

define internal void @clear(ptr %pool) {{
  call void @llvm.memset.p0.i64(ptr %pool, i8 0, i64 {8 * 67}, i1 false)
  ret void
}}

define internal void @empty(ptr %pool) {{
start:
  %newest_at = getelementptr %Pool, ptr %pool, i64 0, i32 1
  %newest = load ptr, ptr %newest_at
  br label %test
test:
  %link = phi ptr [ %newest, %start ], [ %older, %free ]
  %is_done = icmp eq ptr %link, null
  br i1 %is_done, label %end, label %free
free:
  %older = load ptr, ptr %link
  call void @free(ptr %link)
  br label %test
end:
  call void @clear(ptr %pool)
  ret void
}}

define void @bluffsim_empty_pool() {{
start:
  %pool = call ptr @bluffsim_pool_for(ptr @bluffsim_pool_key)
  %is_open = icmp ne ptr %pool, null
  br i1 %is_open, label %empty, label %end
empty:
  call void @empty(ptr %pool)
  br label %end
end:
  ret void
}}

define internal i64 @call_in_new_pool(ptr %entry, ptr %argument) noinline {{
  %pool = alloca %Pool, align 32
  call void @clear(ptr %pool)
  call i32 @PyThread_tss_set(ptr @bluffsim_pool_key, ptr %pool)
  %result = call i64 %entry(ptr %argument)
  call i32 @PyThread_tss_set(ptr @bluffsim_pool_key, ptr null)
  call void @empty(ptr %pool)
  ret i64 %result
}}

define internal ptr @new_block(ptr %pool, ptr %list, i64 %room) noinline cold {{
start:
  %cut_at = getelementptr %Pool, ptr %pool, i64 0, i32 2
  %cut = load i64, ptr %cut_at
  %bytes = call i64 @llvm.uadd.sat.i64(i64 %room, i64 33)
  %left = sub i64 {_STACK_BYTES}, %cut
  %fits = icmp ule i64 %bytes, %left
  br i1 %fits, label %stack, label %heap
stack:
  %on_stack = getelementptr %Pool, ptr %pool, i64 0, i32 4, i64 %cut
  %more = add i64 %cut, %bytes
  store i64 %more, ptr %cut_at
  br label %fill
heap:
  %on_heap = call ptr @malloc(i64 %bytes)
  %has_failed = icmp eq ptr %on_heap, null
  br i1 %has_failed, label %fail, label %keep
keep:
  %newest_at = getelementptr %Pool, ptr %pool, i64 0, i32 1
  %newest = load ptr, ptr %newest_at
  store ptr %newest, ptr %on_heap
  store ptr %on_heap, ptr %newest_at
  br label %fill
fill:
  %header = phi ptr [ %on_stack, %stack ], [ %on_heap, %keep ]
  %list_at = getelementptr %Header, ptr %header, i64 0, i32 1
  %room_at = getelementptr %Header, ptr %header, i64 0, i32 3
  store ptr %list, ptr %list_at
  store i64 %room, ptr %room_at
  %block = getelementptr %Header, ptr %header, i64 1
  ret ptr %block
fail:
  ret ptr null
}}

define internal ptr @take(ptr %pool, i64 %size) alwaysinline {{
start:
  %padded = or i64 %size, {_SMALLEST - 1}
  %zeros = call i64 @llvm.ctlz.i64(i64 %padded, i1 true)
  %list = getelementptr ptr, ptr %pool, i64 %zeros
  %first = load ptr, ptr %list
  %is_empty = icmp eq ptr %first, null
  br i1 %is_empty, label %make, label %reuse
reuse:
  %next_at = getelementptr %Header, ptr %first, i64 -1, i32 2
  %next = load ptr, ptr %next_at
  store ptr %next, ptr %list
  ret ptr %first
make:
  %room = lshr i64 -1, %zeros
  %block = call ptr @new_block(ptr %pool, ptr %list, i64 %room)
  ret ptr %block
}}

define internal void @give(ptr %block) alwaysinline {{
  %list_at = getelementptr %Header, ptr %block, i64 -1, i32 1
  %next_at = getelementptr %Header, ptr %block, i64 -1, i32 2
  %list = load ptr, ptr %list_at
  %next = load ptr, ptr %list
  store ptr %next, ptr %next_at
  store ptr %block, ptr %list
  ret void
}}

define internal void @give_data(ptr %record, ptr %data) alwaysinline {{
start:
  %first_data = getelementptr %Record, ptr %record, i64 1
  %is_first = icmp eq ptr %data, %first_data
  br i1 %is_first, label %end, label %give
give:
  call void @give(ptr %data)
  br label %end
end:
  ret void
}}

define internal ptr @allocate(ptr %pool, i64 %size, ptr %free_items) alwaysinline {{
start:
  %with_record = call i64 @llvm.uadd.sat.i64(i64 %size, i64 {_RECORD})
  %record = call ptr @take(ptr %pool, i64 %with_record)
  %has_failed = icmp eq ptr %record, null
  br i1 %has_failed, label %end, label %fill
fill:
  %data = getelementptr %Record, ptr %record, i64 1
  %counted = insertvalue %Record undef, i64 1, 0
  %marked = insertvalue %Record %counted, ptr inttoptr (i64 1 to ptr), 1
  %with_items = insertvalue %Record %marked, ptr %free_items, 2
  %with_data = insertvalue %Record %with_items, ptr %data, 3
  %with_pool = insertvalue %Record %with_data, ptr %pool, 5
  %with_room = insertvalue %Record %with_pool, i64 %size, 7
  store %Record %with_room, ptr %record
  br label %end
end:
  ret ptr %record
}}
"""

_ENTRY = """
declare i64 @bluffsim_entry(ptr)
define i64 @"{name}"(ptr %argument) {{
start:
  %pool = call ptr @PyThread_tss_get(ptr @bluffsim_pool_key)
  %is_open = icmp ne ptr %pool, null
  br i1 %is_open, label %share, label %open
share:
  %in_shared = tail call i64 @bluffsim_entry(ptr %argument)
  ret i64 %in_shared
open:
  %in_new = tail call i64 @call_in_new_pool(ptr @bluffsim_entry, ptr %argument)
  ret i64 %in_new
}}
"""

_HAS_POOL = """%pool = call ptr @bluffsim_pool_for(ptr @bluffsim_pool_key)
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
_RESIZE = """%room_at = getelementptr %Header, ptr %data, i64 -1, i32 3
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
  call void @give_data(ptr %record, ptr %data)
  store ptr %new, ptr %data_at
  br label %end
end:
  ret ptr %new"""
_FREE = """call void @give_data(ptr %record, ptr %old)
  ret void"""
_DESTROY = """%has_items = icmp ne ptr %free_items, null
  br i1 %has_items, label %items, label %end
items:
  call void %free_items(ptr %data)
  br label %end
end:
  call void @give_data(ptr %record, ptr %data)
  call void @give(ptr %record)
  ret void"""

# Each of numba's functions: what it returns, its parameters, and what it does with a pool.
_REPLACED = {
    "MemInfo_alloc": ("ptr", "i64 %size", _ALLOCATE.format("null")),
    "MemInfo_alloc_aligned": ("ptr", "i64 %size, i32 %alignment", _ALLOCATE.format("null")),
    "MemInfo_new_varsize_dtor": ("ptr", "i64 %size, ptr %free_items", _ALLOCATE.format("%free_items")),
    "MemInfo_varsize_alloc": ("ptr", "ptr %record, i64 %size", _REPLACE),
    "MemInfo_varsize_realloc": ("ptr", "ptr %record, i64 %size", _RESIZE),
    "MemInfo_varsize_free": ("void", "ptr %record, ptr %old", _FREE),
    "MemInfo_call_dtor": ("void", "ptr %record", _DESTROY),
}
_REPLACEMENT = """
declare {returns} @bluffsim_numba_{name}({parameters}) cold
define {returns} @NRT_{name}({parameters}) {inlining} {{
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
_DEFINED = {"bluffsim_empty_pool", *(f"NRT_{name}" for name in _REPLACED)}

for _name in _REPLACED:
    binding.add_symbol(f"bluffsim_numba_{_name}", _nrt_python.c_helpers[_name])


def _replacement(name: str, returns: str, parameters: str, body: str) -> str:
    test, inlining = (_IS_POOLED, "noinline") if "%record" in parameters else (_HAS_POOL, "alwaysinline")
    assign, result = ("", "") if returns == "void" else ("%result = ", "%result")
    parts = {"name": name, "returns": returns, "parameters": parameters, "body": body}
    return _REPLACEMENT.format(**parts, test=test, inlining=inlining, assign=assign, result=result)


def link_pool(module: Any, opens: bool) -> bool:
    """Make an LLVM module allocate from its thread's pool, or from numba if none is open.

    With `opens`, the module's entry point opens one. Return False if the module never allocates.
    """
    declared = {function.name for function in module.functions if function.is_declaration}
    if declared.isdisjoint({*_DEFINED, "bluffsim_pool_for"}):  # the last is from a callee that has its own copy
        return False
    text = _POOL + "".join(_replacement(name, *parts) for name, parts in _REPLACED.items())
    entry = next((function for function in module.functions if function.name.startswith("cfunc.")), None)
    if entry and opens:
        text += _ENTRY.format(name=entry.name)
        entry.name = "bluffsim_entry"
        entry.add_function_attribute("noinline")
    pool = binding.parse_assembly(text)
    pool.triple, pool.data_layout = module.triple, module.data_layout
    module.link_in(pool)
    return True


def hide_pool(module: Any) -> None:
    """Make the pool's functions private to the module. Do it last, since LLVM changes how private ones are called."""
    for function in module.functions:
        # A shared function, such as a list's destructor, would give way to an earlier copy that knows no pool.
        if function.name in (*_DEFINED, "bluffsim_entry") or function.linkage == binding.Linkage.linkonce_odr:
            function.linkage = "internal"


@intrinsic  # type: ignore[untyped-decorator]
def empty_pool(_: Any) -> Any:
    """Free everything in the open pool, from compiled code. Nothing that came from it may be used again."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        typ = ir.FunctionType(ir.VoidType(), [])
        builder.call(cgutils.get_or_insert_function(builder.module, typ, "bluffsim_empty_pool"), [])
        return context.get_dummy_value()

    return types.none(), generate
