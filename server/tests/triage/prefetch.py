"""A Triton kernel that ptxas 13.2 to 13.5 dies on. Compiling it needs no GPU."""
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

COPY = tl.constexpr("{ .shared .align 16 .b8 staged[16]; "
                    "cp.async.cg.shared.global.L2::cache_hint [staged], [$1], 16, 0; ld.shared.b32 $0, [staged]; }")


@triton.jit
def fetch(address):
    return tl.inline_asm_elementwise(COPY, "=r,l", [address], dtype=tl.int32, is_pure=False, pack=1)  # //~ here


@triton.jit
def prefetch(values):
    lanes = tl.arange(0, 32)
    tl.store(values + lanes, fetch(values.to(tl.int64)) + lanes)


triton.compile(triton.compiler.ASTSource(prefetch, {"values": "*i32"}), target=GPUTarget("cuda", 90, 32))
