//! The thread that runs the checks.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use lsp_server::Request;
use lsp_types::{CodeActionRequest, DefinitionRequest, Uri};

use crate::checker::RootChecker;
use crate::client::show_error;
use crate::dispatch::{HandlerError, HandlerResult, answer_request, catch_panic};
use crate::publisher::{CheckedDocuments, Publisher, RootCheckers};
use crate::queries::{find_definitions, list_code_actions};
use crate::session::{Document, Session};

/// A check starts once no job has arrived for this time.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(100);
/// The maximum time for which a series of jobs postpones a check.
const MAX_CHECK_DELAY: Duration = Duration::from_secs(1);
/// The idle time after which files are tested for changes, if the client does not watch them.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// The stack size of a main thread on Linux, on which the CLI runs the same check.
const STACK_BYTES: usize = 8 << 20;

pub(crate) enum Job {
    /// The documents or the workspace folders have changed.
    UpdateSession(Session),
    /// The client has seen changes to the files at these resolved paths.
    DetectChanges(Vec<PathBuf>),
    /// The client does not watch files although it has announced that.
    StartPolling,
    /// Contains the session at the time at which the query arrived.
    Answer(Query, Session),
}

/// A request that needs the result of a check.
pub(crate) enum Query {
    Definition(Request),
    CodeAction(Request),
}

/// The handle of the thread.
pub(crate) struct Worker {
    jobs: Sender<Job>,
    thread: JoinHandle<()>,
    pub(crate) checked_documents: CheckedDocuments,
}

struct WorkerState {
    session: Session,
    checkers: RootCheckers,
    publisher: Publisher,
    polls_files: bool,
}

impl Worker {
    /// Starts the thread, which checks nothing before the first job.
    pub(crate) fn spawn(session: Session) -> io::Result<Self> {
        let (jobs, receiver) = mpsc::channel();
        let polls_files = !session.capabilities.has_file_watcher;
        let state =
            WorkerState { session, checkers: RootCheckers::new(), publisher: Publisher::default(), polls_files };
        let checked_documents = state.publisher.checked_documents.clone();
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || state.run(&receiver))?;
        Ok(Self { jobs, thread, checked_documents })
    }

    pub(crate) fn send_job(&self, job: Job) {
        // The thread catches panics, so it runs until `jobs` is dropped.
        _ = self.jobs.send(job);
    }

    /// Waits for the running check, so that its temporary files are removed.
    pub(crate) fn join(self) {
        drop(self.jobs);
        _ = self.thread.join();
    }
}

impl WorkerState {
    fn run(mut self, receiver: &Receiver<Job>) {
        while let Some(mut jobs) = receive_jobs(receiver) {
            if jobs.is_empty() && self.polls_files {
                jobs.push(Job::DetectChanges(Vec::new()));
            }
            let (mut has_new_session, mut changed_paths, mut queries) = (false, None::<Vec<_>>, Vec::new());
            for job in jobs {
                match job {
                    Job::UpdateSession(session) => (self.session, has_new_session) = (session, true),
                    Job::DetectChanges(paths) => changed_paths.get_or_insert_default().extend(paths),
                    Job::StartPolling => self.polls_files = true,
                    Job::Answer(query, session) => queries.push((query, session)),
                }
            }
            if has_new_session || changed_paths.is_some_and(|paths| self.is_outdated(&paths)) {
                self.check_roots();
            }
            queries.into_iter().for_each(|(query, session)| self.answer_query(query, &session));
        }
    }

    /// Returns whether a check has read one of `changed_paths`, or any other path that has changed since.
    fn is_outdated(&self, changed_paths: &[PathBuf]) -> bool {
        let mut read_logs = self.checkers.values().map(|checker| &checker.read_log);
        read_logs.any(|read_log| changed_paths.iter().any(|path| read_log.contains(path)) || read_log.is_outdated())
    }

    fn check_roots(&mut self) {
        let result = catch_panic(|| {
            let roots = self.session.list_roots();
            self.checkers.retain(|root, _| roots.contains(root));
            for root in roots {
                self.checkers
                    .entry(root)
                    .or_insert_with_key(|root| RootChecker::new(root.clone()))
                    .check_root(&self.session);
            }
            self.publisher.publish_results(&self.session, &self.checkers);
            Ok(())
        });
        if let Err(error) = result {
            // A cache can be partly updated.
            self.checkers.clear();
            show_error(format_args!("the check failed: {error}"));
        }
    }

    fn answer_query(&mut self, query: Query, old_session: &Session) {
        let Self { session, checkers, .. } = self;
        match query {
            Query::Definition(request) => answer_request::<DefinitionRequest>(request, |params| {
                let params = params.text_document_position_params;
                let document = get_unchanged_document(&params.text_document.uri, old_session, session)?;
                Ok(find_definitions(&params, document, session, checkers))
            }),
            Query::CodeAction(request) => answer_request::<CodeActionRequest>(request, |params| {
                let document = get_unchanged_document(&params.text_document.uri, old_session, session)?;
                Ok(list_code_actions(&params, document, session, checkers))
            }),
        }
    }
}

/// Returns the next series of jobs, which is empty after [`POLL_INTERVAL`] without one. Returns `None` at the end.
fn receive_jobs(receiver: &Receiver<Job>) -> Option<Vec<Job>> {
    let (mut jobs, mut timeout, mut deadline) = (Vec::new(), POLL_INTERVAL, None);
    loop {
        let job = match receiver.recv_timeout(timeout) {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => return Some(jobs),
            Err(RecvTimeoutError::Disconnected) => return None,
        };
        let deadline = deadline.get_or_insert_with(|| Instant::now() + MAX_CHECK_DELAY);
        if matches!(job, Job::Answer(..)) {
            *deadline = Instant::now();
        }
        timeout = DEBOUNCE_DELAY.min(deadline.saturating_duration_since(Instant::now()));
        jobs.push(job);
    }
}

/// Returns the document `uri`. Fails if its text has changed since `old_session`, to which a request's positions refer.
fn get_unchanged_document<'s>(uri: &Uri, old_session: &Session, session: &'s Session) -> HandlerResult<&'s Document> {
    let old_text = &old_session.get_document(uri)?.text;
    let document = session.get_document(uri).ok().filter(|document| Arc::ptr_eq(&document.text, old_text));
    document.ok_or(HandlerError::ContentModified)
}
