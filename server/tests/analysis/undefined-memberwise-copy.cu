// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Only a copy that the compiler writes calls these.
struct Handle { int id; __device__ Handle(const Handle&); __device__ Handle& operator=(const Handle&); };
struct Node { Handle handle; int n; };
__global__ void copy(Node* nodes, int* out) { Node node = *nodes; *out = node.handle.id; } //~ undefined-device-function warning
__global__ void assign(Node* nodes) { nodes[0] = nodes[1]; } //~ undefined-device-function warning
