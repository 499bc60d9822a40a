// flags: -c -std=c++20
template <class T>
struct Handle {
  Handle(T* target = nullptr) : object(target) {}
  constexpr ~Handle() {
    if (object) unref(object);
  }
  T* object;
};

template <class T>
struct Shared {
  int refs = 1;
  friend void unref(T* self) { --self->refs; }
};

struct Buffer;
void unref(Buffer*);

struct Buffer : Shared<Buffer> {};
struct PinnedBuffer : Buffer {};
void reset_pinned() { Handle<PinnedBuffer> none; }
