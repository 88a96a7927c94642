//! The list that `uses` and `revoke` print.

use std::collections::HashSet;

use clap::ValueEnum;
use mcpg_check::{ExitStatus, InputError, NoteKind, Notes, ObjectUse, PluginUsage};
use mcpg_policies::display::Sanitized;
use mcpg_policies::graph::{PLUGIN_USER_RESOURCES, UseStatus};
use serde::Serialize;
use serde_json::json;

use super::count::format_count;
use super::format::{print_errors, write_json};
use super::stream::{escape_ci_commands, print_stdout};
use super::style::{BOLD, ERROR_STYLE};
use super::table::format_table;
use crate::error::Result;
use crate::hint::format_note;

/// The noun for each of [`PLUGIN_USER_RESOURCES`].
const RESOURCE_NOUNS: [&str; PLUGIN_USER_RESOURCES.len()] = ["plugin", "plugin set", "coordinator", "gateway"];

/// The statuses that neither confirm nor exclude a use, each with its cause.
const UNDECIDED_STATUSES: [(UseStatus, &str); 3] = [
    (UseStatus::WithheldValue, "a value is encrypted, an unknown variable, or withheld from a snapshot"),
    (UseStatus::UnknownHash, "another image or a file may have the same bytes, and no status.resolvedDigest decides"),
    (UseStatus::MissingObject, "the context lacks an object that is referred to"),
];

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum UsageFormat {
    /// A table, followed by notes and a summary
    #[default]
    Text,
    /// One JSON object with uses, hashes, notes and errors
    Json,
}

/// The result of a search, and what it could not see.
pub(crate) struct UsageReport<'a> {
    pub(crate) usage: PluginUsage<'a>,
    pub(crate) input_notes: &'a Notes,
    pub(crate) errors: &'a [InputError],
    /// Whether the uses that are not confirmed are listed. Otherwise they are only counted.
    pub(crate) lists_all: bool,
}

#[derive(Serialize)]
struct UsageNote {
    topic: serde_json::Value,
    message: String,
    /// Whether an object that is not confirmed can load the artifact.
    #[serde(skip)]
    is_gap: bool,
}

impl UsageFormat {
    /// Prints `report` to standard output and its errors to standard error, and returns its status.
    pub(crate) fn print_report(self, report: &UsageReport) -> Result<ExitStatus> {
        print_errors(report.errors);
        print_stdout(|writer| match self {
            Self::Text => writeln!(writer, "{}", escape_ci_commands(&report.format_text())),
            Self::Json => write_json(writer, &report.to_json()),
        })?;
        Ok(if report.errors.is_empty() { ExitStatus::Passed } else { ExitStatus::Incomplete })
    }
}

