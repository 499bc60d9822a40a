// flags: -cubin -arch=sm_90 -rdc=true
struct alignas(128) Row {
  float cells[32];
};

// host: 0
extern "C" __global__ void by_type(const int* in, int* out) {
  int i = threadIdx.x;
  __shared__ volatile int counts[3];
  extern __shared__ Row by_type_tile_start[];
  size_t by_type_tile_start_address = reinterpret_cast<size_t>(by_type_tile_start);
  asm("" : "+l"(by_type_tile_start_address));
  auto* const by_type_tile = reinterpret_cast<decltype(&*by_type_tile_start)>((by_type_tile_start_address + 127) & ~size_t(127));  //~ here
  counts[0] = 0;
  unsigned address = __cvta_generic_to_shared(by_type_tile);
  asm volatile("" : "+r"(address));
  out[i] = address % 128 + counts[0];
}
