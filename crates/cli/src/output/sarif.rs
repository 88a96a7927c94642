//! The `sarif` format: SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use mcpg_check::{
    AccessChange, AccessChangeKind, ClusterNames, InputError, LocatedFinding, Note, ObjectRef, ObjectReport, Report,
    SourceFix, SourceLocation,
};
use mcpg_policies::engine::RuleMetadata;
use mcpg_policies::{Level, registry};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// The characters that are percent-encoded in the path of a URI.
const URI_PATH_ENCODE_SET: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn build_log(report: &Report) -> Value {
    let findings = report.findings().map(|(_, located)| located).chain(&report.settings_warnings);
    let rule_ids: BTreeSet<&str> = findings.map(|located| located.finding.rule.as_str()).collect();
    let results = report.settings_warnings.iter().map(build_settings_result).chain(report.findings().map(build_result));
    let access_changes = report.comparison.iter().flat_map(|comparison| &comparison.access_changes);
    let notifications = report.errors.iter().map(build_notification).chain(report.notes.iter().map(build_note));
    let notifications = notifications.chain(access_changes.map(build_access_notification));
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "mcpg-policy",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rule_ids.into_iter().map(build_rule_descriptor)),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": Value::from_iter(notifications),
            }],
            "results": Value::from_iter(results),
        }],
    });
    if let Some(tenant) = report.selected_tenant {
        log["runs"][0]["properties"] = json!({"tenant": tenant});
    }
    log
}

/// A custom rule has no metadata, so its descriptor contains only `id`.
fn build_rule_descriptor(id: &str) -> Value {
    let Some((_, RuleMetadata { rule, description, rationale, .. })) = registry::find_rule(id) else {
        return json!({"id": id});
    };
    json!({
        "id": id,
        "shortDescription": {"text": description},
        "fullDescription": {"text": rationale},
        "help": {"text": format!("{description} {rationale} Run `mcpg-policy explain {id}` for examples.")},
        "defaultConfiguration": {"level": to_sarif_level(rule.level)},
    })
}

fn build_result(
    (object, located @ LocatedFinding { finding, location, fix, .. }): (&ObjectReport, &LocatedFinding),
) -> Value {
    let mut location = location.as_ref().map_or_else(|| build_stored_location(object.object_ref), build_location);
    location["logicalLocations"] = json!([{"fullyQualifiedName": object.object_ref.to_string(), "kind": "resource"}]);
    let message = match object.cluster {
        Some(cluster) => format!("{} in {}: {located}", object.object_ref, ClusterNames(&[cluster])),
        None => format!("{}: {located}", object.object_ref),
    };
    let mut result = json!({
        "ruleId": finding.rule,
        "level": to_sarif_level(finding.level),
        "message": build_message(&message),
        "locations": [location],
    });
    for (key, name) in [("cluster", object.cluster), ("tenant", object.tenant())] {
        if let Some(name) = name {
            result["properties"][key] = name.into();
        }
    }
    if let Some(fix) = fix {
        result["fixes"] = json!([build_fix(fix)]);
    }
    result
}

fn build_fix(fix: &SourceFix) -> Value {
    let build_replacement = |(location, replacement): (SourceLocation, &str)| json!({"deletedRegion": build_region(&location), "insertedContent": {"text": replacement}});
    json!({
        "description": build_message(&fix.title),
        "artifactChanges": [{
            "artifactLocation": build_artifact_location(&fix.source.name),
            "replacements": Value::from_iter(fix.locate_edits().map(build_replacement)),
        }],
        "properties": {"applicability": fix.applicability},
    })
}

fn build_settings_result(LocatedFinding { finding, location, .. }: &LocatedFinding) -> Value {
    json!({
        "ruleId": finding.rule,
        "level": to_sarif_level(finding.level),
        "message": build_message(&finding.to_string()),
        "locations": build_locations(location),
    })
}

fn build_note(note: &Note) -> Value {
    json!({
        "level": if note.kind.is_unchecked() { "warning" } else { "note" },
        "message": build_message(&format!("{note:#}")),
        "properties": {"topic": note.kind},
    })
}

fn build_access_notification(change: &AccessChange) -> Value {
    json!({
        "level": if change.kind == AccessChangeKind::Widened { "warning" } else { "note" },
        "message": build_message(&format!("{}: {change}", change.kind.as_str())),
        "properties": {"accessChange": change},
    })
}

fn build_notification(error: &InputError) -> Value {
    let mut notification = json!({
        "level": "error",
        "message": build_message(&error.format_message()),
        "locations": build_locations(&error.locations),
    });
    if !error.clusters.is_empty() {
        notification["properties"] = json!({"clusters": error.clusters});
    }
    notification
}

/// Returns the distinct `locations`, as the SARIF schema requires, or the working directory if there are none.
fn build_locations<'l>(locations: impl IntoIterator<Item = &'l SourceLocation>) -> Value {
    match BTreeSet::from_iter(locations) {
        locations if locations.is_empty() => json!([{"physicalLocation": {"artifactLocation": {"uri": "."}}}]),
        locations => locations.into_iter().map(build_location).collect(),
    }
}

/// Returns a location for an object that no file declares, because code scanning rejects a result without a path.
fn build_stored_location(ObjectRef { kind, namespace, name, .. }: ObjectRef) -> Value {
    let path = Vec::from_iter(["cluster"].into_iter().chain(namespace).chain([kind, name])).join("/");
    json!({"physicalLocation": {
        "artifactLocation": {
            "uri": utf8_percent_encode(&path, URI_PATH_ENCODE_SET).to_string(),
            "description": {"text": "An object that the cluster stores"},
        },
        "region": {"startLine": 1},
    }})
}

fn build_location(location: &SourceLocation) -> Value {
    json!({"physicalLocation": {"artifactLocation": build_artifact_location(&location.file), "region": build_region(location)}})
}

fn build_artifact_location(file: &str) -> Value {
    let path = utf8_percent_encode(file, URI_PATH_ENCODE_SET);
    json!({"uri": if file.starts_with('/') { format!("file://{path}") } else { path.to_string() }})
}

fn build_region(SourceLocation { start, end, .. }: &SourceLocation) -> Value {
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

/// Escapes `[text](target)` in `text`, which is a link even in a plain text message.
fn build_message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn to_sarif_level(level: Level) -> &'static str {
    match level {
        Level::Deny => "error",
        Level::Warn => "warning",
    }
}
