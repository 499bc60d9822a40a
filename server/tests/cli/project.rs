//! A scratch project to run deice in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const MANIFEST: &str = "rules/boom/rule.toml";
pub const QUERY: &str = "rules/boom/query.scm";
pub const EXAMPLE: &str = "rules/boom/examples/plain.cu";
pub const FIXED: &str = "rules/boom/examples/plain.fixed.cu";
pub const NEAR_MISS: &str = "rules/boom/examples/near-miss.cu";

const BOOM_MANIFEST: &str = r#"summary = "A call of `boom`"
message = "`{@finding}` crashes cicc"
kind = "crash"
stage = "cicc"
basis = "measured"
triggers = ["boom"]
signatures = ["Segmentation fault"]

[[affected]]
releases = "12.0..12.9"

[[fixes]]
title = "Call `calm`"
edits = [{ replace = "@finding", with = "calm" }]
"#;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// In order of name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<PathBuf> = listing.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// Where `scripts/install-toolkit` puts a release, if it is there.
pub fn installed_nvcc(release: &str) -> Option<PathBuf> {
    let default = || Some(std::env::home_dir()?.join(".cache/deice-lab/toolkits"));
    let root = std::env::var_os("DEICE_TOOLKITS").map(PathBuf::from).or_else(default)?;
    Some(root.join(release).join("bin/nvcc")).filter(|nvcc| nvcc.is_file())
}

pub fn required_nvcc() -> PathBuf {
    installed_nvcc("13.5").expect("this test needs `scripts/install-toolkit 13.5`")
}

pub struct Project(TempDir);

impl Project {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With one rule of its own, `boom`, which passes its tests.
    pub fn with_rule() -> Self {
        let project = Self::empty();
        let example = "// flags: -c\n__global__ void k() {\n  boom();  //~ here\n}\n";
        project.write("deice.toml", "rule_folders = [\"rules\"]\n");
        project.write(MANIFEST, BOOM_MANIFEST);
        project.write(
            QUERY,
            "((call_expression function: (_) @finding)\n (#eq? @finding \"boom\"))\n",
        );
        project.write("rules/boom/page.md", "It goes boom.\n");
        project.write(EXAMPLE, example);
        project.write(FIXED, &example.replace("boom", "calm"));
        project.write(NEAR_MISS, "// flags: -c\n__global__ void k(int boom) {}\n");
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no `{old}`");
        self.write(name, &text.replace(old, new));
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deice"));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0);
        command.env("DEICE_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// `deice rules verify` with a stand-in for one build of nvcc, which runs `script` on each `$source`.
    #[cfg(unix)]
    pub fn verify_command(&self, options: &str, build: &str, script: &str) -> Command {
        let mut command = self.command(&format!("rules verify rules {options} --nvcc"));
        command.arg(repository().join("server/tests/cli/stand-in-nvcc"));
        command
            .env("STAND_IN_BUILD", build)
            .env("STAND_IN_SCRIPT", script)
            .env("PROJECT", self.0.path());
        command
    }

    #[cfg(unix)]
    pub fn verify(&self, options: &str, build: &str, script: &str) -> Run {
        Run::of(&mut self.verify_command(options, build, script))
    }
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    /// stdout and stderr, with `/` between folders.
    pub output: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn expect(&self, code: i32, text: &str) -> &Self {
        let Self { code: actual, output, .. } = self;
        assert!(
            *actual == Some(code) && output.contains(text),
            "expected {code} and `{text}`, got {actual:?}:\n{output}"
        );
        self
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let both = format!("{stdout}{stderr}").replace(std::path::MAIN_SEPARATOR, "/");
        Self { code: output.status.code(), stdout, output: both }
    }
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// The JSON of `deice check`, which must have run.
    #[track_caller]
    pub fn check(&self, arguments: &str) -> serde_json::Value {
        let run = self.run(&format!("check --format json {arguments}"));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.output))
    }

    /// Each finding as `FILE:LINE RULE SEVERITY`, then each gap as `FILE:LINE gap`.
    #[track_caller]
    pub fn outline(&self, arguments: &str) -> Vec<String> {
        let report = self.check(arguments);
        let entries =
            ["findings", "gaps"].into_iter().flat_map(|key| report[key].as_array().unwrap());
        let describe = |it: &serde_json::Value| {
            let what = it["rule"].as_str().map_or("gap".into(), |rule| {
                format!("{rule} {}", it["severity"].as_str().unwrap())
            });
            format!("{}:{} {what}", it["file"].as_str().unwrap().replace('\\', "/"), it["line"])
        };
        entries.map(describe).collect()
    }
}

/// A kernel that kills every installable release, and has a safe fix.
pub const NAMED_OPERAND: &str =
    "__global__ void k(int* v) { asm(\"mov.b32 %[out], 1;\" : [out] \"=r\"(*v)); }\n";

/// A kernel that kills CUDA 6.0 with `-G`, on line 2.
pub const GOTOS: &str = "__global__ void k(int* v) {\n  if (v[0]) goto end;\n  if (v[1]) goto end;\n  if (v[2]) goto end;\nend:;\n}\n";
