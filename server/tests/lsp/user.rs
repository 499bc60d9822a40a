//! A user who works on a small project at random, and a comparison of their screen with that of a fresh server.

use std::collections::BTreeMap;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::client::{Client, DIAGNOSTICS};
use crate::samples::{ASM, ASM_RULE, DEBUG_6_0, GOTOS, MODERN};
use crate::text::{cursor_stops, list, string, with_code};

const FILES: [&str; 6] = ["a.cu", "b.cu", "sub/c.cu", "one.cuh", "two.h", "sub/two.h"];
const LINES: [&str; 9] = [
    "#include \"one.cuh\"\n",
    "#include \"two.h\"\n",
    "#include \"two.h\"\n",
    "#define PORTABLE\n",
    "#undef PORTABLE\n",
    "#pragma once\n",
    "// deice: ignore[asm-named-operand]\n",
    "#if 0\n",
    "#endif\n",
];
const KEYS: [&str; 10] = ["", " ", "\n", "\r\n", "/*😀é*/", "/*", "{", "}", "x", ";"];
/// A longer text is started again, so that the project's size is steady.
const MAX_TEXT_BYTES: usize = 1200;

/// The last unit in the order of checking.
const SENTINEL: &str = "zz.cuh";
/// A C++ buffer is published once nothing is left to check, and an untitled one after all files.
const BARRIER: &str = "untitled:barrier";

pub struct User {
    pub client: Client,
    rng: TestRng,
    /// Each open file's text.
    open: BTreeMap<&'static str, String>,
    /// Counts up across all documents.
    version: i32,
    settings: Value,
    /// The latest diagnostics of each URI.
    screen: BTreeMap<String, Value>,
}

impl User {
    pub fn new(seed: u8) -> Self {
        let mut user = Self::of(Client::spawn(), seed, json!({}));
        user.client.write("deice.toml", MODERN);
        for name in FILES {
            let text = user.some_text(name);
            user.client.write(name, text);
        }
        user.start();
        user
    }

    fn of(client: Client, seed: u8, settings: Value) -> Self {
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        Self { client, rng, open: BTreeMap::new(), version: 1, settings, screen: BTreeMap::new() }
    }

    fn start(&mut self) {
        let capabilities =
            json!({"textDocument": {"publishDiagnostics": {"relatedInformation": true}}});
        self.client.initialize(json!({"capabilities": capabilities}));
        self.client.configure(self.settings.clone());
        self.client.open_as(BARRIER, "cpp", "");
    }

    pub fn set(&mut self, key: &str, value: Value) {
        self.settings[key] = value;
        self.client.configure(self.settings.clone());
    }

    pub fn pick(&mut self, count: usize) -> usize {
        self.rng.next_u32() as usize % count
    }

    fn some_lines(&mut self, file: &str) -> String {
        let asm = ASM.replace(" lane", &format!(" lane{}_", self.pick(1000)));
        match self.pick(8) {
            0 => asm,
            1 | 2 => format!("#ifndef PORTABLE\n{asm}#endif\n"),
            3 => GOTOS.replace("settle", &format!("settle{}", self.pick(1000))),
            _ => {
                // No cycles: without guards each check would run to the limit on includes.
                let first = if file.ends_with(".cu") {
                    0
                } else if file == "one.cuh" {
                    1
                } else {
                    3
                };
                LINES[first + self.pick(LINES.len() - first)].to_owned()
            }
        }
    }

    fn some_text(&mut self, file: &str) -> String {
        (0..=self.pick(4)).map(|_| self.some_lines(file)).collect()
    }

    fn open_file(&mut self, name: &'static str, text: String) {
        self.version += 1;
        let language = if name.ends_with(".h") { "cpp" } else { "cuda" };
        let document = json!({"uri": self.client.uri(name), "languageId": language, "version": self.version, "text": text});
        self.client.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.open.insert(name, text);
    }

    /// Types in a file, and returns its URI.
    pub fn edit(&mut self) -> String {
        let name = FILES[self.pick(FILES.len())];
        if !self.open.contains_key(name) {
            self.open_file(
                name,
                std::fs::read_to_string(self.client.root().join(name)).unwrap_or_default(),
            );
        }
        let mut text = self.open[name].clone();
        let stops = cursor_stops(&text);
        let first = self.pick(stops.len());
        let (range, typed) = if text.len() > MAX_TEXT_BYTES || self.pick(10) == 0 {
            (0..text.len(), self.some_text(name))
        } else if self.pick(2) == 0 {
            let line = text[..stops[first]].rfind('\n').map_or(0, |at| at + 1);
            (line..line, self.some_lines(name))
        } else {
            (
                stops[first]..stops[(first + self.pick(3)).min(stops.len() - 1)],
                KEYS[self.pick(KEYS.len())].to_owned(),
            )
        };
        let uri = self.client.uri(name);
        self.version += 1;
        let change =
            json!([{"range": self.client.units.range(&text, range.clone()), "text": typed}]);
        self.client.change(&uri, self.version, change);
        text.replace_range(range, &typed);
        self.open.insert(name, text);
        uri
    }

