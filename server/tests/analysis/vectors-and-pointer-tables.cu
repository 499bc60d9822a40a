// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Which members and elements are constants.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

// Only what these point to is `const`.
__constant__ const float* tables[2] = {nullptr};
__global__ void repointed(const float* base, const int* ids) {
  if (tables[0]) TOO_NEW; //~ ptx-needs-newer-arch warning
  const float* rows[2]{};
  if (ids[0] >= 0) rows[0] = base + ids[0];
  if (rows[0] != nullptr) TOO_NEW; //~ ptx-needs-newer-arch warning
  const float* const none[2]{};
  if (none[1]) TOO_NEW;
  const float* first = nullptr;
  const float*& same = first;
  same = base;
  if (first) TOO_NEW; //~ ptx-needs-newer-arch warning
  struct { const float* rows[2]; } both{};
  for (const float*& row : both.rows) row = base;
  if (both.rows[0]) TOO_NEW; //~ ptx-needs-newer-arch warning
}

struct Shape { int rows, columns; };
__device__ constexpr Shape flipped(Shape shape) { return {shape.columns, shape.rows}; }
__device__ constexpr int2 widened(int2 tile) { tile.y *= 2; return tile; }
__device__ __forceinline__ void skip_unless(int2 flags) { if (flags.x) TOO_NEW; }
__global__ void shaped(int n) {
  constexpr int2 tile{2, 1};
  constexpr dim3 block(32, 4);
  if constexpr (tile.x == 2 && block.y * block.z == 4) TOO_NEW; //~ ptx-needs-newer-arch warning
  if constexpr (tile.y == 2 || block.z == 0) TOO_NEW;
  if constexpr (flipped({1, 2}).rows == 2) TOO_NEW; //~ ptx-needs-newer-arch warning
  if constexpr (flipped({1, 2}).columns == 2) TOO_NEW;
  if constexpr (widened(tile).y == 2) TOO_NEW; //~ ptx-needs-newer-arch warning
  const int2 made = make_int2(0, 1);
  if (made.x) TOO_NEW;
  if (made.y) TOO_NEW; //~ ptx-needs-newer-arch warning
  skip_unless({0, 1});
  int2 moved{0, 0};
  moved.x = n;
  if (moved.x) TOO_NEW; //~ ptx-needs-newer-arch warning
}
