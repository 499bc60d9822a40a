#pragma once

namespace pack {

__device__ inline int slot(int lane) { return lane * 2; }

__device__ inline void store_pair(double* out, __int128 a, __int128 b) {
  double* place = out + slot(threadIdx.x);
  asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(place), "q"(a), "q"(b) : "memory");  //~ here
}

__device__ inline void store_twice(double* out, __int128 a) {
  out[0] = 0;
  store_pair(out + 2, a, a + 1);
}

}  // namespace pack
