//! A table of cases for each rewriter: where its fix is safe, unsafe or withheld.

use serde_json::Value;

use self::Outcome::{Safe, Unsafe, Withheld};
use crate::project::{Project, Run, installed_nvcc};

/// What becomes of a finding's first source fix.
enum Outcome {
    /// The fixed file has this text.
    Safe(&'static str),
    /// The caveat has this text.
    Unsafe(&'static str),
    /// The reason has this text.
    Withheld(&'static str),
}

struct Case {
    /// The release, and nvcc's flags.
    build: (&'static str, &'static str),
    source: String,
    other_file: Option<(&'static str, &'static str)>,
    outcome: Outcome,
}

impl Case {
    fn beside(self, name: &'static str, text: &'static str) -> Self {
        Self { other_file: Some((name, text)), ..self }
    }

    /// The project after `--fix`.
    fn run(&self) -> Result<Project, String> {
        let project = Project::with(&[("k.cu", &self.source)]);
        if let Some((name, text)) = self.other_file {
            project.write(name, text);
        }
        let arguments = format!("k.cu --cuda {} -- {}", self.build.0, self.build.1);
        let report = project.check(&arguments);
        let finding = &report["findings"][0];
        project.run(&format!("check --fix {arguments}"));
        let fixed = project.read("k.cu");
        let has = |value: &Value, text| value.as_str().is_some_and(|whole| whole.contains(text));
        let is_right = match self.outcome {
            Safe(text) => finding["fixes"][0]["safe"] == true && fixed.contains(text),
            Unsafe(text) => has(&finding["fixes"][0]["caveat"], text),
            Withheld(text) => has(&finding["withheld_fixes"][0]["reason"], text),
        };
        if is_right {
            return Ok(project);
        }
        Err(format!("{fixed}\n{} {}\n", finding["fixes"], finding["withheld_fixes"]))
    }
}

/// Makes cases of one build, in which `@` of a frame stands for each case's own code.
fn cases_in(
    release: &'static str,
    flags: &'static str,
    frame: &str,
) -> impl Fn(&str, Outcome) -> Case {
    move |code, outcome| Case {
        build: (release, flags),
        source: frame.replace('@', code) + "\n",
        other_file: None,
        outcome,
    }
}

/// Tries every case before it fails, to show all that are wrong.
#[track_caller]
fn expect_all(cases: &[Case]) {
    let faults: Vec<String> = cases.iter().filter_map(|case| case.run().err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn constant_cases() -> Vec<Case> {
    let table = cases_in("12.9", "-arch=sm_80", "__constant__ int lut[20000];\n@");
    let whole = cases_in("12.9", "-arch=sm_80", "@ int lut[20000];");
    let load = "__device__ int load(const int* p) { int v; \
                asm(\"ld.const.s32 %0, [%1];\" : \"=r\"(v) : \"l\"(p)); return v; }\n";
    vec![
        table("__device__ bool f() { return __isConstant(&lut[1]); }", Withheld("address")),
        table(
            "__device__ void f(int& v) { asm(\"ld.const.s32 %0, [lut+4];\" : \"=r\"(v)); }",
            Withheld("PTX names"),
        ),
        table(
            "#if 0\nvoid f() { asm(\"mov.u64 a, _ZN1n3lutE;\"); }\n#endif",
            Withheld("PTX names"),
        ),
        table(
            &format!("{load}__global__ void k(int* o) {{ *o = load(lut); }}"),
            Unsafe("may reach"),
        ),
        table(
            &format!("{load}__global__ void k(int* o) {{ *o = lut[*o]; }}"),
            Safe("__device__ int lut"),
        ),
        table(
            "#define TO(space) \"cvta.to.\" #space \".u64 %0, %1;\"\n\
             __device__ void f(long& p) { asm(TO(const) : \"=l\"(p) : \"l\"(lut + p)); }",
            Withheld("address"),
        ),
        table(
            "#define LD(space) \"ld.\" #space \".s32 %0, [%1];\"\n\
             __device__ void f(int& v) { int* p = lut; asm(LD(const) : \"=r\"(v) : \"l\"(p)); }",
            Unsafe("may reach"),
        ),
        table("__global__ void k(const int** o) { *o = lut; }", Safe("__device__ int lut")),
        table(
            "__device__ int f() { extern __constant__ int lut[20000]; return *lut; }",
            Withheld("declares"),
        ),
        table("", Unsafe("b.cu:1")).beside("b.cu", "extern __constant__ int lut[];\n"),
        table("", Unsafe("b.cu:1"))
            .beside("b.cu", "#define IMPORT(x) extern __constant__ int x##ut[]\nIMPORT(l);\n"),
        table("", Safe("__device__ int lut")).beside("b.cu", "__constant__ int lut[4];\n"),
        whole("#define ROM __constant__\nROM", Safe("__device__ int lut")),
        whole(
            "#ifdef __CUDACC__\n#define ROM __constant__\n#else\n#define ROM\n#endif\nROM",
            Unsafe("`ROM`"),
        ),
        whole("#ifndef ROM\n#define ROM __constant__\n#endif\nROM", Unsafe("`ROM`")),
        whole(
            "#ifndef __CUDACC__\n#define __constant__\n#endif\n__constant__",
            Unsafe("`__device__` too"),
        ),
    ]
}

fn local_array_cases() -> Vec<Case> {
    let body = cases_in(
        "12.9",
        "-arch=sm_80",
        "__global__ void k(float* o, int i) {\n  @\n  *o = !a[i];\n}",
    );
    let generic = cases_in(
        "12.9",
        "-arch=sm_80",
        "template <class T> __global__ void k(T* o, int i) { T a[40000] = {1}; @ *o = a[i]; }\n\
         void run(int* o) { k<<<1, 1>>>(o, 1); }",
    );
    let head = cases_in(
        "12.9",
        "-arch=sm_80",
        "@ int f(int i) { const int a[40000] = {3}; return a[i]; }\n\
         __global__ void k(int* o) { *o = f(*o); }",
    );
    vec![
        head("__device__ constexpr", Withheld("constexpr")),
        body("int a[40000] = {1, i};", Safe("a[1] = i;")),
        body("const int a[40000] = {i, 1};", Withheld("at run time")),
        body("const __half a[40000] = {1.0f};", Withheld("constructors")),
        body("const int a[40000] = {1}; [&a] {}();", Withheld("captures")),
        body("const int a[40000] = {1}; [a] {}();", Withheld("captures")),
        body("const float a[40000] = {CUDART_INF_F, 1};", Withheld("not a constant")),
        body(
            "const double top = CUDART_INF; const double a[40000] = {1, top};",
            Withheld("not a constant"),
        ),
        body(
            "const float top = 2; const float a[40000] = {1, top, INFINITY};",
            Safe("static const float a"),
        ),
        body("volatile int2 a[40000] = {{1, 2}};", Withheld("`volatile`")),
        body("typedef volatile int2 V; V a[40000] = {{1, 2}};", Withheld("`volatile`")),
        body("volatile int a[40000] = {1};", Safe("a[0] = 1;")),
        body(
            "struct S { typedef const int C; }; typename S::C a[40000] = {1};",
            Safe("static typename S::C a"),
        ),
        body("const int a[40000] = {1}; i = [&] { return a[i]; }();", Safe("static const")),
        body("const int c = 1; decltype(c) a[40000] = {1};", Unsafe("`const`")),
        generic("", Unsafe("`const`")),
        generic("a[i / 2] = 2;", Safe("a[0] = 1;")),
        head(
            "#ifdef NEW\n#define CX constexpr\n#else\n#define CX\n#endif\nCX __device__",
            Withheld("constexpr"),
        ),
        head("__host__ __device__", Safe("static const int a")),
        body("const char* a[40000] = {\"x\"}; a[*o > 0] = 0;", Safe("a[0] = \"x\";")),
        body("const float a[40000] = {float(1)};", Safe("static const float")),
        body("typedef const int C; C a[40000] = {1};", Safe("static C a")),
        body("alignas(16) const int a[40000] = {1};", Safe("alignas(16) static const")),
        body("float a[40000] = {-0.0f, 1};", Safe("a[0] = -0.0f; a[1] = 1;")),
        body("const int a[40000] = {1}; i += __isLocal(a);", Withheld("address")),
        body("int a[40000] = {1,\n#ifdef MORE\n2,\n#endif\n};", Withheld("`#if`")),
    ]
}

fn string_cases() -> Vec<Case> {
    let case = cases_in(
        "12.9",
        "-std=c++20",
        "#include <string>\n@\nconst std::string &tag = \"ab\";\nint f() { return tag.size(); }",
    );
    let member = cases_in(
        "12.9",
        "-std=c++20",
        "#include <string>\nstruct Op { static const std::string& tag; };\n\
         const std::string& Op::tag = \"ab\";\n@",
    );
    let local = cases_in(
        "12.9",
        "-std=c++20",
        "#include <string>\n@ f() { static const std::string& tag = \"ab\"; return tag; }",
    );
    vec![
        case("", Safe("const std::string tag =")),
        case("#include \"t.h\"", Withheld("t.h:1"))
            .beside("t.h", "extern const std::string& tag;\n"),
        case("", Withheld("b.cpp:1")).beside("b.cpp", "extern const std::string& tag;\n"),
        case("", Withheld("b.cpp:2"))
            .beside("b.cpp", "#define KEY(name) extern const std::string& name\nKEY(tag);\n"),
        case("", Withheld("b.cpp:3")).beside(
            "b.cpp",
            "#define LINK extern\n#define API LINK\nAPI const std::string& tag;\n",
        ),
        case("", Safe("string tag =")).beside(
            "b.cpp",
            "#define API extern\n#define USE(x) x\nAPI int g(int tag) { return USE(tag); }\n",
        ),
        case("", Safe("string tag =")).beside("b.cpp", "int g(int tag) { return tag; }\n"),
        case("typedef const std::string& Ref;\nextern Ref tag;", Withheld("k.cu:3")),
        member("int f() { return Op::tag.size(); }", Withheld("change both")),
        local("decltype(auto)", Unsafe("decltype")),
        local("const std::string&", Safe("string tag =")),
    ]
}

fn tag_cases() -> Vec<Case> {
    let case = cases_in("12.9", "", "@\nvoid f(Cell* p) { p->~Cell(); }");
    vec![
        case("struct B {};\ntypedef struct : B { int x; } Cell;", Safe("struct Cell : B {")),
        case(
            "typedef struct\n#ifdef P\n__align__(8)\n#endif\n{ int x; } Cell;",
            Safe("#endif\nCell {"),
        ),
        case("typedef struct { int x; } Cell;", Safe("struct Cell {"))
            .beside("b.c", "struct Cell { int y; };\n"),
    ]
}

fn vector_atomic_cases() -> Vec<Case> {
    let case = cases_in(
        "13.1",
        "-arch=sm_100",
        "#include <cooperative_groups.h>\n\
         struct Pair { float x, y; __device__ operator float2() const { return {y, x}; } };\n\
         template <class T> __device__ T* peer(T* p) {\n\
           return cooperative_groups::this_cluster().map_shared_rank(p, 0);\n}\n@",
    );
    let kernel = |value: &str| {
        format!(
            "__global__ void k(Pair p, float2 v) {{ __shared__ float2 s; atomicAdd(peer(&s), {value}); }}"
        )
    };
    let template = "template <class T> __global__ void k(T v) { __shared__ T s; atomicAdd(peer(&s), v); }\n\
                    void run() { k<<<1, 1>>>(float2()); k<<<1, 1>>>(float4()); }";
    let alias = "#ifdef WIDE\nusing V = float4;\n#else\nusing V = float2;\n#endif\n\
                 __global__ void k(V v) { __shared__ V s; atomicAdd(peer(&s), v); }";
    vec![
        case(&kernel("p"), Safe("const float2 addend = p;")),
        case(&kernel("v"), Safe("v.y);")),
        case(&kernel("v").replace("Add", "Add_block"), Safe("::atomicAdd(&target->y")),
        case(&kernel("v").replace("Add", "Add_system"), Unsafe("for the host")),
        Case { build: ("12.2,12.8", "-arch=sm_90"), ..case(&kernel("v"), Unsafe("no cure")) },
        case(template, Withheld("other instances")),
        case(alias, Unsafe("`V`")),
    ]
}

fn by_reference_cases() -> Vec<Case> {
    let frame = |members: &str, body: &str| {
        format!(
            "struct Big {{ float v[32768]; {members} }};\n\
             __device__ __noinline__ float get(Big b, int* i) {{ {body} }}\n\
             __global__ void k(Big* b, float* o, int* i) {{ *o = get(*b, i); }}\n"
        )
    };
    let plain = frame("", "return b.v[*i];");
    let case = cases_in("12.9", "-arch=sm_120", "@");
    let caller =
        |code: &str| format!("{plain}{code}\n__device__ float f(int* i) {{ return get(one, i); }}");
    let generic = cases_in(
        "12.9",
        "-arch=sm_120",
        "struct Big { float v[32768]; };\n\
         template <class T> __device__ __noinline__ float get(const T t) { return sizeof t; }\n\
         __global__ void k(Big* b, float* o) { float w[4] = {}; *o = get(*b) + @; }",
    );
    let member = |name: &str, rival: &str, call: &str| {
        format!(
            "struct Big {{ float v[32768]; }};\n\
             struct S {{ float v;\n__device__ __noinline__ {name}(Big b, int i) {{}}\n{rival} }};\n\
             __global__ void k(Big* b, int i) {{ {call}(*b, i); }}"
        )
    };
    let rival = |name: &str| format!("template <class T> __device__ {name}(T&&, int) {{}}");
    vec![
        case(&member("S", "", "S s"), Safe("Big const& b")),
        case(&frame("", "float* p = b.v + *i; return *p;"), Withheld("may change its copy")),
        case(
            &frame("", "return reinterpret_cast<float4*>(b.v + *i)->x;"),
            Withheld("may change its copy"),
        ),
        case(&member("S", &rival("S"), "S"), Unsafe("another overload")),
        case(
            &member("void operator()", &rival("void operator()"), "S{}"),
            Unsafe("another overload"),
        ),
        case(&member("void operator()", "", "S{}"), Safe("Big const& b")),
        case(
            &(member("void operator()", "", "S{}")
                + "\n__device__ void f(void (S::*&to)(Big, int)) { to = &S::operator(); }"),
            Withheld("other than by calling"),
        ),
        case(&plain, Safe("Big const& b")),
        case(&caller("constexpr Big one{};"), Unsafe("passes `one`")),
        case(&caller("__constant__ int n; __device__ Big one;"), Safe("Big const& b")),
        generic("get(w)", Unsafe("decays")),
        generic("get(b[1])", Safe("const T& t")),
        case(
            &frame(
                "int n;",
                "const float x = b.v[b.n]; if (b.n) return -b.v[0] * x + fabsf(b.v[1]); \
                 return *i ? static_cast<float>(b.n) : (float)b.n + float(b.n);",
            ),
            Safe("Big const& b"),
        ),
        case(&frame("", "return static_cast<float&>(b.v[*i]);"), Unsafe("now `const`")),
        case(
            &frame("struct View { float& r; };", "Big::View w{b.v[*i]}; return w.r;"),
            Withheld("may change its copy"),
        ),
        case(
            &frame(
                "friend __device__ float operator*(Big& b, int i) { return 1; }",
                "return b * *i;",
            ),
            Withheld("may change its copy"),
        ),
        case(&frame("", "float& r(b.v[*i]); return r;"), Withheld("may change its copy")),
        case(
            &frame("", "float& x = *i ? b.v[0] : b.v[1]; return x;"),
            Withheld("may change its copy"),
        ),
        case(
            &format!("{plain}__device__ float (*fp)(Big, int*) = get;"),
            Withheld("other than by calling"),
        ),
        case(
            &format!("{plain}__device__ float (*fp)(Big, int*) = get;")
                .replace("get", "operator_norm"),
            Withheld("other than by calling"),
        ),
        case(&format!("{plain}#if 0\nfloat get(Big, int*);\n#endif"), Unsafe("k.cu:5")),
        case(&plain, Unsafe("b.cu:1")).beside("b.cu", "__device__ float get(Big, int*);\n"),
        case(&frame("", "++*i; return b.v[0];"), Unsafe("writes to the original")),
        case(&frame("", "decltype(b) c = b; return c.v[*i];"), Unsafe("decltype")),
        case(
            &frame("__device__ float& operator[](int i) { return v[i]; }", "return b[*i];"),
            Unsafe("operators"),
        ),
        case(
            &frame("__device__ Big(const Big&) { v[0] = 1; }", "return b.v[*i];"),
            Unsafe("constructor"),
        ),
        case(
            &frame("", "\n#if __CUDA_ARCH__ < 800\nb.v[0] = 0;\n#endif\nreturn b.v[*i];"),
            Unsafe("does not show"),
        ),
    ]
}

fn asm_cases() -> Vec<Case> {
    let case = cases_in("12.9", "-arch=sm_80", "@");
    let twice = "__device__ void f() { asm volatile(\".reg .u32 t; mov.u32 t, 1;\"); }\n\
                 __global__ void k() { f(); f(); }\n";
    let unrolled = |statement: &str| {
        format!(
            "__global__ void k(int* v, int s) {{\n#pragma unroll\nfor (int i = 0; i < 4096; ++i) {{ s = s * v[i] + 1; {statement} }}\n*v = s;\n}}"
        )
    };
    let ptx = cases_in(
        "12.9",
        "-arch=sm_80",
        "#ifdef OLD\n#define END \";\"\n#else\n#define END\n#endif\n\
        __global__ void k(int* v) { asm(@ : \"+r\"(*v)); }",
    );
    let prefetch = cases_in(
        "13.5",
        "-arch=sm_90",
        "__global__ void k(int* from, int to) {\n\
         asm volatile(\"cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;\" \
         :: \"r\"(to), \"l\"(from), @);\n}",
    );
    vec![
        case(&twice.replace("1;\"", "1;\"\n#ifdef MORE\n\"exit;\"\n#endif\n"), Withheld("`#if`")),
        prefetch("\"l\"(0ull)", Safe("16;")),
        prefetch("\n#ifdef HINT\n\"l\"(1ull)\n#else\n\"l\"(0ull)\n#endif\n", Withheld("`#if`")),
        ptx("\"mov.b32 %0, 1\"\n#if __CUDA_ARCH__ < 800\n\";\"\n#endif\n", Withheld("`#if`")),
        ptx("\"mov.b32 %0, 1\" END", Unsafe("`END`")),
        ptx(
            r#""{ .reg .b32 a,\n b\n .reg .b32 t<2>\n mov.b32 %0, 1; }""#,
            Safe(r"a,\n b;\n .reg .b32 t<2>;\n mov"),
        ),
        ptx(r#""{ bra DONE\n membar.gl\n DONE:\n }""#, Safe(r"DONE;\n membar.gl;\n DONE:")),
        ptx("R\"(mov.b32 %0, 1\r\n add.s32 %0, %0, 1)\"", Safe("%0, 1;\r\n add")),
        ptx(r#""{ .reg .b32 t\n }\n mov.b32 %0, 1;""#, Safe(r"t;\n }\n mov")),
        ptx(r#""{ .reg .pred p\n .loc 1 2 3\n mov.b32 %0, 1; }""#, Safe(r"p;\n .loc 1 2 3\n mov")),
        case(&format!("{twice}#if 0\nasm(\"add.u32 t, t, 1;\");\n#endif"), Unsafe("k.cu:4")),
        case(
            "__device__ void f() { asm volatile(\".reg .u32 t0;\"); asm volatile(\"mov.u32 t%0, 1;\" :: \"n\"(0)); }\n\
             __global__ void k() { f(); f(); }",
            Withheld("another asm statement"),
        ),
        case(
            &format!("{twice}#if 0\nasm(\".reg .u32 t; mov.u32 t, 2;\");\n#endif"),
            Safe("{ .reg"),
        ),
        case(
            "__global__ void k(int* v) { asm(\"mov.b32 %[a], 1;\" :\n#if __CUDA_ARCH__ >= 900\n\"=r\"(v[1]),\n#endif\n[a] \"=r\"(*v)); }",
            Withheld("`#if`"),
        ),
        case(
            "#define SET(...) asm(\"mov.b32 %[a], 1;\" : __VA_ARGS__)\n__global__ void k(int* v) { SET([a] \"=r\"(*v)); }",
            Withheld("differ by use"),
        ),
        case(
            &unrolled("asm(\"add.s32 %0, %0, %1;\" : \"+r\"(s) : \"n\"(i));"),
            Unsafe("fully unrolled"),
        ),
        case(
            &unrolled("asm(\"add.s32 %0, %0, %1;\" : \"+r\"(s) : \"n\"(2));"),
            Safe("#pragma unroll "),
        ),
    ]
}

fn template_cases() -> Vec<Case> {
    let autos =
        cases_in("12.8", "-std=c++20", "template <class T, class U> concept Like = true;\n@");
    let alias = cases_in("12.4", "-std=c++20", "#include <tuple>\n@\nvoid f() { Row row{1, 2}; }");
    let lambda =
        cases_in("12.9", "-std=c++17", "template <class T> void f() { @ }\nvoid g() { f<int>(); }");
    let nine = ", auto".repeat(9);
    let class = format!(
        "#ifdef SHARED\n#define API(x) [[deprecated(x)]]\n#define HIDE private:\n\
         #else\n#define API(x)\n#define HIDE\n#endif\n\
         template <class T> struct S {{\nint n;\n@ f(auto a{nine}) {{ return {{}}; }}\n}};"
    );
    let member = cases_in("12.8", "-std=c++20", &class);
    let tuple = cases_in(
        "13.5",
        "-std=c++20",
        "#include <cuda/std/tuple>\n#include <tuple>\n@\nvoid f() { Row row{1, 2}; } }",
    );
    vec![
        member("typename T::type", Safe("<class AType>\ntypename T::type f(")),
        member(
            "typename /* of T */ T::type",
            Safe("<class AType>\ntypename /* of T */ T::type f("),
        ),
        member(
            "#define DEPENDENT typename\n// f\nint",
            Safe("// f\ntemplate <class AType>\nint f("),
        ),
        member("OPEN_SECTION /* API */\nint", Withheld("`OPEN_SECTION` may or may not")),
        member("// no typename\nint", Safe("typename\ntemplate <class AType>\nint f(")),
        member(
            "#ifdef __CUDACC__\n__host__ __device__\n#endif\nint",
            Safe("<class AType>\n#ifdef __CUDACC__"),
        ),
        member("#ifdef PLUGIN\nREGISTER(foo)\n#endif\nint", Withheld("may or may not")),
        member("#ifdef FAST\ninline\n#endif\nint", Safe("<class AType>\n#ifdef FAST")),
        member("#ifdef FAST\nint m;\n#endif\nint", Safe("#endif\ntemplate <class AType>\nint f(")),
        member("#ifndef SLOW\nint m;\ninline\n#endif\nint", Withheld("another start")),
        member("HIDE\nAPI(\"old\") // why\nint", Safe("HIDE\ntemplate <class AType>\nAPI(")),
        autos(
            &format!("#define API\nnamespace n {{ API void f(auto a{nine}) {{}} }}"),
            Safe("<class AType> API void"),
        ),
        tuple(
            "template <class... T> using Row = cuda::std::tuple<T...>;\n\
             namespace app::cuda { void sync(); }\nnamespace app {",
            Safe("{ ::cuda::std::tuple row"),
        ),
        tuple(
            "template <class... T> using Row = std::tuple<T...>;\n\
             namespace app { using namespace cuda;",
            Safe("{ ::std::tuple row"),
        ),
        tuple(
            "template <class... T> using Row = std::tuple<T...>;\nnamespace app {",
            Safe("{ std::tuple row"),
        ),
        tuple(
            "namespace lib { namespace std = cuda::std;\n\
             template <class... T> using Row = std::tuple<T...>; }\n\
             namespace app { using lib::Row;",
            Unsafe("something else"),
        ),
        autos(
            &format!("void f(int n, Like<decltype(n)> auto a{nine}) {{}}"),
            Withheld("template head"),
        ),
        autos(&format!("void f(int n, Like<int> auto a{nine}) {{}}"), Safe("<Like<int> AType>")),
        autos(
            &format!("#if 0\nvoid f(auto{nine});\n#endif\nvoid f(auto a{nine}) {{}}"),
            Unsafe("k.cu:3"),
        ),
        autos(
            &format!("class C {{ friend void f(auto{nine}); }};\nvoid f(auto a{nine}) {{}}"),
            Unsafe("k.cu:2"),
        ),
        alias("template <class... T> using Row = std::tuple<T...>;", Safe("std::tuple row")),
        alias("template <class... T> using Row = const std::tuple<T...>;", Unsafe("adds to")),
        alias(
            "#ifndef OWN\ntemplate <class... T> using Row = std::tuple<T...>;\n#else\ntemplate <class... T> using Row = Own<T...>;\n#endif",
            Unsafe("`Row`"),
        ),
        lambda(
            "constexpr int n = sizeof(T); auto l = [](auto, [[maybe_unused]] T (&a)[n]) {};",
            Withheld("attribute"),
        ),
    ]
}

fn try_cases() -> Vec<Case> {
    let frame = "template <class T> __global__ void fill(T* p) {}\n\
        int f(float* p) {\n  try {\n    int v = ({ if (!p) return 1; 2; });\n    @\n  \
        } catch (...) {\n  }\n  return 0;\n}";
    let outer = cases_in(
        "12.8",
        "",
        "int f(int n) { @ try { int v = ({ if (n < 0) return n; n; }); return v + !a; } \
         catch (...) {} return 0; }",
    );
    let hidden = cases_in("12.8", "", frame);
    let launching = |head: &str, code: &str| {
        let class = format!(
            "struct Job {{ template <class T> {head} {{ fill<<<1, 1>>>(p); }} }};\n\
             void take(Job);\nint f("
        );
        cases_in("12.8", "", &frame.replace("int f(", &class))(code, Unsafe("kernel template"))
    };
    let case = cases_in(
        "12.8",
        "",
        "@\nint f(int n) {\n  try {\n    int v = ({ if (n < 0) return n; n; });\n    END;\n  } catch (...) {\n  }\n  return 0;\n}",
    );
    let returning = cases_in(
        "12.8",
        "",
        "template <class T> @ { try { int v = ({ if (!p) return {}; *p; }); return v; } \
         catch (...) {} return {}; }\n\
         struct S { typedef int type; };\nint g(int* p) { return f<S>(p); }",
    );
    vec![
        returning("typename T::type f(int* p)", Safe("[&]() -> typename T::type {")),
        returning("auto f(int* p) -> typename T::type", Safe("[&]() -> typename T::type {")),
        returning("static const typename T::type f(int* p)", Safe("-> const typename T::type {")),
        cases_in("12.8", "-Werror reorder,all-warnings", frame)("", Unsafe("warnings errors")),
        cases_in("12.8", "-Werror cross-execution-space-call", frame)("", Safe("#ifndef")),
        case("#define END return v", Safe("return [&]() -> int {")),
        outer("int a[n][n];", Withheld("cannot capture")),
        outer("union { int* a; float b; };", Withheld("cannot capture")),
        outer("int a[2][2];", Safe("[&]")),
        hidden("", Safe("#ifndef __CUDA_ARCH__")),
        hidden("void (*kernel)(float*) = fill;", Unsafe("kernel template")),
        launching("Job(T* p)", "Job job(p);"),
        launching("Job(T* p)", "take(p);"),
        launching("void operator<<(T* p)", "Job() << p;"),
        case(
            "#ifdef SOFT\n#define END (void)v\n#else\n#define END throw v\n#endif",
            Unsafe("`END`"),
        ),
    ]
}

fn fan_out_cases() -> Vec<Case> {
    let steps = "__device__ __forceinline__ float step0(float x, const float* p) { return x * p[(int)x]; }\n".to_owned()
        + &String::from_iter((1..15).map(|n| {
            let inner = n - 1;
            format!("__device__ __forceinline__ float step{n}(float x, const float* p) {{ return step{inner}(step{inner}(x, p), p); }}\n")
        }));
    let kernel = "@\n__global__ void k(float* o) { *o = step14(*o, o); }";
    let with_prototype =
        format!("__device__ __forceinline__ float step7(float, const float*);\n{steps}");
    let case = cases_in("12.8", "-arch=sm_80", kernel);
    vec![
        case(&with_prototype, Safe("inline __noinline__ float step7")),
        cases_in("12.8", "-arch=sm_80 -Xcompiler=-Werror", kernel)(
            &with_prototype,
            Unsafe("`-Werror`"),
        ),
        case("#include \"steps.h\"", Unsafe("a C++ file")).beside("steps.h", steps.leak()),
    ]
}

fn tile_cases() -> Vec<Case> {
    let case = cases_in(
        "13.3",
        "-std=c++20 --enable-tile -arch=sm_100 --tilebc",
        "__tile_global__ void k(int* v, float x) { @ }",
    );
    vec![
        case("if (__builtin_expect(*v, 0)) *v = 0;", Safe("if ((*v))")),
        case("if (__builtin_expect(x, 0)) *v = 0;", Safe("if (((long)(x)))")),
        case("*v = __builtin_expect(*v, 0) << 40 >> 40;", Safe("((long)(*v)) << 40")),
        case("*static_cast<float*>(__builtin_assume_aligned(v, 16)) = x;", Safe("((void*)(v))")),
        case("if (__builtin_expect(*v, v[1]++)) *v = 0;", Unsafe("no longer evaluated")),
    ]
}

fn old_release_cases() -> Vec<Case> {
    let packed = cases_in("1.1", "", "@, int a, int b, int c, int d, int e, int f, int g) {}");
    let zeroed = cases_in(
        "2.3",
        "",
        "#define COPY(n) float3 n; *o = n\n__global__ void k(float3* o, int i) { @ }",
    );
    vec![
        packed("typedef int Four[4];\n__global__ void k(Four p", Withheld("`Four` is an array")),
        packed("typedef int Call(int);\n__global__ void k(Call p", Withheld("`Call` is an array")),
        packed("typedef int Four[4];\n__global__ void k(Four* p", Safe("  Four* p;")),
        packed(
            "struct S;\n__global__ void k(S, int, int, int, int, int, int, int);\nstruct S { int x; };\n__global__ void k(S s",
            Withheld("after the kernel's prototype"),
        ),
        zeroed("float3 p; *o = p;", Safe("float3 p = {};")),
        zeroed("float3 p; *o = p; int x = 1 2;", Unsafe("did not parse")),
        zeroed("COPY(p);", Unsafe("`COPY` uses")),
        zeroed("if (i) goto end; float3 p; *o = p; end:;", Withheld("jump past")),
    ]
}

fn min_max_cases() -> Vec<Case> {
    let case = cases_in(
        "12.9",
        "-arch=sm_90",
        "__host__ __device__ void f(int* v, int y) { @ }\n__global__ void k(int* v) { f(v, v[9]); }",
    );
    vec![
        case("int x = v[1]; *v = max(max(x, -x), y);", Safe("max(abs(x), y)")),
        case("int abs = v[1]; *v = max(max(abs, -abs), y);", Safe("max(::abs(abs), y)")),
        case("int x = v[1]; v[1] = v[y]; *v = max(max(x, -v[1]), y);", Withheld("not written out")),
        case(
            "int hi = v[1], c = max(min(y, hi), 0); v[1] = 0; *v = c == hi;",
            Safe(">= unsigned(hi)"),
        ),
        case(
            "int x = v[1]; *v = max(max(x, -x), y); } namespace own { float abs(float); } void g() {",
            Safe("::abs(x)"),
        ),
        case("int x = v[1]; *v = max(max(x, -x), y);\n#define abs(x) 0\n", Unsafe("a macro `abs`")),
        case(
            "auto size = [](int x, int y) { int m = x > -x ? x : -x; return m > y ? m : y; }; \
             static_assert(size(-3, 1) == 3); *v = size(v[1], y);",
            Unsafe("not `constexpr`"),
        ),
        case("int c = max(min(y, v[1]), 0); v[y] = 0; *v = c == v[1];", Unsafe("may have changed")),
    ]
}

fn opaque_copy_cases() -> Vec<Case> {
    let head = cases_in(
        "12.8",
        "-arch=sm_90",
        "@ int f(int a, int b, int c) { return max(max(a, -b), c); }\n\
         __global__ void k(int* v) { *v = f(v[1], v[2], v[3]); }",
    );
    let either = |one: &str, other: &str| {
        format!("#ifdef __CUDACC__\n#define DEV {one}\n#else\n#define DEV {other}\n#endif\nDEV")
    };
    vec![
        head("__device__", Safe("__usad")),
        head(&either("__device__ inline", "__device__"), Safe("__usad")),
        head(&either("__device__", ""), Unsafe("`DEV`")),
        head(&either("__device__", "__host__ __device__"), Unsafe("`DEV`")),
        head("#ifdef __CUDACC__\n__device__\n#endif\n", Unsafe("drops `__device__`")),
        head("#ifndef __CUDACC__\n#define __device__\n#endif\n__device__", Unsafe("`__usad` too")),
    ]
}

fn capture_cases() -> Vec<Case> {
    let case = |declaration: &str, test: &str, outcome| {
        let frame = format!(
            "#include <vector>\ntemplate <class F> __global__ void each(F f) {{ f(); }}\n\
             #ifdef NDEBUG\n#define CHECKED(code)\n#else\n#define CHECKED(code) code\n#endif\n\
             void run(float* o) {{\n@\neach<<<1, 1>>>([=] __host__ __device__ {{\n*o = 1;\n\
             #{test} __CUDA_ARCH__\n*o = v[0];\n#endif\n}});\n}}"
        );
        cases_in("12.8", "--extended-lambda", &frame)(declaration, outcome)
    };
    vec![
        case("float* v = o;", "ifdef", Safe("(void)o; (void)v;")),
        case("float* v = o;", "ifndef", Safe("(void)o; (void)v;")),
        case("float* v = o;\n#ifdef MORE\n++v;\n#endif", "ifdef", Safe("(void)v;")),
        case("#ifndef QUIET\nfloat* v = o;\n#endif", "ifdef", Unsafe("under an `#if`")),
        case("CHECKED(float* v = o;)", "ifdef", Unsafe("`CHECKED`")),
        case("std::vector<float> v(1);", "ifndef", Unsafe("now captures `v`")),
    ]
}

fn statement_expression_cases() -> Vec<Case> {
    let case = cases_in(
        "12.8",
        "-arch=sm_80",
        "#include <string>\nvoid check();\n@\n\
         template <class T> std::string label(T) { return LOGGED(std::string(\"tile\")); }",
    );
    vec![
        case("#define LOGGED(x) ({ check(); x; })", Withheld("split an argument")),
        case("#define LOGGED(...) ({ check(); __VA_ARGS__; })", Safe("LOGGED((void)0, std")),
    ]
}

const CASES: [fn() -> Vec<Case>; 16] = [
    statement_expression_cases,
    constant_cases,
    local_array_cases,
    string_cases,
    tag_cases,
    vector_atomic_cases,
    by_reference_cases,
    asm_cases,
    template_cases,
    try_cases,
    fan_out_cases,
    tile_cases,
    old_release_cases,
    min_max_cases,
    opaque_copy_cases,
    capture_cases,
];

#[test]
fn a_fix_is_safe_only_where_no_use_or_build_can_tell() {
    expect_all(&CASES.iter().flat_map(|cases| cases()).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs nvcc"]
fn what_a_safe_fix_makes_compiles() {
    let mut faults = Vec::new();
    for case in CASES.iter().flat_map(|cases| cases()).filter(|it| matches!(it.outcome, Safe(_))) {
        let (Ok(project), (release, flags)) = (case.run(), case.build) else { continue };
        let Some(nvcc) = installed_nvcc(release) else { continue };
        let mode = (!flags.contains("--tilebc")).then_some("-c");
        let mut command = std::process::Command::new(nvcc);
        command.args(flags.split_whitespace()).args(mode).arg("k.cu").current_dir(project.path(""));
        let run = Run::of(&mut command);
        if run.code != Some(0) {
            faults.push(format!("{}{}", project.read("k.cu"), run.output));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
