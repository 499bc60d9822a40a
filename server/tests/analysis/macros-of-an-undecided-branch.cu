// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A macro is certain inside the undecided branch that defines it, and not after it.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#if __GNUC_MINOR__ < 50
#define DEPTH 2
#if DEPTH > 100
__global__ void too_deep() { TOO_NEW; }
#endif
#else
#define DEPTH 200
#endif
#if DEPTH < 100
__global__ void shallow() { TOO_NEW; } //~ ptx-needs-newer-arch info
#endif

#if __GNUC__ * 10000 + __GNUC_MINOR__ * 100 + __GNUC_PATCHLEVEL__ >= 40400
__global__ void recent_host() { TOO_NEW; } //~ ptx-needs-newer-arch warning
#endif

#if !defined(__GXX_RTTI) || !defined(__EXCEPTIONS)
__global__ void without_rtti() { TOO_NEW; }
#endif
#ifndef __INT_MAX__
__global__ void without_limits() { TOO_NEW; } //~ ptx-needs-newer-arch info
#endif
