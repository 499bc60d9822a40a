// check: --cuda 12.9 -- -cubin -arch=sm_80 -std=c++20
#include <functional>
struct Order { [[no_unique_address]] std::less<int> less; };
__global__ void k(Order order) {} //~ empty-kernel-parameter warning
