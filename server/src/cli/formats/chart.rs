//! The costliest compiles of the recorded build, as bars in the HTML report.

use std::path::Path;

use super::html::escaped;
use super::shown;
use crate::cli::build::costliest;
use crate::launch::Record;
use crate::project::record::Entry;

const MAX_BARS: usize = 15;

pub fn section(here: &Path) -> String {
    let mut entries = Record::latest_near(here).map(|it| it.entries()).unwrap_or_default();
    entries.retain(|entry| entry.file().exists());
    let (slowest, hungriest) = costliest(&entries, MAX_BARS);
    if slowest.is_empty() {
        return String::new();
    }
    let time = |it: &Entry| Bar {
        amount: it.cpu_seconds,
        label: format!("{:.1} s", it.cpu_seconds),
        stage: it.slowest_stage.clone(),
    };
    let memory = |it: &Entry| Bar {
        amount: it.peak_mib as f64,
        label: format!("{} MiB", it.peak_mib),
        stage: it.hungriest_stage.clone(),
    };
    format!(
        "<section id=\"build\">\n<h2>Cost of the build</h2>\n<p>As <code>deice build</code> last \
         measured each file, with the stage that took most.</p>\n<div class=\"charts\">\n{}{}</div>\n</section>\n",
        chart("Slowest: CPU time", &slowest, time, here),
        chart("Hungriest: peak memory", &hungriest, memory, here)
    )
}

struct Bar {
    amount: f64,
    label: String,
    stage: Option<String>,
}

/// The largest comes first.
fn chart(title: &str, entries: &[&Entry], bar_of: impl Fn(&Entry) -> Bar, here: &Path) -> String {
    let most = bar_of(entries[0]).amount.max(f64::MIN_POSITIVE);
    let mut html = format!("<figure><figcaption>{title}</figcaption>\n");
    for entry in entries {
        let Bar { amount, label, stage } = bar_of(entry);
        html += &format!(
            "<p><span class=\"place\">{}</span> <b>{label}</b> {}<span class=\"bar\" style=\"width: {:.1}%\"></span></p>\n",
            escaped(&shown(entry.file(), here)),
            escaped(&stage.unwrap_or_default()),
            100.0 * amount / most
        );
    }
    html + "</figure>\n"
}
