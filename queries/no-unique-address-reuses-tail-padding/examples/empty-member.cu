// flags: -cubin -std=c++17
struct Empty {};
struct Slot {
  [[no_unique_address]] Empty tag;  //~ here
  bool used;
};

__global__ void claim(Slot* slot) { slot->used = true; }
