// flags: -cubin
extern "C" __global__ void function_name(float* x) { *x = 0; } //~ here
