// flags: -cubin -std=c++17
struct Span { float* data = nullptr; int size = 0; };
struct PodSpan { float* data; int size; };

// The member is plain old data, so its padding is not reused.
struct A { [[no_unique_address]] PodSpan span; bool used; };
// The next member is aligned past the padding.
struct B { [[no_unique_address]] Span span; double used; };
// The member comes last.
struct C { bool used; [[no_unique_address]] Span span; };
// The member is an array.
struct E { [[no_unique_address]] Span spans[2]; bool used; };

__global__ void claim(A* a, B* b, C* c, E* e) {
  a->used = b->used = c->used = e->used = true;
}

// Only the host uses this class.
struct HostSlot { [[no_unique_address]] Span span; bool used; };
void release(HostSlot* slot) { slot->used = false; }
