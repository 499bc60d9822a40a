// check: --cuda 12.8 -- -c -arch=sm_80 -std=c++20
// The finding stands on the struct whose vector is destroyed.
#include <vector>
typedef struct { int id; } Built; //~ unnamed-struct-destructor warning
struct Grid { Grid() {} std::vector<Built> cells; };
typedef struct { int id; } Assigned; //~ unnamed-struct-destructor warning
void replace(std::vector<Assigned>& to, const std::vector<Assigned>& from) { to = from; }
typedef struct { int id; } Deleted; //~ unnamed-struct-destructor warning
struct Mesh { std::vector<Deleted> faces; };
void drop(Mesh* mesh) { delete mesh; }

typedef struct { int id; } Elsewhere;
struct Model { Model(); ~Model(); Model& operator=(const Model&); std::vector<Elsewhere> parts; };
struct Scene { Scene() {} Model model; };
void use(Model* given) { Model own; own = *given; delete given; }

typedef struct { int id; } Defaulted; //~ unnamed-struct-destructor warning
struct Store { Store(); ~Store(); std::vector<Defaulted> rows; };
Store::~Store() = default;

typedef struct { int id; } Untouched;
struct Sum { std::vector<Untouched> terms; Sum& operator+=(const Sum&); };
void add(Sum& to, const Sum& from) { to += from; }
struct Shape { virtual ~Shape(); };
struct Polygon : Shape { std::vector<Untouched> corners; };
void drop(Polygon* polygon) { delete polygon; }
struct Pool {
  Pool(int);
  Pool() : Pool(1) {}
  Pool(const Pool&) = delete;
  ~Pool();
  std::vector<Untouched> blocks;
};
struct SmallPool : Pool { SmallPool() : Pool(2) {} };

typedef struct { int id; } Drawn; //~ unnamed-struct-destructor warning
struct Sprite { virtual void draw(); std::vector<Drawn> frames; };
void drop(Sprite* sprite) { delete sprite; }
typedef struct { int id; } Wrapped; //~ unnamed-struct-destructor warning
namespace core { struct Layer { Layer(int); }; }
struct Layer : core::Layer { Layer(int n); ~Layer(); std::vector<Wrapped> items; };
void load();
Layer::Layer(int n) : core::Layer(n) { load(); }

typedef struct { int id; } Queued; //~ unnamed-struct-destructor warning
struct Queue { Queue() = default; Queue(int); ~Queue(); std::vector<Queued> jobs; };
void drain() { Queue queue; }
struct Stack { Stack() = default; Stack(int); ~Stack(); std::vector<Untouched> jobs; };
void unwind() { Stack stack(8); }
