//! A scripted editor, and a temporary project for it to open.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tower_lsp_server::ls_types::Uri;

use crate::text::{Units, string, with_code};

/// Only ends a test that has already failed.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub const DIAGNOSTICS: &str = "textDocument/publishDiagnostics";

/// What VS Code can do, as far as the server asks.
pub fn rich_capabilities() -> Value {
    json!({
        "textDocument": {
            "publishDiagnostics": {"relatedInformation": true},
            "hover": {"contentFormat": ["markdown"]},
            "codeAction": {"disabledSupport": true},
        },
        "window": {"workDoneProgress": true},
        "workspace": {"configuration": true, "didChangeWatchedFiles": {"dynamicRegistration": true}},
    })
}

pub fn frame(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

pub fn uri_of(path: &Path) -> String {
    Uri::from_file_path(path).unwrap().to_string()
}

pub struct Client {
    folder: Rc<TempDir>,
    server: Child,
    stdin: Option<ChildStdin>,
    incoming: Receiver<Value>,
    /// Everything that the server has sent, and whether a test has taken it.
    received: Vec<(Value, bool)>,
    last_id: i64,
    pub units: Units,
}

impl Client {
    /// A server that is not initialized, and that finds no nvcc.
    pub fn spawn() -> Self {
        Self::spawn_with_path("")
    }

    pub fn spawn_with_path(search_path: &str) -> Self {
        Self::spawn_with(search_path, "--stdio")
    }

    pub fn spawn_with(search_path: &str, argument: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("deice").tempdir().unwrap();
        std::fs::create_dir(folder.path().join("project")).unwrap();
        std::fs::create_dir(folder.path().join("temporary")).unwrap();
        Self::spawn_in(Rc::new(folder), search_path, argument)
    }

    /// Another server on the same project.
    pub fn spawn_beside(&self) -> Self {
        Self::spawn_in(Rc::clone(&self.folder), "", "--stdio")
    }

    fn spawn_in(folder: Rc<TempDir>, search_path: &str, argument: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deice"));
        command.env("DEICE_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        // Under `nohup` the server would inherit an ignored SIGHUP, and rightly keep it so.
        #[cfg(unix)]
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            });
        }
        let mut server = command
            .args(["server", argument])
            .envs([("PATH", search_path), ("CUDA_HOME", ""), ("CUDA_PATH", "")])
            .envs(["HOME", "XDG_CACHE_HOME"].map(|name| (name, folder.path())))
            .env("TMPDIR", folder.path().join("temporary"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdout, (sender, incoming)) =
            (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut stdout)).try_for_each(|it| sender.send(it))
        });
        let stdin = server.stdin.take();
        Self {
            folder,
            server,
            stdin,
            incoming,
            received: Vec::new(),
            last_id: 0,
            units: Units::Utf16,
        }
    }

    /// A capable editor on a project with this `deice.toml`.
    pub fn start(settings: &str) -> Self {
        Self::start_with(settings, json!({"capabilities": rich_capabilities()}))
    }

    pub fn start_with(settings: &str, params: Value) -> Self {
        let mut client = Self::spawn();
        client.write("deice.toml", settings);
        client.initialize(params);
        client
    }

    /// Returns the server's capabilities.
    pub fn initialize(&mut self, mut params: Value) -> Value {
        let root = uri_of(&self.root());
        params.as_object_mut().unwrap().entry("rootUri").or_insert(root.into());
        let capabilities = self.request("initialize", params)["capabilities"].take();
        self.units =
            if capabilities["positionEncoding"] == "utf-8" { Units::Utf8 } else { Units::Utf16 };
        self.notify("initialized", json!({}));
        capabilities
    }

    /// Where the server keeps its scratch folders.
    pub fn temporary_folder(&self) -> PathBuf {
        self.folder.path().join("temporary")
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    pub fn root(&self) -> PathBuf {
        dunce::canonicalize(self.folder.path().join("project")).unwrap()
    }

    pub fn uri(&self, name: &str) -> String {
        uri_of(&self.root().join(name))
    }

    /// In one step, since the server may look at any moment.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let (draft, path) = (self.folder.path().join("draft"), self.root().join(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&draft, bytes).and_then(|()| std::fs::rename(draft, path)).unwrap();
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(&frame(message.to_string().as_bytes()));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn begin_request(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    #[track_caller]
    pub fn reply_to(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        self.take(|message| message.get("method").is_none() && message["id"] == id)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin_request(method, params);
        let reply = self.reply_to(id);
        reply.get("result").unwrap_or_else(|| panic!("{method} failed: {reply}")).clone()
    }

    /// The first message of its kind that no test has taken yet.
    #[track_caller]
    pub fn take(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some((message, taken)) =
                self.received.iter_mut().find(|(it, taken)| !taken && is_wanted(it))
            {
                *taken = true;
                return message.clone();
            }
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(message) => self.receive(message),
                Err(why) => panic!("{why}; the server sent {:#}", json!(self.received)),
            }
        }
    }

    fn receive(&mut self, message: Value) {
        if message["method"] == "window/workDoneProgress/create" && self.stdin.is_some() {
            self.send(json!({"id": message["id"], "result": null}));
        }
        self.received.push((message, false));
    }

    #[track_caller]
    pub fn next(&mut self, method: &str) -> Value {
        self.take(|message| message["method"] == method)["params"].take()
    }

    /// The parameters of all such messages so far, taken or not.
    pub fn all(&self, method: &str) -> Vec<Value> {
        self.received
            .iter()
            .filter(|(it, _)| it["method"] == method)
            .map(|(it, _)| it["params"].clone())
            .collect()
    }

    /// Hands over all that has come so far, so that a long test does not search it again and again.
    pub fn drain(&mut self) -> Vec<Value> {
        self.received.drain(..).map(|(message, _)| message).collect()
    }

    /// Waits for such a notification about a document, and passes over those before it.
    #[track_caller]
    pub fn until(&mut self, method: &str, uri: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let params =
                self.take(|it| it["method"] == method && it["params"]["uri"] == uri)["params"]
                    .take();
            if is_wanted(&params) {
                return params;
            }
        }
    }

    #[track_caller]
    pub fn diagnostics(&mut self, uri: &str, version: i32) -> Value {
        self.until(DIAGNOSTICS, uri, |params| params["version"] == version)["diagnostics"].take()
    }

    /// Waits until a document has this many diagnostics with a code.
    #[track_caller]
    pub fn until_count(&mut self, uri: &str, code: &str, count: usize) -> Value {
        self.until(DIAGNOSTICS, uri, |it| with_code(&it["diagnostics"], code).len() == count)["diagnostics"].take()
    }

    /// Opens version 1, and returns its diagnostics.
    #[track_caller]
    pub fn open_as(&mut self, uri: &str, language: &str, text: &str) -> Value {
        let document = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics(uri, 1)
    }

    #[track_caller]
    pub fn open(&mut self, name: &str, text: &str) -> (String, Value) {
        let uri = self.uri(name);
        let diagnostics = self.open_as(&uri, "cuda-cpp", text);
        (uri, diagnostics)
    }

    pub fn change(&mut self, uri: &str, version: i32, changes: Value) {
        let document = json!({"uri": uri, "version": version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    #[track_caller]
    pub fn replace_text(&mut self, uri: &str, version: i32, text: &str) -> Value {
        self.change(uri, version, json!([{"text": text}]));
        self.diagnostics(uri, version)
    }

    pub fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    pub fn begin_command(&mut self, command: &str, arguments: &[&str]) -> i64 {
        self.begin_request(
            "workspace/executeCommand",
            json!({"command": command, "arguments": arguments}),
        )
    }

    /// Returns the whole reply.
    #[track_caller]
    pub fn command(&mut self, command: &str, arguments: &[&str]) -> Value {
        let id = self.begin_command(command, arguments);
        self.reply_to(id)
    }

    #[track_caller]
    pub fn next_message(&mut self) -> String {
        string(&self.next("window/showMessage")["message"]).to_owned()
    }

    /// How many files the project's next pass checks.
    pub fn next_pass(&mut self) -> usize {
        let is_summary = |it: &Value| {
            it["params"]["message"].as_str().is_some_and(|text| text.starts_with("Checked "))
        };
        string(&self.take(is_summary)["params"]["message"])
            .split(' ')
            .nth(1)
            .unwrap()
            .parse()
            .unwrap()
    }

    pub fn configure(&mut self, settings: Value) {
        self.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    }

    pub fn save(&mut self, uri: &str) {
        self.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
    }

    #[track_caller]
    pub fn actions_with(&mut self, uri: &str, range: &Value, mut context: Value) -> Value {
        context["diagnostics"] = json!([]);
        let params = json!({"textDocument": {"uri": uri}, "range": range, "context": context});
        self.request("textDocument/codeAction", params)
    }

    #[track_caller]
    pub fn actions(&mut self, uri: &str, diagnostic: &Value) -> Value {
        self.actions_with(uri, &diagnostic["range"], json!({}))
    }

    /// A document's text after an action.
    #[track_caller]
    pub fn applied(&self, action: &Value, uri: &str, text: &str) -> String {
        self.units.apply(text, &action["edit"]["changes"][uri])
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        loop {
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server did not exit"),
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

fn read_message(stdout: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        stdout.read_line(&mut header).ok().filter(|&count| count > 0)?;
    }
    let length = header.strip_prefix("Content-Length: ").expect("nothing but frames on stdout");
    let mut body = vec![0; length.trim().parse().unwrap()];
    stdout.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
