use mimalloc::{MiMalloc, sys};

/// Parsing and analysis make millions of small allocations.
#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

fn main() -> std::process::ExitCode {
    let allocator = tree_sitter::Allocator {
        malloc: sys::mi_malloc,
        calloc: sys::mi_calloc,
        realloc: sys::mi_realloc,
        free: sys::mi_free,
    };
    // SAFETY: no other thread runs yet, and tree-sitter has allocated nothing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
    deice::run()
}
