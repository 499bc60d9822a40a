//! After an edit, a search that found nothing looks only at what the edit may have changed.
//!
//! This only ever shows that there is still nothing. Findings and gaps come from a full search.

use crate::facts::Program;
use crate::rules::{Candidates, Matches, RuleSearch, key_of};
use crate::syntax::budget::stop_if_cancelled;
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
        candidates: &Candidates<'a>,
    ) -> bool {
        let Some(changed) = self.changed(search, candidates) else { return false };
        let (is_clear, has_read_unit) = program.watch_for_whole_unit(|| {
            let (selection, mut matches) = (search.select(program, changed), Matches::default());
            for &item in &selection.items {
                stop_if_cancelled();
                search.rule.find_matches(program, item, search.affected, &mut matches);
            }
            selection.is_whole() && matches.is_empty()
        });
        is_clear && !has_read_unit
    }

    /// The candidates that the edit reaches, if all the others were cleared before it.
    fn changed(&mut self, search: &RuleSearch, all: &Candidates<'a>) -> Option<Candidates<'a>> {
        let before = self.edited_file()?.cleared_before_edit(self.key(search))?;
        let ripple = self.ripple.get_or_insert_with(|| Ripple::of_last_edit(self.unit)).as_mut()?;
        let mut reached = |items: &[&'a Item]| {
            let (reached, others): (Vec<_>, Vec<_>) =
                items.iter().partition(|&&item| ripple.reaches(item));
            others.iter().all(|item: &&Item| before.contains(&item.id)).then_some(reached)
        };
        Some(Candidates { items: reached(&all.items)?, goals: reached(&all.goals)? })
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
            let text = numbers.iter().fold(FILE.to_owned(), fill);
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
        let candidates = search.candidates(&program, unit.items_mentioning("unroll").collect());
        assert_eq!(candidates.items.len(), 1);
        let changed = Cleared::new(&program).changed(&search, &candidates).unwrap();
        assert!(changed.items.is_empty());
    }
}
