// check: --cuda 12.9 -- -arch=sm_80 --expt-relaxed-constexpr
constexpr int paths(const int* edges, int n) {
  int ways[100000] = {1}; //~ large-local-array-partial-initializer warning
  for (int i = 0; i < n; ++i) ways[edges[2 * i + 1]] += ways[edges[2 * i]];
  return ways[n];
}
__global__ void count(const int* edges, int* out, int n) { *out = paths(edges, n); }

constexpr int on_host(int n) {
  int ways[100000] = {1};
  return ways[n];
}
int first(int n) { return on_host(n); }
