//! Finds the source location of an object's fields.

use std::collections::HashMap;
use std::iter;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use mcpg_policies::Finding;
use mcpg_policies::display::Quoted;
use mcpg_policies::engine::builtin;
use mcpg_policies::value::{FieldPath, PathSegment, Value};
use mcpg_yaml::SpannedValue;

use crate::document::DocumentAddress;
use crate::free_form::is_declared_field;
use crate::highlight::{Highlight, HighlightTarget};
use crate::location::SourceLocation;
use crate::manifest::Manifest;
use crate::object_ref::ObjectRef;
use crate::patch::{find_operations, may_change_field};
use crate::report::LocatedFinding;
use crate::snippet::Snippet;
use crate::source::{KustomizeInput, SourceFile, SourceOrigin};
use crate::substitution::Variable;

/// The documents of a byte range. Each range is parsed once, without holding the lock of the cache.
type SharedDocuments<'a> = Arc<OnceLock<Vec<SpannedValue<'a>>>>;

/// Parses source texts again to get byte ranges, and caches the documents that several objects share.
#[derive(Default)]
pub(crate) struct Locator<'a> {
    /// Keyed by the memory address and the length of the parsed text.
    cache: Mutex<HashMap<(usize, usize), SharedDocuments<'a>>>,
}

/// A document that declares or patches an object.
#[derive(Clone, Copy)]
struct Declaration<'d> {
    source: &'d SourceFile,
    root: &'d SpannedValue<'d>,
}

impl<'a> Locator<'a> {
    /// Adds the location and the snippet to each of `findings` on `object`, which was parsed from `source`.
    pub(crate) fn locate_findings(
        &self,
        source: &'a SourceFile,
        object: &Manifest,
        findings: Vec<Finding>,
    ) -> Vec<LocatedFinding> {
        if findings.is_empty() {
            return Vec::new();
        }
        let unrecognized_paths = object.find_unrecognized_field_paths();
        self.with_declarations(source, object, |declarations| {
            let locate_finding = |finding: Finding| {
                let is_unknown_field = finding.rule == builtin::UNKNOWN_FIELD.id;
                let may_need_newer_crd = is_unknown_field && unrecognized_paths.contains(&finding.path);
                let target = if is_unknown_field { HighlightTarget::Key } else { HighlightTarget::Value };
                // An error of the substitution is corrected in the expression.
                let variable = object
                    .substitution
                    .as_ref()
                    .filter(|_| !is_unknown_field && finding.rule != builtin::FLUX_SUBSTITUTION.id);
                let (location, snippet) = match variable.and_then(|result| result.find_defining_variable(&finding.path))
                {
                    Some(Variable { location: location @ Some(_), snippet, .. }) => (location.clone(), snippet.clone()),
                    _ => locate_field(declarations, source, object, &finding.path, target, &finding.message),
                };
                LocatedFinding { finding, location, snippet, may_need_newer_crd, comparison: None, fix: None }
            };
            findings.into_iter().map(locate_finding).collect()
        })
    }

    /// Returns the location and the snippet of the field at each of `paths` in `object`.
    pub(crate) fn locate_fields(
        &self,
        source: &'a SourceFile,
        object: &Manifest,
        paths: &[FieldPath],
        target: HighlightTarget,
    ) -> Vec<(Option<SourceLocation>, Option<Snippet>)> {
        self.with_declarations(source, object, |declarations| {
            paths.iter().map(|path| locate_field(declarations, source, object, path, target, "")).collect()
        })
    }

    /// Calls `visit` with the file and the byte range of the field at `path`. Returns `None` if no file has it.
    pub(crate) fn with_field<T>(
        &self,
        source: &'a SourceFile,
        object: &Manifest,
        path: &FieldPath,
        visit: impl FnOnce(&SourceFile, Range<usize>) -> T,
    ) -> Option<T> {
        self.with_declarations(source, object, |declarations| {
            let (Declaration { source, root }, path) =
                find_defining_node(declarations, &object.value, path.segments())?;
            Some(visit(source, Highlight::find(root, path, HighlightTarget::Value).byte_range))
        })
    }

