// flags: -c -std=c++17
struct Shape {
  Shape(int rows, int columns) : cells(rows * columns) {}
  int cells;
};
struct Origin { int x; };
struct Box : Origin {
  Box(int rows, int columns) : cells(rows * columns) {}
  int cells;
};
template <class T> struct Sized {
  Sized(int, int) {}
  T cells;
};

// The base counts as a member.
template <class T> const Box box = {32, 8};
// The type is named again.
template <class T> const Shape tile = Shape{32, 8};
// The type depends on the parameter.
template <class T> const Sized<T> sized = {32, 8};
// The list has a pack.
template <class... T> const Shape packed = {sizeof(T)..., 8};
// An array, and no class.
template <class T> const int sides[2] = {32, 8};
// No template.
const Shape plain = {32, 8};
