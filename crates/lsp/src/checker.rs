//! Checks one root repeatedly, and keeps what the next check can reuse.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use mcpg_check::{CheckOutcome, FixPlan, FixSelection, Note, Report};
use mcpg_loader::{
    CheckCache, CheckOptions, InputLoadError, InputOptions, Inputs, LoadCache, NoProgress, Overlay, ParsedTarget,
    Pipeline, ReadLog, resolve_path,
};
use mcpg_policies::{Applicability, Timestamp};
use mcpg_schema::CrdRegistry;

use crate::incomplete::diagnose_incomplete;
use crate::report_item::{ReportItem, convert_collect_error, convert_load_error};
use crate::session::Session;

/// The time is rounded down to a multiple of this, because cached results are valid for one time. Midnight is such a
/// multiple in every time zone.
const TIME_STEP_SECONDS: u64 = 15 * 60;

/// The texts that replace files on disk, by resolved path.
type Texts = HashMap<PathBuf, Arc<str>>;

/// The state of a workspace folder, a project or a file that is checked as by `mcpg-policy check ROOT`.
pub(crate) struct RootChecker {
    root: PathBuf,
    load_cache: LoadCache,
    check_cache: CheckCache,
    /// The texts that replaced files on disk in the last check.
    checked_texts: Texts,
    /// The paths that the last check has read from disk.
    pub(crate) read_log: Arc<ReadLog>,
    pub(crate) items: Vec<ReportItem>,
    /// The notes on the content that could not be checked.
    pub(crate) notes: Vec<Note>,
    /// The last text of each open document that was not incomplete.
    complete_texts: Texts,
}

impl RootChecker {
    pub(crate) fn new(root: PathBuf) -> Self {
        let (check_cache, checked_texts, read_log, items, notes, complete_texts) = Default::default();
        Self {
            root,
            load_cache: LoadCache::enabled(),
            check_cache,
            checked_texts,
            read_log,
            items,
            notes,
            complete_texts,
        }
    }

    /// Returns the objects of the last check.
    pub(crate) fn targets(&self) -> &[ParsedTarget<'static>] {
        self.check_cache.targets()
    }

    /// Checks the root with the documents of `session`.
    ///
    /// An incomplete document gets its own errors. The other files are checked against its last complete text, or
    /// else against its file on disk.
    pub(crate) fn check_root(&mut self, session: &Session) {
        self.read_log = Arc::default();
        let mut unverified_files: Vec<_> = session.iter_files().collect();
        let mut texts: Texts =
            unverified_files.iter().map(|&(path, document)| (path.into(), Arc::clone(document.text.raw()))).collect();
        self.complete_texts.retain(|path, _| texts.contains_key(path));
        let mut items_by_incomplete_file = BTreeMap::new();
        // Invalid settings hide the errors of the manifests, so this can take more than two checks.
        let is_loaded = loop {
            let is_loaded = self.update_items(&texts);
            let previous_texts = texts.clone();
            unverified_files.retain(|&(path, document)| {
                let Some(items) = diagnose_incomplete(path, document.text.content(), &self.items) else { return true };
                items_by_incomplete_file.insert(path, items);
                match self.complete_texts.get(path) {
                    Some(text) => _ = texts.insert(path.into(), Arc::clone(text)),
                    None if path.exists() => _ = texts.remove(path),
                    None => {}
                }
                false
            });
            if texts == previous_texts {
                break is_loaded;
            }
        };
        for (path, document) in unverified_files.into_iter().filter(|_| is_loaded) {
            self.complete_texts.insert(path.into(), Arc::clone(document.text.raw()));
        }
        self.items.retain(|item| item.path.as_deref().is_none_or(|path| !items_by_incomplete_file.contains_key(path)));
        self.items.extend(items_by_incomplete_file.into_values().flatten());
        self.checked_texts = texts;
        self.load_cache.evict_unused();
    }

    /// Returns `text`, which is that of the document at `path`, with the fixes that `check --fix` applies to it.
    pub(crate) fn apply_safe_fixes(&mut self, path: &Path, text: &str) -> Option<String> {
        let to_outcome = |mut report: Report| {
            for located in report.objects.iter_mut().flat_map(|object| &mut object.findings) {
                located.fix.take_if(|fix| resolve_path(Path::new(&fix.source.name)) != path);
            }
            CheckOutcome::new(&report, FixSelection { max_applicability: Applicability::Safe, tenant: None })
        };
        let mut texts = self.checked_texts.clone();
        // The last check can have used an earlier text, if this one is incomplete.
        texts.insert(path.into(), text.into());
        let outcome = self.run_pipeline(&texts, to_outcome).ok()?;
        let plan = FixPlan::build(outcome, |files| {
            texts.extend(files.values().map(|file| (path.into(), file.text.as_str().into())));
            self.run_pipeline(&texts, to_outcome)
        });
        // This restores `targets`, since the user may not apply the fixes.
        self.run_pipeline(&self.checked_texts.clone(), |_| ()).ok()?;
        plan.ok()?.files.into_values().next().map(|file| file.text)
    }

    /// Sets `items` and `notes`. Returns whether the project file, the settings and the context could be loaded.
    fn update_items(&mut self, texts: &Texts) -> bool {
        let result = self.run_pipeline(texts, |report| {
            let notes = report.notes.iter().filter(|note| note.kind.is_unchecked());
            (ReportItem::from_report(&report), notes.cloned().collect())
        });
        let is_loaded = result.is_ok();
        (self.items, self.notes) = result.unwrap_or_else(|errors| {
            (errors.iter().flat_map(|error| ReportItem::from_error(&convert_load_error(error))).collect(), Vec::new())
        });
        is_loaded
    }

    /// Returns the result of `convert` for the report of a check with `texts`.
    fn run_pipeline<T>(&mut self, texts: &Texts, convert: impl FnOnce(Report) -> T) -> Result<T, Vec<InputLoadError>> {
        let mut overlay = Overlay::with_read_log(Arc::clone(&self.read_log));
        texts.iter().for_each(|(path, text)| overlay.insert(path, Arc::clone(text)));
        let crds = CrdRegistry::built_in();
        let inputs = Inputs::load(InputOptions {
            cache: Some(&self.load_cache),
            ..InputOptions::new(slice::from_ref(&self.root), &crds, &overlay, &NoProgress)
        })?;
        // An editor starts the server for any directory with a YAML file.
        let options = CheckOptions {
            allow_empty: true,
            ..CheckOptions::new(get_rounded_time(), convert_collect_error, &NoProgress)
        };
        Ok(convert(Pipeline::with_cache(&inputs, options, &mut self.check_cache).run()))
    }
}

fn get_rounded_time() -> Timestamp {
    let seconds = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    Timestamp::from_unix((seconds - seconds % TIME_STEP_SECONDS) as i64)
}
