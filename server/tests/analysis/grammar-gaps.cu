// check: --cuda 5.0 -- -c -arch=sm_11
// Valid C++ that tree-sitter-cpp rejects or misreads without the mask.
struct Scale {
  __device__ int operator()(short x, dim3 by = {1, 2, 3}) const { return (unsigned(x) << 16) * by.x; }
  __device__ int twice(short x) const { return this->operator()(x) + operator()(x); }
};
void forbidden(int) = delete;
template struct Box<int>;
extern template void run<int>(int*);
auto tagged(Tag tag) { return decltype(tag){get<decltype(tag){}>()}; }
const std::string& marks("#;");

__global__ void k(float* v, float a, float b) {
  v[0] = a && (powf(a, b)) && cosf(a) > 1; //~ powf-in-logical-expression warning
}
