// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A virtual function is called directly when it is qualified, or its object's type is known.
struct Shape { float x; __device__ virtual float area() const; };
struct Holder { Shape shape; };
__global__ void a(Shape* s, float* out) { *out = s->Shape::area(); } //~ undefined-device-function warning
__global__ void b(Holder* h, float* out) { *out = h->shape.area(); } //~ undefined-device-function warning
