// check: --cuda 12.8 -- -cubin -arch=sm_52 -std=c++17
// Whichever alias is meant, the first kernel's parameters fit, and the second's do not.
#include <gnu/libc-version.h>

#if REAL_BITS == 64
typedef double Real;
#else
typedef float Real;
#endif
struct Box { Real a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q; };
__global__ void small(Real step, Box box) {}

struct Boxes { Box all[64]; };
__global__ void large(Real step, Boxes boxes) {} //~ kernel-parameter-overflow error
