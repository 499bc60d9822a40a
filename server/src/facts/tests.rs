//! Inline fixtures for the facts that many rules rest on. In each, `ask(X)` puts a question about X.

use std::sync::Arc;

use bumpalo::Bump;

use super::{At, Mode, Program, View, functions};
use crate::fuzzing::SingleFile;
use crate::syntax::budget::{self, Cut};
use crate::syntax::{SourceFile, Unit};
use crate::toolchain::{Host, Target};

type Question<T> = for<'a> fn(&Program<'a>, At<'a>) -> T;

fn answers_on<T>(host: Host, code: &str, question: Question<T>) -> Vec<T> {
    let project = SingleFile::new("k.cu", code.as_bytes()).unwrap();
    let target = Target { host, ..Target::default() };
    let unit = Unit::new(&SourceFile::new(Arc::clone(&project.0)), target.passes()[0], &project);
    assert!(unit.main_items().all(|item| item.gap().is_none()), "the fixture does not parse");
    let arena = Bump::new();
    let program = Program::new(vec![View { unit: &unit, mode: Mode::of(&target) }], &arena);
    let nodes = unit.main_items().flat_map(|item| item.root().descendants());
    let asks =
        nodes.filter(|&node| functions::called_name(node).is_some_and(|name| name.text() == "ask"));
    let subjects = asks.map(|call| call.field("arguments").unwrap().first_child().unwrap());
    subjects.map(|subject| question(&program, At::new(subject))).collect()
}

fn answers<T>(code: &str, question: Question<T>) -> Vec<T> {
    answers_on(Host::LinuxX86, code, question)
}

fn value<'a>(program: &Program<'a>, at: At<'a>) -> Option<i128> {
    program.value(at).known()
}

/// The line of the function that a call leads to.
fn callee_line<'a>(program: &Program<'a>, call: At<'a>) -> Option<usize> {
    Some(program.callee(call)?.entity.decl.name.span().line())
}

fn type_name<'a>(program: &Program<'a>, at: At<'a>) -> String {
    program.type_of(at).name()
}

#[test]
fn members_are_padded_to_their_alignment() {
    let code = "
        struct Mixed { char c; double d; short s; };
        struct alignas(32) Aligned { int i; };
        struct Nested { char c; Mixed inner[2]; float4 v; };
        union Either { char bytes[5]; int i; };
        struct Bits { unsigned a : 3, b : 30; };
        void f() {
          ask(sizeof(Mixed)); ask(sizeof(Aligned)); ask(sizeof(Nested)); ask(sizeof(Either));
          ask(sizeof(Bits)); ask(alignof(Nested));
        }";
    assert_eq!(answers(code, value), [24, 32, 80, 8, 8, 16].map(Some));
}

#[test]
fn an_empty_base_takes_no_room_and_a_virtual_function_takes_a_pointer() {
    let code = "
        struct Empty {};
        struct Derived : Empty { int i; };
        struct Holder { Empty e; int i; };
        struct Virtual { virtual void f(); int i; };
        void f() { ask(sizeof(Empty)); ask(sizeof(Derived)); ask(sizeof(Holder)); ask(sizeof(Virtual)); }";
    assert_eq!(answers(code, value), [1, 4, 8, 16].map(Some));
}

#[test]
fn a_class_with_a_member_of_unknown_type_has_no_size() {
    let code = "struct S { int i; library::Thing thing; }; void f() { ask(sizeof(S)); }";
    assert_eq!(answers(code, value), [None]);
}

#[test]
fn long_has_the_size_that_the_host_gives_it() {
    let code = "void f() { ask(sizeof(long)); ask(sizeof(size_t)); ask(sizeof(long2)); ask(sizeof(long long)); }";
    assert_eq!(answers_on(Host::LinuxX86, code, value), [8, 8, 16, 8].map(Some));
    assert_eq!(answers_on(Host::Windows, code, value), [4, 8, 8, 8].map(Some));
}

#[test]
fn the_overload_that_fits_exactly_wins() {
    let code = "void g(int);
        void g(float);
        void g(int, int = 0, int = 0, char* = 0);
        void g(const char*);
        void f(float x) { ask(g(x)); ask(g(1, 2)); ask(g(\"text\")); }";
    assert_eq!(answers(code, callee_line), [2, 3, 4].map(Some));
}

#[test]
fn no_overload_is_chosen_for_an_argument_of_unknown_type() {
    let code = "void g(int); void g(float); void f(library::Thing x) { ask(g(x)); }";
    assert_eq!(answers(code, callee_line), [None]);
}

#[test]
fn the_nearest_scope_hides_the_others() {
    let code = "void g(int);
        namespace inner { void g(int);
          void f() { ask(g(1)); ask(::g(1)); } }";
    assert_eq!(answers(code, callee_line), [2, 1].map(Some));
}

#[test]
fn template_arguments_are_deduced_from_a_calls_arguments() {
    let code = "
        template <class T> T same(T);
        template <class T> T pointee(const T*);
        template <class T, int N> struct Array {};
        template <class T, int N> T first(Array<T, N>);
        void f(double d, short* p, Array<char, 7> a) {
          ask(same(d)); ask(pointee(p)); ask(first(a)); ask(same<float>(d));
        }";
    assert_eq!(answers(code, type_name), ["double", "short", "char", "float"]);
}

#[test]
fn a_specialisation_and_a_default_argument_decide_a_value() {
    let code = "
        template <class T, int N = 4> struct Size { static constexpr int value = N * sizeof(T); };
        template <int N> struct Size<bool, N> { static constexpr int value = N / 8; };
        void f() { ask(Size<double>::value); ask((Size<bool, 64>::value)); }";
    assert_eq!(answers(code, value), [32, 8].map(Some));
}

#[test]
fn an_answer_that_was_cut_short_is_worked_out_again_with_more_room() {
    let chain: String =
        (1..100).map(|n| format!("constexpr int c{n} = c{} + 1;\n", n - 1)).collect();
    let code = format!(
        "constexpr int c0 = 0;\n{chain} void f() {{ ask(c99); ask(c99); ask(c30); ask(c60); }}"
    );
    let with_cut: Question<_> = |program, at| budget::watch_for_cuts(|| value(program, at));
    let too_deep = (None, Some(Cut::Evaluation));
    assert_eq!(answers(&code, with_cut), [too_deep, too_deep, (Some(30), None), (Some(60), None)]);
}

#[test]
fn some_operations_on_a_run_time_integer_have_one_result() {
    let code = "constexpr int width = 1;
        void f(int n, unsigned u, float x) {
          ask(n % width); ask(0 * n); ask(n & 0); ask(u >= 0); ask(0 > u);
          ask(1 % n); ask(n >= 0); ask(x * 0); ask(n % 2); ask(0 >= u);
        }";
    let folded = [0, 0, 0, 1, 0].map(Some);
    assert_eq!(answers(code, value), [folded, [None; 5]].concat());
}
