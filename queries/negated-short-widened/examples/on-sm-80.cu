// flags: -cubin -arch=sm_80
// wrong if: -R\d(?!.*(PRMT|SGXT))
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x;
  const short* samples = reinterpret_cast<const short*>(in);
  out[i] = short(-samples[2 * i]);  //~ here
}
