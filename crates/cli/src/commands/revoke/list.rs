//! Appends an entry to the source text of an MCPGRevocationList, and preserves every other character.

use mcpg_policies::GroupVersionKind;
use mcpg_policies::model::revocation_list::{DEFAULT_NAME, RESOURCE, normalize_hash};
use mcpg_policies::value::{FieldPath, Value};
use mcpg_yaml::{
    EditOperation, EditableDocument, FieldEdit, YamlError, load_documents, parse_documents, split_documents,
};

use super::entry::RevocationEntry;

const REVOCATIONS_PATH: &str = "spec.revocations";

/// The reason why an entry cannot be appended to a file.
#[derive(Debug, thiserror::Error)]
pub(super) enum AppendError {
    #[error(transparent)]
    Syntax(#[from] YamlError),
    #[error("it contains no {}", RESOURCE.kind)]
    NoList,
    #[error("it contains several lists, and none is named {DEFAULT_NAME}")]
    AmbiguousList,
    #[error("its spec.version is {0}, and gateways read only format 1")]
    UnsupportedVersion(i64),
    #[error("{REVOCATIONS_PATH} is not a list")]
    InvalidRevocations,
    #[error("{digest} is already revoked")]
    Duplicate { digest: String },
    #[error("its YAML layout is not supported. Run the command without --list, and add the printed entry manually")]
    UnsupportedLayout,
}

/// The result of [`append_entry`].
#[derive(Debug)]
pub(super) struct EditedFile {
    pub(super) text: String,
    /// The `metadata.name` of the list that has the entry, or an empty string if it has none.
    pub(super) list_name: String,
}

/// Returns `text` with `entry` appended to its revocation list.
pub(super) fn append_entry(text: &str, entry: &RevocationEntry) -> Result<EditedFile, AppendError> {
    let documents = parse_documents(text)?;
    let list_index = find_list_index(&documents)?;
    validate_list(&documents[list_index], &entry.artifact_sha256)?;
    let list_name = documents[list_index].get_str("metadata.name").unwrap_or_default().into();

    let entry_json = serde_json::to_vec(entry).expect("an entry contains only strings");
    let entry = Value::from_json(&entry_json).expect("serde_json writes valid JSON");
    let edit =
        FieldEdit { path: FieldPath::from_dotted(REVOCATIONS_PATH), operation: EditOperation::Append(vec![entry]) };
    split_documents(text)
        .into_iter()
        .filter(|byte_range| load_documents(text, byte_range.clone()).is_ok_and(|loaded| !loaded.documents.is_empty()))
        .nth(list_index)
        .and_then(|byte_range| EditableDocument::parse(text, byte_range)?.apply_edit(edit))
        .map(|text| EditedFile { text, list_name })
        .ok_or(AppendError::UnsupportedLayout)
}

/// Returns the index of the only revocation list in `documents`, or else of the one that gateways use by default.
fn find_list_index(documents: &[Value]) -> Result<usize, AppendError> {
    let is_list = |index: &usize| RESOURCE.matches(&GroupVersionKind::from_object(&documents[*index]));
    let is_default = |index: &usize| documents[*index].get_str("metadata.name") == Some(DEFAULT_NAME);
    let list_indexes: Vec<_> = (0..documents.len()).filter(is_list).collect();
    match list_indexes[..] {
        [] => Err(AppendError::NoList),
        [index] => Ok(index),
        _ => list_indexes.into_iter().find(is_default).ok_or(AppendError::AmbiguousList),
    }
}

/// Fails unless an entry for `digest` can be added to `list`.
fn validate_list(list: &Value, digest: &str) -> Result<(), AppendError> {
    if let Some(version) = list.get_path("spec.version").and_then(Value::as_i64).filter(|&version| version != 1) {
        return Err(AppendError::UnsupportedVersion(version));
    }
    let entries = match list.get_path(REVOCATIONS_PATH) {
        Some(entries) => entries.as_list().ok_or(AppendError::InvalidRevocations)?,
        None => &[],
    };
    let mut listed_digests = entries.iter().filter_map(|entry| entry.get_str("artifactSha256"));
    if listed_digests.any(|listed_digest| normalize_hash(listed_digest) == digest) {
        return Err(AppendError::Duplicate { digest: digest.into() });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    const HEADER: &str = "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGRevocationList\n";
    const BLOCK_ENTRY: &str = "- artifactSha256: ab\n  reason: leak\n  revokedAt: now\n";
    const FLOW_ENTRY: &str = "{artifactSha256: ab, reason: leak, revokedAt: now}";
    const JSON_ENTRY: &str = r#"{"artifactSha256": "ab", "reason": "leak", "revokedAt": "now"}"#;

    fn append_test_entry(text: &str) -> Result<String, AppendError> {
        let entry = RevocationEntry { artifact_sha256: "ab".into(), reason: "leak".into(), revoked_at: "now".into() };
        append_entry(text, &entry).map(|edited| edited.text)
    }

    /// Asserts that `input` becomes `expected`, with either line ending. In `expected`, `@` stands for [`BLOCK_ENTRY`],
    /// indented to the column of the `@`.
    #[track_caller]
    fn assert_edit(input: &str, expected: &str) {
        let expand_line =
            |line: &str| line.find('@').map_or(line.into(), |column| textwrap::indent(BLOCK_ENTRY, &line[..column]));
        let expected: String = expected.split_inclusive('\n').map(expand_line).collect();
        for line_ending in ["\n", "\r\n"] {
            let build_document = |body: &str| format!("{HEADER}{body}").replace('\n', line_ending);
            assert_eq!(append_test_entry(&build_document(input)).unwrap(), build_document(&expected));
        }
    }

    #[test]
    fn entry_is_inserted_between_last_item_and_trailing_comment() {
        assert_edit(
            "spec:\n  revocations:\n  # first\n  - {reason: a} # why\n\n  # the format\n  version: 1\n",
            "spec:\n  revocations:\n  # first\n  - {reason: a} # why\n  @\n\n  # the format\n  version: 1\n",
        );
        assert_edit(
            "spec:\n  revocations:\n    - reason: |\n        # text\n---\n# next\na: 1\n",
            "spec:\n  revocations:\n    - reason: |\n        # text\n    @\n---\n# next\na: 1\n",
        );
        assert_edit("spec:\n  revocations:\n    - reason: a", "spec:\n  revocations:\n    - reason: a\n    @");
    }

    #[test]
    fn list_is_created_when_empty_or_absent() {
        assert_edit("spec:\n  revocations: [] # none\n", "spec:\n  revocations: # none\n    @");
        assert_edit("spec:\n  revocations:\n", "spec:\n  revocations:\n    @");
        assert_edit("spec:\n  version: 1\n", "spec:\n  version: 1\n  revocations:\n    @");
        assert_edit("spec: {}\n", "spec:\n  revocations:\n    @");
        assert_edit("", "spec:\n  revocations:\n    @");
    }

    #[test]
    fn flow_style_and_json_are_preserved() {
        assert_edit("spec: {revocations: [{a: 1}]}\n", &format!("spec: {{revocations: [{{a: 1}}, {FLOW_ENTRY}]}}\n"));
        let build_json = |spec: &str| {
            format!(r#"{{"apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGRevocationList", "spec": {{{spec}}}}}"#)
        };
        let field = format!(r#""revocations": [{JSON_ENTRY}]"#);
        for (input, expected) in
            [(r#""revocations": []"#, &field), ("", &field), (r#""version": 1"#, &format!(r#""version": 1, {field}"#))]
        {
            assert_eq!(append_test_entry(&build_json(input)).unwrap(), build_json(expected));
        }
    }

    #[test]
    fn duplicate_is_rejected_in_any_case() {
        let result = append_test_entry(&format!("{HEADER}spec: {{revocations: [{{artifactSha256: ' AB'}}]}}"));
        assert_matches!(result, Err(AppendError::Duplicate { digest }) if digest == "ab");
    }

    #[test]
    fn list_with_unsupported_version_is_rejected() {
        let result = append_test_entry(&format!("{HEADER}spec: {{version: 2}}"));
        assert_matches!(result, Err(AppendError::UnsupportedVersion(2)));
    }

    #[test]
    fn aliased_list_is_rejected() {
        let result = append_test_entry(&format!("{HEADER}spec:\n  revocations: &all\n    - a: 1\n  copy: *all\n"));
        assert_matches!(result, Err(AppendError::UnsupportedLayout));
    }
}
