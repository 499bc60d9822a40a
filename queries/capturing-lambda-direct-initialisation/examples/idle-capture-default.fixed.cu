// flags: -c -std=c++17
int offset;

// A global and a constant need no capture.
int shifted() {
  const int two = 2;
  auto get = [&] { return offset + two; };  //~ here
  return get();
}
