// flags: -c
// cuda: 13.5
template <int N>
__global__ void gather(int* out) {
  __shared__ int staged[N];  //~ here
  staged[threadIdx.x] = out[0];
  __syncthreads();
  out[threadIdx.x] = staged[out[1]];
}

template <int N>
struct Gather {
  void operator()(int* out) const;
};

template <int N>
void Gather<N>::operator ()(int* out) const { gather<N><<<1, 32>>>(out); }

void run(int* out) { Gather<20000>{}(out); }
