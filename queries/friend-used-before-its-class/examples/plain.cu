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
  friend void unref(T* self) { --self->refs; }  //~ here
};

struct Buffer;
void unref(Buffer*);
void reset() { Handle<Buffer> none; }

struct Buffer : Shared<Buffer> {};
struct PinnedBuffer : Buffer {};
void reset_pinned() { Handle<PinnedBuffer> none; }
