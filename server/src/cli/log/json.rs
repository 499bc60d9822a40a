//! What a log says, for scripts.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use crate::cli::shown;
use crate::diagnosis::{Diagnosis, describe_note};
use crate::log::{Culprit, Kernel, Log, Note};
use crate::toolchain::{Signal, demangled};

/// Rows are made one at a time, since a tree of all the kernels would take many times the memory of
/// its text.
struct Rows<'a, T, F>(&'a [T], F);

impl<T, F: Fn(&T) -> Value> Serialize for Rows<'_, T, F> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(&self.1))
    }
}

#[derive(Serialize)]
struct Report<F, O, K> {
    failures: F,
    other: O,
    kernels: K,
    omitted: Value,
}

pub fn write(
    output: impl std::io::Write,
    diagnoses: &[Diagnosis],
    log: &Log,
    here: &Path,
) -> std::io::Result<()> {
    let report = Report {
        failures: Rows(diagnoses, |diagnosis: &Diagnosis| failure(diagnosis, here)),
        other: Rows(&log.notes, note),
        kernels: Rows(&log.kernels, kernel),
        omitted: json!({"failures": log.omitted_failures, "kernels": log.omitted_kernels}),
    };
    let mut output = std::io::BufWriter::new(output);
    serde_json::to_writer_pretty(&mut output, &report)?;
    std::io::Write::write_all(&mut output, b"\n")?;
    std::io::Write::flush(&mut output)
}

fn failure(diagnosis: &Diagnosis, here: &Path) -> Value {
    let failure = &diagnosis.failure;
    let file = diagnosis.span.as_ref().map(|span| span.path()).or(diagnosis.file.as_deref());
    json!({
        "cause": failure.cause.name(),
        "stage": failure.stage,
        "signal": failure.signal.map(|signal| match signal {
            Signal::Unix(number) => json!(number),
            Signal::Windows(code) => json!(format!("0x{code:08X}")),
        }),
        "origin": failure.origin,
        "compiler": failure.compiler,
        "linked_sources": failure.linked,
        "source": failure.source,
        "source_is_guess": failure.source_is_guess,
        "kernel": failure.kernel.as_deref().map(demangled),
        "mangled_kernel": failure.kernel,
        "arch": failure.arch.map(|arch| arch.to_string()),
        "cuda": failure.release.map(|release| release.without_build().to_string()),
        "rules": diagnosis.rules.iter().map(|rule| rule.name()).collect::<Vec<_>>(),
        "rules_are_candidates": diagnosis.rules_are_candidates,
        "setup": failure.culprit.map(|culprit| {
            if culprit == Culprit::FullDisk { "full-disk" } else { "host-compiler" }
        }),
        "file": file.map(|file| shown(file, here)),
        "line": diagnosis.span.as_ref().map(|span| span.line()),
        "log_line": failure.log_line,
        "output": failure.messages,
        "message": diagnosis.message,
        "next_steps": diagnosis.next_steps,
    })
}

fn note(note: &Note) -> Value {
    let (message, next_step) = describe_note(note);
    json!({
        "kind": note.kind,
        "count": note.count,
        "stage": note.stage,
        "source": note.source,
        "arch": note.arch.map(|arch| arch.to_string()),
        "cuda": note.release.map(|release| release.without_build().to_string()),
        "origin": note.origin,
        "log_line": note.log_line,
        "output": note.message,
        "message": message,
        "next_step": next_step,
    })
}

fn kernel(kernel: &Kernel) -> Value {
    json!({
        "kernel": demangled(&kernel.name),
        "mangled_kernel": kernel.name,
        "arch": kernel.arch.map(|arch| arch.to_string()),
        "source": kernel.source,
        "registers": kernel.registers,
        "shared": kernel.shared,
        "constant": kernel.constant,
        "file_constant": kernel.file_constant,
        "local": kernel.local,
        "spill_stores": kernel.spill_stores,
        "spill_loads": kernel.spill_loads,
        "at_limit": kernel.at_limit(),
    })
}
