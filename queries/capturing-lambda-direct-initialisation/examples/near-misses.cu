// flags: -c -std=c++17
int safe(int n) {
  // Copy initialisation.
  auto a = [&] { return n; };
  // The variable is a reference.
  auto&& c([&] { return n; });
  // The initialiser is the lambda's result.
  auto d([&] { return n; }());
  // The initialiser is a variable.
  auto e(a);
  return a() + c() + d + e();
}

// Templates are not affected.
template <class T>
T in_template(T n) {
  auto get([&] { return n; });
  return get();
}
int use() { return in_template(1); }