impl UsageReport<'_> {
    /// Formats the table, the hashes, the notes and a summary line.
    pub(crate) fn format_text(&self) -> String {
        let format_row = |ObjectUse { cluster, object, tenant, via, status, .. }: &ObjectUse| {
            let sanitize = |name: Option<&str>| Sanitized(name.unwrap_or_default()).to_string();
            let status = if self.lists_all { get_status_name(*status) } else { "" };
            [sanitize(*cluster), object.to_string(), sanitize(tenant.as_deref()), status.into(), via.clone()]
        };
        let rows: Vec<_> = self.list_selected_uses().map(format_row).collect();
        let table = (!rows.is_empty()).then(|| format_table(["CLUSTER", "OBJECT", "TENANT", "STATUS", "VIA"], &rows));
        let hashes = self.usage.hashes.iter().map(|hash| format!("{BOLD}SHA-256{BOLD:#}: {hash}"));
        let notes = self.list_notes().into_iter().map(|note| format!("{BOLD}note{BOLD:#}: {}", note.message));
        Vec::from_iter(table.into_iter().chain(hashes).chain(notes).chain([self.format_summary()])).join("\n")
    }

    fn to_json(&self) -> serde_json::Value {
        let convert_use = |ObjectUse { cluster, object, tenant, via, status, .. }: &ObjectUse| {
            json!({
                "cluster": cluster, "kind": object.kind, "namespace": object.namespace, "name": object.name,
                "tenant": tenant, "via": via, "status": get_status_name(*status),
            })
        };
        json!({
            "uses": Vec::from_iter(self.list_selected_uses().map(convert_use)),
            "hashes": self.usage.hashes,
            "complete": self.is_complete(),
            "notes": self.list_notes(),
            "errors": self.errors,
        })
    }

    fn list_selected_uses(&self) -> impl Iterator<Item = &ObjectUse<'_>> {
        self.usage.uses.iter().filter(|object_use| self.lists_all || object_use.status == UseStatus::Confirmed)
    }

    /// Returns whether every object of the context that is not confirmed is known not to load the artifact.
    fn is_complete(&self) -> bool {
        self.errors.is_empty() && !self.list_notes().iter().any(|note| note.is_gap)
    }

    fn format_summary(&self) -> String {
        let confirmed_uses = self.usage.filter_by_status(UseStatus::Confirmed);
        let objects: HashSet<_> = confirmed_uses.map(|object_use| (object_use.cluster, object_use.object)).collect();
        let counts = PLUGIN_USER_RESOURCES.iter().zip(RESOURCE_NOUNS).map(|(resource, noun)| {
            format_count(objects.iter().filter(|(_, object)| object.kind == resource.kind).count(), noun)
        });
        let counts = Vec::from_iter(counts).join(", ");
        match (self.is_complete(), objects.is_empty()) {
            (true, true) => "Nothing in the context loads this artifact.".into(),
            (true, false) => format!("{BOLD}Found{BOLD:#}: {counts}"),
            (false, _) => format!("{ERROR_STYLE}Incomplete{ERROR_STYLE:#}: at least {counts}"),
        }
    }

    fn list_notes(&self) -> Vec<UsageNote> {
        let mut notes = Vec::new();
        let mut add_note = |topic, message, is_gap| notes.push(UsageNote { topic, message, is_gap });
        if self.usage.is_manifest_digest {
            let message = "the argument is the digest of an image manifest, which revokes nothing";
            add_note(json!("manifestDigest"), message.into(), false);
        }
        if self.usage.hashes.is_empty() {
            let message = "the SHA-256 is unknown, so only images were compared. The operator reports it in \
                           status.resolvedDigest: add --cluster, or a snapshot with --context";
            add_note(json!("unresolved"), message.into(), false);
        }
        if !self.usage.has_candidates {
            add_note(json!("noObjects"), "the context has no plugin, plugin set, coordinator or gateway".into(), true);
        }
        let hint = if self.lists_all { "" } else { ". To list them, run `uses` with --all" };
        for (status, cause) in UNDECIDED_STATUSES {
            if let count @ 1.. = self.usage.filter_by_status(status).count() {
                let message = format!("{} not confirmed or excluded: {cause}{hint}", format_count(count, "use"));
                add_note(json!(get_status_name(status)), message, true);
            }
        }
        if let count @ 1.. = self.usage.filter_by_status(UseStatus::Disabled).count() {
            let message = format!("{} through a disabled entry of a plugin set{hint}", format_count(count, "use"));
            add_note(json!(get_status_name(UseStatus::Disabled)), message, false);
        }
        // A constraint of a schema has no effect on what an object loads.
        let is_gap = |kind: NoteKind| kind.is_unchecked() && kind != NoteKind::Schema || kind == NoteKind::Excluded;
        for note in self.input_notes.iter().filter(|note| is_gap(note.kind)) {
            add_note(json!(note.kind), format_note(note), true);
        }
        notes
    }
}

fn get_status_name(status: UseStatus) -> &'static str {
    match status {
        UseStatus::Confirmed => "confirmed",
        UseStatus::WithheldValue => "withheldValue",
        UseStatus::UnknownHash => "unknownHash",
        UseStatus::MissingObject => "missingObject",
        UseStatus::Disabled => "disabled",
    }
}
