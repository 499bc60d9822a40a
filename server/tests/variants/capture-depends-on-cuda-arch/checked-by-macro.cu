// flags: -c --extended-lambda -arch=sm_80
// cuda: 12.4
#ifdef __CUDA_ARCH__
#define EXPECT(condition) if (!(condition)) __trap()
#else
#define EXPECT(condition)
#endif

template <class Body> __global__ void run(Body body) { body(blockIdx.x); }
template <class Body> void for_rows(int rows, Body body) { run<<<rows, 1>>>(body); }

template <class T> void clear(T* table, int rows) {
  auto body = [=] __device__(int row) { EXPECT(row < rows); table[row] = 0; }; //~ here
  for_rows(rows, body);
}

void reset(double* table) { clear(table, 8); }
