// flags: -c -arch=sm_80 -std=c++20
// cuda: 12.8
template <class I, int R> concept OfRank = I::rank == R;
struct Point { static constexpr int rank = 2; int x, y; };

template <int kDims> struct Field {
  float* cells;
  static constexpr int rank() { return kDims; }
  float at(const OfRank<rank()> auto& point) const;
};

template <int kDims> float Field<kDims>::at(const OfRank<rank()> auto& point) const { //~ here
  return cells[point.x];
}

float corner(Field<2> field) { return field.at(Point{}); }
