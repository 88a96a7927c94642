//! Edits the settings in memory, and records what changed.

use std::collections::{BTreeSet, HashSet};

use mcpg_check::waiver::{self, ExceptionStatus, UnsupportedLayoutError, Waiver, WaiverTerms};
use mcpg_check::{ExitStatus, LocatedFinding, ObjectRef, ObjectReport, SourceFile};
use mcpg_policies::display::Sanitized;
use mcpg_policies::settings::Exception;
use mcpg_policies::{Finding, registry};

use super::selection::SelectionArgs;
use super::subject::Subject;
use crate::clock::get_current_time;
use crate::error::{CliError, Result};
use crate::output::format_count;

pub(super) struct SettingsUpdate<'a> {
    pub(super) settings: SourceFile,
    /// The lines to print once `settings` is written.
    pub(super) log: Vec<String>,
    /// [`ExitStatus::Denied`] if a selected denial remains.
    pub(super) status: ExitStatus,
    selection: &'a SelectionArgs,
}

impl<'a> SettingsUpdate<'a> {
    pub(super) fn new(settings: SourceFile, selection: &'a SelectionArgs) -> Self {
        SettingsUpdate { settings, log: Vec::new(), status: ExitStatus::Passed, selection }
    }

    /// Removes the selected exceptions that have expired, or that `subject` shows to be unused.
    pub(super) fn prune_exceptions(&mut self, subject: &mut Subject) -> Result<()> {
        let (mut obsolete_indexes, mut has_unevaluated_object) = (Vec::new(), false);
        subject.evaluate(&self.settings, |policy, report, coverage| {
            let selection = self.selection.resolve(policy, report)?;
            for (exception, status) in waiver::classify_exceptions(policy, report, coverage, get_current_time()) {
                let label = match status {
                    _ if !selection.contains_exception(exception) => continue,
                    ExceptionStatus::Used => continue,
                    ExceptionStatus::Expired => "expired",
                    ExceptionStatus::Unused => "unused",
                    ExceptionStatus::ObjectNotEvaluated => "kept, object not evaluated",
                    ExceptionStatus::RuleNotEvaluated => "kept, rule not evaluated",
                };
                self.log.push(format!("{label}: {}", format_exception(exception)));
                has_unevaluated_object |= status == ExceptionStatus::ObjectNotEvaluated;
                if matches!(status, ExceptionStatus::Expired | ExceptionStatus::Unused) {
                    obsolete_indexes.push(exception.index);
                }
            }
            Ok(())
        })?;
        let file_name = Sanitized(&self.settings.name);
        self.log.push(format!("Removed {} from {file_name}.", format_count(obsolete_indexes.len(), "exception")));
        if has_unevaluated_object {
            self.log.push(
                "note: an object is not evaluated if it is malformed, or can come from another repository, a remote chart \
                 or the context. With --cluster and no path, every stored object is."
                    .into(),
            );
        }
        self.replace_text(waiver::remove_exceptions(&self.settings, obsolete_indexes))
    }

    /// Adds an exception for each selected denial of `subject`.
    ///
    /// A waived denial can reveal another, so `subject` is evaluated again until there is no new one.
    pub(super) fn waive_denials(&mut self, subject: &mut Subject, terms: WaiverTerms) -> Result<()> {
        let (mut waived, mut remaining_lines) = (HashSet::new(), BTreeSet::new());
        while let Some(edited_text) = subject.evaluate(&self.settings, |policy, report, _| {
            let selection = self.selection.resolve(policy, report)?;
            let is_selected = |(object, located): &(&ObjectReport, &LocatedFinding)| {
                let ObjectRef { kind, namespace, name, .. } = object.object_ref;
                located.finding.is_denial() && selection.contains(&located.finding.rule, kind, namespace, name)
            };
            let denials = || report.findings().filter(is_selected);
            remaining_lines =
                denials().map(|(object, located)| format_denial(object.object_ref, &located.finding)).collect();
            let mut waivers = waiver::collect_waivers(denials());
            waivers.retain(|Waiver { object_ref, finding, .. }| {
                waived.insert((finding.rule.clone(), object_ref.to_string(), finding.violation.clone()))
            });
            let format_waiver =
                |waiver: &Waiver| format!("waived: {}", format_denial(waiver.object_ref, waiver.finding));
            self.log.extend(waivers.iter().map(format_waiver));
            Ok((!waivers.is_empty()).then(|| waiver::add_exceptions(&self.settings, &waivers, terms)))
        })? {
            self.replace_text(edited_text)?;
        }

        self.log.extend(remaining_lines.iter().map(|line| format!("denied: {line}")));
        let (count, file_name) = (format_count(waived.len(), "exception"), Sanitized(&self.settings.name));
        self.log.push(format!("Added {count} to {file_name}, until {}.", terms.until));
        self.log.extend(format_upstream_note(waived.iter().map(|(rule_id, ..)| rule_id.as_str())));
        if !remaining_lines.is_empty() {
            self.status = ExitStatus::Denied;
            self.log.push(format!(
                "{} cannot be waived: an exception needs a well-formed object with a known name and namespace.",
                format_count(remaining_lines.len(), "denial")
            ));
        }
        Ok(())
    }

    fn replace_text(&mut self, edited_text: std::result::Result<String, UnsupportedLayoutError>) -> Result<()> {
        let name = self.settings.name.clone();
        let text =
            edited_text.map_err(|error| CliError::new(format!("cannot update {}: {error}", Sanitized(&name))))?;
        self.settings = SourceFile::new(name, text);
        Ok(())
    }
}

fn format_denial(object_ref: ObjectRef, Finding { rule, path, message, .. }: &Finding) -> String {
    format!("[{rule}] {object_ref}: {path}: {message}")
}

fn format_exception(Exception { rule_id, kind, namespace, name, reason, .. }: &Exception) -> String {
    let (kind, name) = (kind.as_deref().unwrap_or("object"), name.as_deref().unwrap_or("*"));
    let object_ref = ObjectRef { group: "", kind, namespace: namespace.as_deref(), name };
    format!("[{}] {object_ref}: {}", Sanitized(rule_id), Sanitized(reason))
}

/// Returns a note on those of `rule_ids` that another webhook enforces too, if there are any.
fn format_upstream_note<'r>(rule_ids: impl Iterator<Item = &'r str>) -> Option<String> {
    let is_enforced_upstream = |id: &&str| registry::find_rule(id).is_some_and(|(_, rule)| rule.enforced_upstream);
    let id_list = Vec::from_iter(rule_ids.filter(is_enforced_upstream).collect::<BTreeSet<_>>()).join(", ");
    (!id_list.is_empty()).then(|| format!("note: no exception applies to the operator's own validation of {id_list}"))
}
