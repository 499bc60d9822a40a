//! Named patterns in a user's rule.

use crate::project::{MANIFEST, Project, QUERY};

fn with_two_patterns() -> Project {
    let project = Project::with_rule();
    let pattern = |name: &str| {
        format!(
            "((call_expression function: (_) @finding)\n (#set! name \"{name}\")\n (#eq? @finding \"{name}\"))\n"
        )
    };
    project.write(QUERY, &(pattern("boom") + &pattern("bang")));
    project.replace(MANIFEST, "[\"boom\"]", "[\"boom\", \"bang\"]");
    let tables = "[messages]\nbang = \"a bang\"\n\n\
                  [[affected]]\nreleases = \"13.0\"\npatterns = [\"bang\"]\n\n[[affected]]";
    project.replace(MANIFEST, "[[affected]]", tables);
    project.write("k.cu", "__global__ void k() {\n  boom();\n  bang();\n}\n");
    project
}

#[test]
fn a_table_picks_its_patterns_and_a_pattern_its_message() {
    let project = with_two_patterns();
    assert_eq!(project.outline("k.cu --cuda 13.0"), ["k.cu:3 boom warning"]);
    project.run("check k.cu --cuda 12.4").expect(1, "`boom` crashes cicc").expect(1, "a bang");
}

#[test]
fn a_name_that_no_pattern_has_is_refused() {
    for (old, new) in [("patterns = [\"bang\"]", "patterns = [\"bong\"]"), ("bang =", "bong =")] {
        let project = with_two_patterns();
        project.replace(MANIFEST, old, new);
        project.run("check k.cu --cuda 12.4").expect(2, "no pattern is named `bong`");
    }
}

#[test]
fn every_pattern_needs_a_message() {
    let project = with_two_patterns();
    project.replace(MANIFEST, "message = \"`{@finding}` crashes cicc\"\n", "");
    project.run("check k.cu --cuda 12.4").expect(2, "missing field `message`");
}
