// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// An iterator's container decides between a `const` method and its twin.
#include <vector>
#define TOO_NEW asm volatile("griddepcontrol.wait;")
template <int N> __global__ void changes() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> __global__ void only_reads() { TOO_NEW; }
template <class T> struct Layer {
  void run() { changes<1><<<1, 1>>>(); }
  void run() const { only_reads<1><<<1, 1>>>(); }
};
void train(std::vector<Layer<int>>& layers) {
  for (auto it = layers.begin(); it != layers.end(); ++it) it->run();
}

template <int N> __global__ void writes() { TOO_NEW; }
template <int N> __global__ void prints() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> struct Table {
  void show() { writes<1><<<1, 1>>>(); }
  void show() const { prints<1><<<1, 1>>>(); }
};
void report(const std::vector<Table<int>>& fixed, std::vector<Table<int>>& open) {
  const auto first = fixed.begin();
  first->show();
  open.cbegin()->show();
  for (std::vector<Table<int>>::const_iterator it = open.begin(); it != open.end(); ++it) it->show();
}

// A constant pointer may lead to an object that is not.
template <int N> __global__ void unused() { TOO_NEW; } //~ ptx-needs-newer-arch info
template <class T> struct Node {
  void visit() {}
  void visit() const { unused<1><<<1, 1>>>(); }
};
void walk(const std::vector<Node<int>*>& nodes) {
  for (auto it = nodes.begin(); it != nodes.end(); ++it) (*it)->visit();
}
