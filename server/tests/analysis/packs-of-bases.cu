// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A class takes its methods from a pack of bases.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Insert {};
struct Find {};
struct Erase {};
template <class Tag> struct Mixin {};
template <> struct Mixin<Insert> { __device__ void insert() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <> struct Mixin<Find> { __device__ void find() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <> struct Mixin<Erase> { __device__ void erase() { TOO_NEW; } };
template <class... Tags> struct Table : Mixin<Tags>... {};
__global__ void mixins(Table<Insert, Find, Erase> table) { table.insert(); table.find(); }

struct Left { __device__ void left() { TOO_NEW; } };
struct Right { __device__ void right() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class... Parts> struct Joined : public Parts... {};
__global__ void parts(Joined<Left, Right> joined) { joined.right(); }
