// flags: -cubin
__constant__ float A5, A6;
__constant__ float A7; //~ here

__global__ void series(float* x) { *x = A5 + *x * (A6 + *x * A7); }