    /// Does something other than typing.
    pub fn act(&mut self) {
        let name = FILES[self.pick(FILES.len())];
        let uri = self.client.uri(name);
        match (self.pick(10), self.open.get(name)) {
            (0, _) => {
                let settings = [MODERN, MODERN, DEBUG_6_0][self.pick(3)];
                self.client.write("deice.toml", settings);
            }
            (1, _) => {
                self.client
                    .configure(json!({"check_project": self.rng.next_u32().is_multiple_of(2), "cuda": "twelve"}));
                let cuda = ["", "12.4", "6.0,12.8"][self.pick(3)];
                self.set("cuda", cuda.into());
            }
            (2..5, Some(text)) => {
                self.client.write(name, text);
                self.client.save(&uri);
            }
            (_, Some(_)) => {
                self.open.remove(name);
                self.client.close(&uri);
            }
            (2..4, None) => drop(std::fs::remove_file(self.client.root().join(name))),
            (_, None) => {
                let text = self.some_text(name);
                self.client.write(name, text);
            }
        }
    }

    /// Waits until the server has caught up with the editor. Returns what it has sent since the last call.
    pub fn catch_up(&mut self) -> Vec<Value> {
        self.version += 1;
        self.client.change(BARRIER, self.version, json!([{"text": ""}]));
        let version = self.version;
        self.client.take(|it| it["params"]["uri"] == BARRIER && it["params"]["version"] == version);
        let messages = self.client.drain();
        for params in
            messages.iter().filter(|it| it["method"] == DIAGNOSTICS).map(|it| &it["params"])
        {
            self.screen.insert(string(&params["uri"]).to_owned(), params["diagnostics"].clone());
        }
        messages
    }

    fn until_sentinel_at(&mut self, blank_lines: usize) {
        let uri = self.client.uri(SENTINEL);
        self.client.take(|it| {
            it["params"]["uri"] == uri
                && it["params"]["diagnostics"][0]["range"]["start"]["line"] == blank_lines
        });
    }

    fn settled_screen(&mut self) -> (BTreeMap<String, Value>, Vec<Value>) {
        // Twice, since one look at the disk may see the sentinel and yet have missed an earlier change.
        for _ in 0..2 {
            self.version += 1;
            let blank_lines = self.version as usize;
            self.client
                .write(SENTINEL, format!("{}#include \"absent.h\"\n", "\n".repeat(blank_lines)));
            self.client.save(BARRIER);
            self.until_sentinel_at(blank_lines);
        }
        let messages = self.catch_up();
        let files = FILES.map(|name| self.client.uri(name));
        self.screen.retain(|uri, _| files.contains(uri));
        (self.screen.clone(), messages)
    }

    /// Returns how many findings were compared, and what the server has sent since the last `catch_up`.
    #[track_caller]
    pub fn assert_screen_is_fresh(&mut self) -> (usize, Vec<Value>) {
        let (screen, messages) = self.settled_screen();
        let mut fresh = Self::of(self.client.spawn_beside(), 0, self.settings.clone());
        fresh.start();
        self.open.iter().for_each(|(name, text)| fresh.open_file(name, text.clone()));
        let (expected, _) = fresh.settled_screen();
        for uri in screen.keys().chain(expected.keys()) {
            let [ours, theirs] = [&screen, &expected].map(|it| it.get(uri).map_or(&[][..], list));
            let only_in = |a: &[Value], b: &[Value]| {
                json!(Vec::from_iter(a.iter().filter(|it| !b.contains(it))))
            };
            let (stale, missing) = (only_in(ours, theirs), only_in(theirs, ours));
            assert!(
                ours == theirs,
                "{uri}\nstale: {stale}\nmissing: {missing}\nopen: {:#?}",
                self.open
            );
        }
        (screen.values().map(|diagnostics| with_code(diagnostics, ASM_RULE).len()).sum(), messages)
    }
}
