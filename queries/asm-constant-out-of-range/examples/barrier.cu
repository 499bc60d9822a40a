// flags: -cubin -arch=sm_80
constexpr int STAGES = 8;

__global__ void pipeline() {
  asm volatile("bar.sync %0, 128;" ::"n"(2 * STAGES)); //~ here
  asm volatile("bar.arrive 1, 48;"); //~ here
}
