//! The protocol's handlers. Each queues its work before it first waits, which keeps the client's
//! order.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::commands::{Command, PendingCommand};
use super::compiler::run;
use super::configuration::SECTION;
use super::convert::edited_uris;
use super::edits::Edits;
use super::features::Features;
use super::hovers::Hovers;
use super::outbox::{self, Notice, Outbox};
use super::session::{Session, Task};
use super::transport::internal_error;
use super::uri::{self, Root};
use super::watched::{self, Kind};
use super::worker::Worker;
use crate::driver::toolkits;
use crate::lsp::threads::spawn_for_analysis;
use crate::syntax::budget::cancellable;
use crate::toolchain::Release;

pub struct Backend {
    client: Client,
    started: OnceLock<Started>,
    edits: Arc<Edits>,
    hovers: Arc<Hovers>,
    /// Counts the changes of configuration, so that a late answer to a pull does not undo a newer
    /// one.
    configurations: AtomicU64,
}

struct Started {
    features: Features,
    worker: Worker<Session>,
    outbox: Outbox,
}

impl Backend {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            started: OnceLock::new(),
            edits: Arc::default(),
            hovers: Arc::default(),
            configurations: AtomicU64::new(0),
        }
    }

    fn started(&self) -> &Started {
        self.started.get().expect("the library passes on nothing before `initialize`")
    }

    fn tell(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        self.started().worker.tell(job);
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.tell(move |session| session.cancel_progress(&params.token));
    }

    /// `deice/releases`: those that the setting `cuda` may name, the newest first.
    pub async fn releases(&self) -> Result<Vec<String>> {
        let mut releases: Vec<String> = Release::all().map(|release| release.to_string()).collect();
        releases.reverse();
        Ok(releases)
    }

    /// `deice/toolkits`: the compilers of this machine, the newest first.
    pub async fn toolkits(&self) -> Result<Vec<Value>> {
        let named = self.started().worker.ask(|session| session.nvcc_setting()).await?;
        // Each is asked for its version, which must hold up neither messages nor checks.
        let search = tokio::task::spawn_blocking(move || {
            let in_use = named
                .map(|path| toolkits::program_at(&path))
                .or_else(|| Some(toolkits::users_own()?.nvcc.clone()));
            toolkits::installed(in_use.as_deref(), &[]).unwrap_or_default()
        });
        let found = search.await.map_err(|_| internal_error())?;
        let describe = |toolkit: &toolkits::Toolkit| {
            json!({
                "cuda": toolkit.release.to_string(),
                "nvcc": toolkit.nvcc.display().to_string(),
            })
        };
        Ok(found.iter().rev().map(describe).collect())
    }

    /// Fails if the document changes before the answer is ready. That, or a cancel of the request,
    /// ends the checks that the answer waits for.
    async fn ask<T: Send + 'static>(
        &self,
        uri: Uri,
        question: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> Result<T> {
        let (edits, asked_at, subject) = (Arc::clone(&self.edits), self.edits.now(), uri.clone());
        let waiting = Arc::new(());
        let asker = Arc::downgrade(&waiting);
        let unless_outdated = move |session: &mut Session| {
            edits.ensure_none_since(asked_at, &subject)?;
            let is_moot = move || {
                asker.strong_count() == 0 || edits.ensure_none_since(asked_at, &subject).is_err()
            };
            Ok(cancellable(is_moot, || question(session)))
        };
        let answer = self.started().worker.ask(unless_outdated).await?;
        self.edits.ensure_none_since(asked_at, &uri).and(answer)
    }
}

