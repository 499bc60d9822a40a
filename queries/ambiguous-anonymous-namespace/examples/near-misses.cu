// flags: -c
namespace util {
namespace detail {
namespace {
int launches;
}
}
}

namespace {
__global__ void clear(int* data) { data[threadIdx.x] = 0; }
namespace limits {
const int threads = 32;
}
}

// The anonymous namespace is a level further down.
using namespace util;
// This one is inside an anonymous namespace, and has none of its own.
using namespace limits;

namespace app {
// Not global.
using namespace util::detail;
}

void reset(int* data) {
  // Only in a function.
  using namespace util::detail;
  clear<<<++launches, threads>>>(data);
}
