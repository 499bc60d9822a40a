// check: --cuda 12.8 -- -cubin -arch=sm_80 -Xcompiler -fopenmp
// The host compiler preprocesses the device's code too.
#ifdef _OPENMP
__constant__ char with_threads[70000]; //~ constant-memory-overflow error
#else
__constant__ char without[90000];
#endif