    /// Returns the location of the name of `object`, or `None` if an API server listed it.
    pub(crate) fn locate_object(&self, source: &'a SourceFile, object: &Manifest) -> Option<SourceLocation> {
        let name_path = FieldPath::from_dotted("metadata.name");
        self.with_declarations(source, object, |declarations| match declarations.first() {
            Some(Declaration { source, root }) => Some(
                source.locate_range(Highlight::find(root, name_path.segments(), HighlightTarget::Value).byte_range),
            ),
            None => locate_file_start(source),
        })
    }

    /// Returns the address of the rendered `object` in `file`, which declares it.
    pub(crate) fn find_address(&self, file: &'a SourceFile, object: &Manifest) -> Option<DocumentAddress> {
        let documents = self.parse_cached(file, 0..file.text().len());
        let (documents, byte_ranges) = (documents.get()?, mcpg_yaml::split_documents(file.text()));
        let root = find_matching_document(documents, object)?;
        let item_index = documents.iter().find_map(|document| document.get("items")?.items().element_offset(root));
        Some(DocumentAddress {
            byte_range: byte_ranges.into_iter().find(|range| range.contains(&root.span.start))?,
            document_index: 0,
            item_path: item_index
                .map_or(Vec::new(), |index| vec![PathSegment::Key("items".into()), PathSegment::Index(index)]),
        })
    }

    /// Returns whether a patch can change the field at `path` in `object`, or a field below it.
    pub(crate) fn is_patched(&self, source: &'a SourceFile, object: &Manifest, path: &[PathSegment]) -> bool {
        self.with_declarations(source, object, |declarations| {
            declarations.iter().skip(1).any(|patch| may_change_field(patch.root, path))
        })
    }

    /// Calls `visit` with the document that declares `object`, followed by the patches to it. The slice is empty if no
    /// file declares `object`.
    fn with_declarations<T>(
        &self,
        source: &'a SourceFile,
        object: &Manifest,
        visit: impl FnOnce(&[Declaration]) -> T,
    ) -> T {
        match &source.origin {
            SourceOrigin::ApiServer => visit(&[]),
            SourceOrigin::Rendered(inputs) => {
                let Some((declaring_file, _)) = object.find_declaring_file(inputs) else { return visit(&[]) };
                let ObjectRef { kind, name, .. } = object.object_ref();
                let patches = inputs.iter().filter_map(|input| match input {
                    KustomizeInput::Patch { target: None, source } => Some((&**source, false)),
                    KustomizeInput::Patch { target: Some(target), source } => {
                        target.matches(kind, name).then_some((&**source, true))
                    }
                    KustomizeInput::Resource { .. } => None,
                });
                let files: Vec<_> = iter::once((declaring_file, false))
                    .chain(patches)
                    .map(|(source, has_target)| (source, has_target, self.parse_cached(source, 0..source.text().len())))
                    .collect();
                let declarations = files.iter().filter_map(|(source, has_target, documents)| {
                    let documents = documents.get()?;
                    let root = if *has_target { documents.first() } else { find_matching_document(documents, object) };
                    Some(Declaration { source, root: root? })
                });
                visit(&declarations.collect::<Vec<_>>())
            }
            SourceOrigin::Explicit | SourceOrigin::Discovered => {
                let address = &object.address;
                let is_shared = address.is_in_unsplit_list() || address.document_index > 0;
                let documents =
                    if is_shared { self.parse_cached(source, address.byte_range.clone()) } else { Arc::default() };
                let documents =
                    documents.get_or_init(|| SpannedValue::parse_documents(source.text(), address.byte_range.clone()));
                let document = documents.get(address.document_index);
                let root = document.and_then(|document| document.find_path(&address.item_path).ok());
                visit(root.map(|root| Declaration { source, root }).as_slice())
            }
        }
    }

