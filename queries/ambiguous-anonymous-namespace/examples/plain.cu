// flags: -c
namespace util {
namespace {
int launches;
}
}

using namespace util; //~ here

namespace {
__global__ void clear(int* data) { data[threadIdx.x] = 0; }
}
