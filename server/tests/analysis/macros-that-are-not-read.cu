// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The test frameworks' headers are not found, so their macros are not expanded.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <int N> __global__ void probe() { TOO_NEW; } //~ ptx-needs-newer-arch warning
int parse();
void test() {
  EXPECT_ANY_THROW((probe<1><<<1, 1>>>()););
  ASSERT_THROW(try { parse(); } catch (int) { throw; }, int) << "no error";
  CHECK_THROWS_AS(auto value = parse(), int);
}

// Nor is this one, which stands for a template's parameter.
struct Pick {
  template <class T, ENABLE_IF(!std::is_floating_point_v<T>), class... Rest> int operator()(Rest&&...) { return 0; }
};

// A suffix stays with its literal when a macro is expanded.
constexpr int operator""_length(const char*, size_t n) { return n; }
#define WIDTH "name"_length
#define FAIL(why) throw std::runtime_error("cuda: "s + why)
void fail(const char* why) { FAIL(why); }
int width() { return WIDTH; }

template <int N> DI void step(float*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void walk(float* p) { step<1>(p); }
struct Counter { DI Counter(int) {} };
void twice() { auto twice = [] HD(int x) { return 2 * x; }; }

class alignas(4) Small {
 public:
  LIB_BOTH Small(int x) noexcept : bits(x) {}
  int bits;
};
__global__ void acquire(unsigned* p) { asm("ld.acquire.gpu.u32 %0, [%1];" : "=r"(*p) : _CG_ASM_PTR_CONSTRAINT(p)); }
void dispatch(int type) {
  AT_DISPATCH_SWITCH(type, "dispatch", AT_DISPATCH_CASE(1, [&] { parse(); }) AT_DISPATCH_CASE(2, [&] { parse(); }));
}

// PyTorch's checks need no `;`.
int width_of(int rank) {
  if (rank < 0) TORCH_CHECK(false, "negative")
  if (rank == 4) return 64;
  else TORCH_CHECK(false, "bad rank")
  return 0;
}

// A tensor's data has the type that is asked for.
template <class T> __global__ void stage(T* data) {
  __shared__ T tile[7000]; //~ shared-memory-overflow error
  tile[threadIdx.x] = data[0];
  __syncthreads();
  data[1] = tile[threadIdx.y];
}
void run(at::Tensor tensor) { stage<<<1, 256>>>(tensor.contiguous().data_ptr<double>()); }
template <class T> __global__ void peek(T* data) { if constexpr (!std::is_const_v<T>) TOO_NEW; }
void look(at::Tensor tensor) { peek<<<1, C10_WARP_SIZE>>>(tensor.const_data_ptr<float>()); }