fn roots(folders: &[WorkspaceFolder]) -> Vec<Root> {
    folders.iter().filter_map(|folder| Root::of(&folder.uri)).collect()
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let features = Features::of(&params.capabilities.experimental.unwrap_or_default());
        let mut roots = roots(&params.workspace_folders.unwrap_or_default());
        #[expect(deprecated, reason = "older clients send nothing else")]
        if roots.is_empty() {
            roots.extend(params.root_uri.as_ref().and_then(Root::of));
        }
        let ((worker, queue), (outbox, notices)) = (Worker::new(), Outbox::new());
        tokio::spawn(outbox::deliver(notices, self.client.clone(), features.progress));
        let reporter = worker.reporter();
        self.started.get_or_init(|| Started { features, worker, outbox: outbox.clone() });
        let options = params.initialization_options.unwrap_or_default();
        let (edits, hovers) = (Arc::clone(&self.edits), Arc::clone(&self.hovers));
        spawn_for_analysis("session", move || {
            Session::new(features, outbox, hovers, reporter, roots, &options).run(queue, &edits)
        });
        Ok(InitializeResult {
            capabilities: features.offer(),
            server_info: Some(ServerInfo {
                name: "deice".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if !self.started().features.watches_files {
            return;
        }
        let method = "workspace/didChangeWatchedFiles".to_owned();
        let watchers = Value::from_iter(watched::globs().map(|glob| json!({"globPattern": glob})));
        let watchers = json!({"watchers": watchers});
        let registration =
            Registration { id: method.clone(), method, register_options: Some(watchers) };
        if let Err(why) = self.client.register_capability(vec![registration]).await {
            let message = format!(
                "The editor does not watch files ({why}); changes on disk are seen at the \
                 next save."
            );
            self.started().outbox.send(Notice::Log(MessageType::WARNING, message));
        }
    }

    async fn shutdown(&self) -> Result<()> {
        // Before the reply, since the client may kill the server right after it.
        run::stop_for_good();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.edits.note(&params.text_document.uri);
        self.hovers.expect(&params.text_document.uri, params.text_document.version);
        self.tell(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.edits.note(&params.text_document.uri);
        self.hovers.expect(&params.text_document.uri, params.text_document.version);
        self.tell(|session| session.change(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.edits.note(&params.text_document.uri);
        self.hovers.forget(&params.text_document.uri);
        self.tell(move |session| session.close(&params.text_document.uri));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.tell(move |session| {
            session.notice_save(&params.text_document.uri);
            session.compile_if_wanted(&params.text_document.uri);
        });
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let is_edit_of_code = |event: &FileEvent| {
            let kind = uri::to_path(&event.uri).and_then(|path| watched::kind(&path));
            event.typ == FileChangeType::CHANGED && kind == Some(Kind::Code)
        };
        let is_only_text = params.changes.iter().all(is_edit_of_code);
        self.tell(if is_only_text { Session::notice_edits } else { Session::notice_anything });
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.tell(move |session| {
            session.change_roots(roots(&params.event.added), &roots(&params.event.removed))
        });
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let turn = self.configurations.fetch_add(1, Ordering::Relaxed) + 1;
        let mut settings = params.settings;
        if settings.as_object().is_none_or(|map| map.is_empty())
            && self.started().features.answers_configuration
        {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
            match self.client.configuration(vec![item]).await {
                Ok(answers) => settings = answers.into_iter().next().unwrap_or_default(),
                Err(why) => {
                    let message = format!(
                        "The editor did not give its settings ({why}); the earlier ones stay."
                    );
                    return self.started().outbox.send(Notice::Log(MessageType::WARNING, message));
                }
            }
        }
        if self.configurations.load(Ordering::Relaxed) == turn {
            self.tell(move |session| session.configure(&settings));
        }
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        let (uri, asked_at) = (&at.text_document.uri, self.edits.now());
        let has_markdown = self.started().features.markdown;
        let kind = if has_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        let hover = self.hovers.at(uri, at.position, kind).await;
        self.edits.ensure_none_since(asked_at, uri).map(|()| hover)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (uri, asked_at) = (params.text_document.uri.clone(), self.edits.now());
        let actions =
            self.ask(uri, move |session| session.code_actions(&params)).await?.unwrap_or_default();
        for uri in actions.iter().filter_map(|action| action.edit.as_ref()).flat_map(edited_uris) {
            self.edits.ensure_none_since(asked_at, uri)?;
        }
        Ok(Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let (pending, outcome) = PendingCommand::new();
        match Command::parse(&params)? {
            Command::ShowAdvice(advice) => {
                self.started().outbox.send(Notice::Show(MessageType::INFO, advice));
                return Ok(None);
            }
            Command::Triage(uri) => {
                self.tell(move |session| session.compile(&uri, Task::Triage, pending))
            }
            Command::Confirm(uri) => {
                self.tell(move |session| session.compile(&uri, Task::Confirm, pending))
            }
            Command::LoadLog(uri) => self.tell(|session| session.load_log(uri, pending)),
            Command::CancelTriage => {
                return self.started().worker.ask(Session::cancel_triages).await.map(|()| None);
            }
            Command::Clear => {
                return self
                    .started()
                    .worker
                    .ask(Session::clear_compiler_results)
                    .await
                    .map(|()| None);
            }
        }
        outcome.await.map(|()| None)
    }
}
