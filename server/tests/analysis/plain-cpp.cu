// check: --cuda 12.8 -- -cubin -arch=sm_80
#include <typeinfo>
typedef enum : int { low, high } Level;
template <class T> const char* name_of() { return typeid(T*).name(); }
struct Row {
  float cells[4];
  float operator[](int i) const { return cells[i]; }
  float first() const { return this->operator[](0); }
};
float** table(int rows) { return new float*[rows]; }
template <class M, class C> M member(const C& object, M C::* which) { return object.*which; }
bool between(Row row, int a, int b) { return row.cells[0] < a && b > (a + 1); }
