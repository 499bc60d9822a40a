// flags: -cubin -arch=sm_80
constexpr int LIMBS = 64;

// Montgomery multiplication.
__global__ void multiply(unsigned* out, const unsigned* x, const unsigned* y, const unsigned* m, unsigned inverse) {
  unsigned sum[LIMBS + 1] = {};
#pragma unroll 1 //~ here
  for (int row = 0; row < LIMBS; ++row) {
    unsigned long long carry = 0;
#pragma unroll
    for (int k = 0; k < LIMBS; ++k) {
      carry += sum[k] + (unsigned long long)x[row] * y[k];
      sum[k] = carry;
      carry >>= 32;
    }
    sum[LIMBS] += (unsigned)carry;
    unsigned factor = sum[0] * inverse;
    carry = (sum[0] + (unsigned long long)factor * m[0]) >> 32;
#pragma unroll
    for (int k = 1; k < LIMBS; ++k) {
      carry += sum[k] + (unsigned long long)factor * m[k];
      sum[k - 1] = carry;
      carry >>= 32;
    }
    carry += sum[LIMBS];
    sum[LIMBS - 1] = carry;
    sum[LIMBS] = carry >> 32;
  }
#pragma unroll
  for (int k = 0; k < LIMBS; ++k) out[k] = sum[k];
}
