// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Types that come out of spans, containers, smart pointers and the toolkit's vectors.
#define TOO_NEW asm volatile("griddepcontrol.wait;")
#define BOTH __host__ __device__

#include <array>
#include <cuda/std/span>
#include <map>
#include <memory>
#include <optional>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <variant>
#include <vector>

template <class T> __device__ int get(T item) { return item.get(); }
struct Viewed { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch info
struct Cut { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Bound { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Cursor { int at; };
__device__ Cursor operator+(Cursor cursor, int) { TOO_NEW; return cursor; } //~ ptx-needs-newer-arch warning
struct Tile { int x; __device__ Tile(int2 origin) : x(origin.x) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Before { __device__ bool operator()(Bound a, int b) const { return a.v < b; } };
__global__ void views(int* out, Viewed* viewed, cuda::std::span<Cut> cut, Bound* bound, int2 place) {
  *out = get(cuda::std::span{viewed, 3}[0]) + get(cut.subspan(1)[0]);
  *out += get(*thrust::lower_bound(thrust::seq, bound, bound + 9, 4, Before{}));
  auto [row, column] = place;
  Tile tile({(Cursor{} + row).at, column});
  *out += tile.x;
}

template <class T> __global__ void step(T, int*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
void run(std::unique_ptr<int[]>& pool) { step<<<1, 1>>>(1.f, pool.get()); }

template <class T> __global__ void use(T item) { item.get(); }
struct Defaulted { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Appended { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Following { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Held { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Indexed { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Listed { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Mapped { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Iterated { int v; BOTH int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
void launch(std::optional<Defaulted> optional, std::vector<Appended>& appended, std::vector<Following>& following,
            std::variant<int, Held> variant, std::array<Indexed, 2> array, std::vector<Iterated>::const_iterator iterator) {
  use<<<1, 1>>>(optional.value_or(Defaulted{}));
  use<<<1, 1>>>(appended.emplace_back());
  use<<<1, 1>>>(*std::next(following.begin()));
  if (auto held = std::get_if<Held>(&variant)) use<<<1, 1>>>(*held);
  use<<<1, 1>>>(std::get<1>(array));
  for (auto item : {Listed{1}, Listed{2}}) use<<<1, 1>>>(item);
  use<<<1, 1>>>(std::map<int, Mapped>::mapped_type{});
  use<<<1, 1>>>(*iterator);
}
