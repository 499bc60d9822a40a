//! An editor with one file open, for any language server.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::measure::median;
use super::samples::{EDITED_NUMBER, first_file};

#[derive(Clone, Copy)]
pub enum Change {
    Incremental,
    WholeText,
}

pub struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
    text: String,
    version: usize,
}

impl Editor {
    /// Starts a server on a project, opens its first file, and waits for the diagnostics.
    pub fn open(server: &mut Command, project: &Path) -> Result<Self> {
        let spawned =
            server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = spawned.with_context(|| format!("cannot start {server:?}; install it"))?;
        let (input, output) =
            server.stdin.take().zip(server.stdout.take()).context("the server has no pipes")?;
        let file = first_file(project);
        let (uri, text) = (format!("file://{}", file.display()), std::fs::read_to_string(&file)?);
        let mut this =
            Self { server, input, output: BufReader::new(output), uri, text, version: 1 };
        let capabilities =
            json!({"textDocument": {"publishDiagnostics": {"versionSupport": true}}});
        let params = json!({"rootUri": format!("file://{}", project.display()), "capabilities": capabilities});
        this.send(json!({"id": 0, "method": "initialize", "params": params}))?;
        while this.receive()?.get("result").is_none() {}
        this.send(json!({"method": "initialized", "params": {}}))?;
        let document =
            json!({"uri": this.uri, "languageId": "cuda-cpp", "version": 1, "text": this.text});
        this.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}))?;
        this.await_diagnostics()?;
        Ok(this)
    }

    /// The median time, in seconds, from an edit to its diagnostics.
    pub fn latency(&mut self, change: Change, edits: usize) -> Result<f64> {
        Ok(median((0..edits).map(|_| self.edit(change)).collect::<Result<_>>()?))
    }

    /// Puts a number that the file never had in a kernel in its middle.
    pub fn edit(&mut self, change: Change) -> Result<f64> {
        self.version += 1;
        let middle = self.text.len() / 2;
        let site =
            self.text[middle..].find("= sum * ").context("the sample has no number to edit")?;
        let start = middle + site + "= sum * ".len();
        let number = (EDITED_NUMBER.parse::<usize>()? + self.version % 9000).to_string();
        self.text.replace_range(start..start + number.len(), &number);
        let (line, before) = self.text[..start].lines().enumerate().last().unwrap_or_default();
        let at = |character| json!({"line": line, "character": character});
        let change = match change {
            Change::WholeText => json!({"text": self.text}),
            Change::Incremental => {
                json!({"range": {"start": at(before.len()), "end": at(before.len() + number.len())}, "text": number})
            }
        };
        // `wantDiagnostics` turns off clangd's wait for further typing.
        let document = json!({"uri": self.uri, "version": self.version});
        let params =
            json!({"textDocument": document, "contentChanges": [change], "wantDiagnostics": true});
        let sent = Instant::now();
        self.send(json!({"method": "textDocument/didChange", "params": params}))?;
        self.await_diagnostics()?;
        Ok(sent.elapsed().as_secs_f64())
    }

    /// A field of `/proc/PID/status`, such as `VmRSS`.
    pub fn megabytes(&self, field: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        let kibibytes =
            status.split_whitespace().skip_while(|word| !word.starts_with(field)).nth(1);
        Ok(kibibytes.context("the kernel does not report memory")?.parse::<f64>()? * 1024.0 / 1e6)
    }

    /// Whether the server works through a pause in typing.
    pub fn is_busy_during(&self, pause: Duration) -> Result<bool> {
        let ticks = || -> Result<u64> {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.server.id()))?;
            let user_and_system =
                stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
            user_and_system.map(|field| Ok(field.parse::<u64>()?)).sum()
        };
        let before = ticks()?;
        std::thread::sleep(pause);
        Ok(ticks()? > before + 1)
    }

    /// A server that finds an error in the sample has not read all of it.
    fn await_diagnostics(&mut self) -> Result<()> {
        loop {
            let params = &self.receive()?["params"];
            if params["uri"] == self.uri && params["version"] == self.version {
                let Some(diagnostics) = params["diagnostics"].as_array() else { continue };
                ensure!(
                    diagnostics.iter().all(|it| it["severity"] != 1),
                    "the sample has errors: {params:#}"
                );
                return Ok(());
            }
        }
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        Ok(self
            .input
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }

    fn receive(&mut self) -> Result<Value> {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            ensure!(self.output.read_line(&mut header)? > 0, "the server has ended");
        }
        let length = header.lines().find_map(|line| line.strip_prefix("Content-Length: "));
        let mut body = vec![0; length.context("a message has no length")?.parse()?];
        self.output.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