    /// Returns the documents in `byte_range` of `source`, and parses them if they are not cached.
    fn parse_cached(&self, source: &'a SourceFile, byte_range: Range<usize>) -> SharedDocuments<'a> {
        let (text, start) = (source.text(), byte_range.start);
        let key = (text.as_ptr().addr() + start, byte_range.len());
        let documents = Arc::clone(self.cache.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        documents.get_or_init(|| {
            let ranges = mcpg_yaml::split_documents(&text[byte_range]).into_iter();
            ranges
                .flat_map(|range| SpannedValue::parse_documents(text, start + range.start..start + range.end))
                .collect()
        });
        documents
    }
}

/// Returns the location and the snippet of the field at `path` in `object`, which was parsed from `source`.
///
/// The snippet has a free-form value only if `message` quotes it.
fn locate_field(
    declarations: &[Declaration],
    source: &SourceFile,
    object: &Manifest,
    path: &FieldPath,
    target: HighlightTarget,
    message: &str,
) -> (Option<SourceLocation>, Option<Snippet>) {
    let path = path.segments();
    let Some((Declaration { source, root }, relative_path)) = find_defining_node(declarations, &object.value, path)
    else {
        return (locate_file_start(source), None);
    };
    let highlight = Highlight::find(root, relative_path, target);
    let text = highlight.field.as_scalar().and_then(Value::as_str);
    let is_quoted = text.is_some_and(|text| message.contains(&Quoted(text).to_string()));
    let snippet = Snippet::new(source.text(), &highlight, is_quoted || is_declared_field(object, path));
    (Some(source.locate_range(highlight.byte_range)), Some(snippet))
}

/// Returns the location for an object that no file declares, such as one that a kustomization generates.
fn locate_file_start(source: &SourceFile) -> Option<SourceLocation> {
    (!matches!(source.origin, SourceOrigin::ApiServer)).then(|| source.locate_offset(0))
}

/// Returns the document or list item that best matches the rendered `object`, whose name can have gained a prefix or a
/// suffix. The longest name is preferred, and then an equal namespace.
fn find_matching_document<'d>(documents: &'d [SpannedValue<'d>], object: &Manifest) -> Option<&'d SpannedValue<'d>> {
    let object_ref = object.object_ref();
    let compute_match_score = |candidate: &SpannedValue| {
        // Only the text before a variable is compared.
        let name =
            candidate.get_str("metadata.name")?.split("${").next().filter(|name| object_ref.name.contains(name))?;
        let has_same_namespace = candidate.get_str("metadata.namespace") == object_ref.namespace;
        (candidate.get_str("kind") == Some(object_ref.kind)).then_some((name.len(), has_same_namespace))
    };
    documents
        .iter()
        .flat_map(|document| iter::once(document).chain(document.get("items").map_or(&[][..], SpannedValue::items)))
        .filter_map(|candidate| Some((compute_match_score(candidate)?, candidate)))
        .max_by_key(|(match_score, _)| *match_score)
        .map(|(_, document)| document)
}

/// Returns the last patch that sets `path` to its final value in `object`, or else the first of `declarations`, and the
/// path of the field in it. For a JSON patch, the root is a field of the operation.
fn find_defining_node<'d, 'p>(
    declarations: &[Declaration<'d>],
    object: &Value,
    path: &'p [PathSegment],
) -> Option<(Declaration<'d>, &'p [PathSegment])> {
    let (base, patches) = declarations.split_first()?;
    let final_value = object.find_path(path);
    let is_defining = |field: &SpannedValue| match (field.as_scalar(), final_value) {
        (Some(Value::String(patched_text)), _) if patched_text.contains("${") => true,
        (Some(Value::Null), None) => true,
        // kustomize trims the text of a patch, and with it a block scalar at its end.
        (Some(Value::String(patched_text)), Some(Value::String(text))) => patched_text.trim_end() == text.trim_end(),
        (Some(patched_value), Some(final_value)) => patched_value == final_value,
        // A list or mapping can be merged from several documents, so a patch defines it only if the base lacks it.
        _ => base.root.find_path(path).is_err(),
    };
    let find_in_patch = |patch: &Declaration<'d>| {
        if patch.root.find_path(path).is_ok_and(is_defining) {
            return Some((*patch, path));
        }
        let operation = find_operations(patch.root, path).rfind(|operation| {
            match operation.node.find_path(&path[operation.depth..]) {
                Ok(field) if operation.has_value => is_defining(field),
                _ => final_value.is_none() && base.root.find_path(path).is_ok(),
            }
        })?;
        Some((Declaration { root: operation.node, ..*patch }, &path[operation.depth..]))
    };
    patches.iter().rev().find_map(find_in_patch).or(Some((*base, path)))
}
