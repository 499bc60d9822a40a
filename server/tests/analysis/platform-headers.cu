// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The platform's headers define no switch of a project.
#include <arpa/inet.h>
#include <dirent.h>
#include <execinfo.h>
#include <regex.h>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#if USE_WIDE
constexpr int width = 8;
#else
constexpr int width = 4;
#endif
__global__ void kernel() { if (width == 4) TOO_NEW; } //~ ptx-needs-newer-arch warning
