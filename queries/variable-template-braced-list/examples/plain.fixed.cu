// flags: -c -std=c++17
struct Shape {
  Shape(int rows, int columns) : cells(rows * columns) {}
  int cells;
};

template <class T> const Shape tile = Shape{32, 8}; //~ here
template <class T> const Shape halo = Shape{34, 10}; //~ here
