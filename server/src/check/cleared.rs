//! After an edit, a search that found nothing looks only at what the edit may have changed.
//!
//! This only ever shows that there is still nothing. Findings and gaps come from a full search.

use crate::facts::Program;
use crate::rules::{Candidates, Matches, RuleSearch, key_of};
use crate::syntax::{Expansion, Item, Ripple, Unit};

/// What the searches of one view found nothing in.
pub struct Cleared<'a> {
    unit: &'a Unit,
    /// Stands for the headers and the flags, which must be the same as before the edit.
    context: u64,
    /// Worked out when it is first needed.
    ripple: Option<Option<Ripple<'a>>>,
}

impl<'a> Cleared<'a> {
    pub fn new(program: &Program<'a>) -> Self {
        let unit = program.unit();
        let main = unit.main_expansion().map(|main| main.id);
        let headers = unit.expansions.iter().map(|it| it.id).filter(|&id| Some(id) != main);
        let context = key_of((Vec::from_iter(headers), program.mode()));
        Self { unit, context, ripple: None }
    }

    fn key(&self, search: &RuleSearch) -> u64 {
        key_of((self.context, search.identity()))
    }

    fn edited_file(&self) -> Option<&'a Expansion> {
        self.unit.main_expansion().filter(|main| main.is_edited())
    }

    /// For a search that found nothing, and went through the unit only by names.
    pub fn note(&self, search: &RuleSearch, Candidates { items, goals }: &Candidates) {
        if let Some(file) = self.edited_file() {
            file.note_cleared(self.key(search), items.iter().chain(goals).map(|item| item.id));
        }
    }

    /// Whether a search found nothing before the last edit, and still finds nothing.
    pub fn still_holds(
        &mut self,
        program: &Program<'a>,
        search: &RuleSearch<'a>,
        triggered: &[&'a Item],
    ) -> bool {
        let Some((all, changed)) = self.candidates(program, search, triggered) else {
            return false;
        };
        let (is_clear, has_read_unit) = program.watch_for_whole_unit(|| {
            let (selection, mut matches) = (search.select(program, changed), Matches::default());
            search.find_matches(program, &selection, &mut None, &mut matches);
            selection.is_whole() && matches.is_empty()
        });
        let holds = is_clear && !has_read_unit;
        if holds {
            self.note(search, &all);
        }
        holds
    }

    /// The candidates, and those of them that the edit reaches, if the others were cleared before it.
    fn candidates(
        &mut self,
        program: &Program<'a>,
        search: &RuleSearch<'a>,
        triggered: &[&'a Item],
    ) -> Option<(Candidates<'a>, Candidates<'a>)> {
        let before = self.edited_file()?.cleared_before_edit(self.key(search))?;
        let ripple = self.ripple.get_or_insert_with(|| Ripple::of_last_edit(self.unit)).as_mut()?;
        let all = search.candidates(program, triggered, |item| ripple.reaches(item));
        let mut reached = |items: &[&'a Item]| {
            let (reached, others): (Vec<_>, Vec<_>) =
                items.iter().partition(|&&item| ripple.reaches(item));
            others.iter().all(|item: &&Item| before.contains(&item.id)).then_some(reached)
        };
        let changed = Candidates { items: reached(&all.items)?, goals: reached(&all.goals)? };
        Some((all, changed))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use super::*;
    use crate::check::check;
    use crate::facts::{Mode, View};
    use crate::fuzzing::SingleFile;
    use crate::rules::Rules;
    use crate::syntax::SourceFile;
    use crate::toolchain::{Flags, Release, Sourced, Target};

    /// Each `@` is a place to edit.
    const FILE: &str = "\
template <int N> __device__ void sum(float* p, int n) {
#pragma unroll
  for (int i = 0; i < N; ++i) *p += p[i * n];
}



constexpr __host__ __device__ int width() { return @; }



template <int N> __global__ void tile(float* p) {
  __shared__ float s[N]; s[threadIdx.x] = *p; __syncthreads(); *p = s[int(*p)];
}



__global__ void total(float* p, int n) { sum<width()>(p, n); }



void launch(float* p) { tile<@><<<1, 1>>>(p); }



__device__ float first(int i) { static __constant__ float a[12000]; return a[i]; }



__device__ float second(int i) { static __constant__ float b[@]; return b[i]; }



__global__ void one(float* p, int i) { *p = first(i); }



__global__ void two(float* p, int i) { *p = second(i); }
";

    /// Versions of a file, each checked after the one before, as in an editor.
    struct Editor {
        rules: Rules,
        targets: Vec<Target>,
        file: Option<Arc<SourceFile>>,
    }

    impl Editor {
        fn new() -> Self {
            let flags = Flags::parse(&["-arch=sm_80".into()], Path::new("/project")).unwrap();
            let target = Target {
                release: Some(Sourced::new(Release::new(12, 9), "")),
                flags: Some(Sourced::new(Arc::new(flags), "")),
                ..Target::default()
            };
            Self { rules: Rules::built_in().clone(), targets: vec![target], file: None }
        }

        /// The names of the rules that find something once the places have these numbers.
        fn type_in(&mut self, numbers: [u32; 3]) -> Vec<String> {
            let fill = |text: String, number: &u32| text.replacen('@', &number.to_string(), 1);
            self.check(&numbers.iter().fold(FILE.to_owned(), fill))
        }

        fn check(&mut self, text: &str) -> Vec<String> {
            let project = SingleFile::new("k.cu", text.as_bytes()).unwrap();
            let file = SourceFile::after(self.file.as_ref(), Arc::clone(&project.0));
            let report = check(&file, &self.targets, &self.rules, &project);
            self.file = Some(file);
            report.findings.iter().map(|finding| finding.rule.name().to_owned()).collect()
        }
    }

    #[test]
    fn an_edit_brings_a_finding_in_another_declaration_and_takes_it_away() {
        let mut editor = Editor::new();
        for numbers in [[1, 1, 1], [2, 1, 1], [4, 1, 1]] {
            assert_eq!(editor.type_in(numbers), [""; 0]);
        }
        for (numbers, rule) in [
            ([4096, 1, 1], "huge-unroll"),
            ([4, 20_000, 1], "shared-memory-overflow"),
            ([4, 1, 8000], "constant-memory-overflow"),
        ] {
            assert_eq!(editor.type_in(numbers), [rule]);
            assert_eq!(editor.type_in([4, 1, 1]), [""; 0]);
        }
    }

    #[test]
    fn an_edit_reaches_code_that_its_kernel_does_not_name() {
        const TOO_NEW: &str = "asm volatile(\"griddepcontrol.wait;\");";
        const USE: &str = "s[threadIdx.x] = *p; __syncthreads(); *p = s[threadIdx.x ^ 1];";
        let functor = format!(
            "struct F {{ __device__ void go() {{ {TOO_NEW} }} }};\n\
             template <class T> __global__ void k(T t) {{ @ }}\n\
             void launch() {{ k<<<1, 1>>>(F{{}}); }}\n"
        );
        let operator = format!(
            "namespace units {{ struct Length {{}}; __device__ int operator+(Length, int); }}\n\
             __device__ int units::operator+(Length, int) {{ {TOO_NEW} return 1; }}\n\
             __global__ void add(units::Length length, int* out) {{ @ }}\n"
        );
        let helpers = format!(
            "struct Big {{ float v[4000]; }};\n\
             template <class T> __device__ void h(T* p) {{ __shared__ T s[4]; {USE} }}\n\
             __device__ void f(float* p) {{ __shared__ float s[8000]; {USE} }}\n\
             __device__ void g(float* p) {{ __shared__ float s[8000]; {USE} }}\n\
             __global__ void k(Big* p) {{ @ }}\n"
        );
        for (text, typed, rule) in [
            (functor, "t.go();", "ptx-needs-newer-arch"),
            (operator, "*out = length + 1;", "ptx-needs-newer-arch"),
            (helpers, "h(p);", "shared-memory-overflow"),
        ] {
            let mut editor = Editor::new();
            for blanks in ["", " ", "  ", "   "] {
                assert_eq!(editor.check(&text.replace('@', blanks)), [""; 0]);
            }
            assert_eq!(editor.check(&text.replace('@', typed)), [rule]);
        }
    }

    #[test]
    fn an_edit_in_a_kernel_reaches_its_callees_and_not_the_kernels_beside_it() {
        let text = |number: u32| {
            format!(
                "__device__ int own() {{ return 1; }}\n__device__ int other() {{ return 1; }}\n\
                 __global__ void edited(int* p) {{ *p = own() + {number}; }}\n\
                 __global__ void beside(int* p) {{ *p = other(); }}\n\
                 void launch(int* p) {{ edited<<<1, 1>>>(p); beside<<<1, 1>>>(p); }}\n"
            )
        };
        let target = Target::default();
        let version = |earlier, number| {
            let project = SingleFile::new("k.cu", text(number).as_bytes()).unwrap();
            let file = SourceFile::after(earlier, Arc::clone(&project.0));
            Unit::new(&file, target.passes()[0], &project)
        };
        let before = version(None, 1);
        let after = version(Some(before.main_file()), 2);
        let mut ripple = Ripple::of_last_edit(&after).unwrap();
        let reached: Vec<bool> = after.items().map(|item| ripple.reaches(item)).collect();
        assert_eq!(reached, [true, false, true, false, true]);
    }

    #[test]
    fn only_what_an_edit_reaches_is_searched_again() {
        let mut editor = Editor::new();
        for numbers in [[1, 1, 1], [1, 2, 1], [1, 3, 1]] {
            editor.type_in(numbers);
        }
        let (file, target) = (editor.file.unwrap(), &editor.targets[0]);
        let pass = *target.passes().iter().find(|pass| pass.code().is_some()).unwrap();
        let unit = Unit::new(&file, pass, &SingleFile(Arc::clone(&file.source)));
        let arena = bumpalo::Bump::new();
        let program = Program::new(vec![View { unit: &unit, mode: Mode::of(target) }], &arena);
        let rule = editor.rules.iter().find(|rule| rule.name() == "huge-unroll").unwrap();
        let affected = &rule.manifest.affected[0];
        let search = RuleSearch { rule, affected, lacks_arch: false, ptx_targets: None };
        let triggered = Vec::from_iter(unit.items_mentioning("unroll"));
        let (all, changed) =
            Cleared::new(&program).candidates(&program, &search, &triggered).unwrap();
        assert_eq!(all.items.len(), 1);
        assert!(changed.items.is_empty());
    }
}
