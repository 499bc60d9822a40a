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

const char** names(int n) { return new const char*[n](); }
typedef int (Scale::*Method)(short) const;
void subscribe(void (ns::Box<3>::*)());
template <class C, class... A> void invoke(C* c, void (C::*f)(A...) const, A... a) { (c->*f)(a...); }
template <class T> auto has_x(T t) -> decltype((void)t.x, 0);
template <class T> void destroy(T* p) { p->T::~T(); (*p).T::~T(); }
int in_range(int a) { switch (a) { case 1 ... 4: return decltype(a)(3) + decltype(a){4}; } return 0; }
template <class... T> struct Overloaded : T... { using T::operator()...; };
struct Bits { unsigned a : 1, : 3, b : 4; int : 0; uint32_t : 2; };
template <class T = void*, class = const Box<T>, int N = (3 > 2)> struct Defaults {};
template <class... T> void sync(int first, const Box<T, 2>*... rest);
struct Step {
  inline friend Stream& operator<<(Stream& out, Step step) { print("%" PRId64 "\n", 1); return out; }
  Step operator++(int) { operator++(); return *this; }
  bool has_value() const { return operator bool(); }
};

void release(int* p) { delete[](p); }
template <class T, class Array = T (&)[3], class Call = T (*)(int), class Row = T[3]> void defaults();
struct Tile {
  template <class T> auto visit(T) = delete;
  bool scale(Pair alpha = {1, 0}, Pair beta = {0, 0}) { dim3 grid{unsigned(alpha.x), 1u}; return true; }
  static constexpr int bytes = kShared ? cosize(Layout{}) : 0;
};
#ifdef __OBJC__
@interface Runner @end
#endif
void grid_of(Base* op, long n) {
  const dim3 grid(unsigned((n + 63) / 64), unsigned(n));
  auto const& description = static_cast<Description const&>(op->description());
}
struct Source { virtual auto next() -> Row const& = 0; };
template <class T> struct Span { friend Span operator+<>(Span, Span); };
struct Packed { int low : 24 = 0; int high : 8; };
__global__ void with_default_bits(Packed* p) { p->low = 1; }
