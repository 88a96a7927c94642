//! Warns of the fields that custom rules read, and that their kinds do not have.

use std::ops::Range;

use mcpg_cel::{KindSchema, TypeSelector, UnknownField};
use mcpg_policies::engine::pluralize_kind;
use mcpg_policies::value::CursorState;
use mcpg_policies::{Finding, GroupVersionKind, Level, Rule};
use mcpg_schema::{Crd, CrdRegistry, Schema};
use mcpg_yaml::SpannedValue;

use crate::highlight::{Highlight, HighlightTarget};
use crate::report::LocatedFinding;
use crate::resources::{is_kubernetes_kind, registered_resources};
use crate::settings::select_settings;
use crate::snippet::Snippet;
use crate::source::SourceFile;

/// How a message names the objects of a rule whose kinds are not known.
const ANY_KIND: &str = "a Kubernetes object";

/// Returns a warning for each field that an expression in the settings file `source` reads, and that its kinds lack in
/// all of `registries`. The path of a finding is that of the expression. Invalid settings have no warnings.
pub fn find_settings_warnings(source: &SourceFile, registries: &[&CrdRegistry]) -> Vec<LocatedFinding> {
    let text = source.text();
    let Some(document) = mcpg_yaml::parse_documents(text).ok().and_then(|mut documents| documents.pop()) else {
        return Vec::new();
    };
    let cursor_state = CursorState::default();
    let fields = mcpg_cel::find_unknown_fields(select_settings(cursor_state.root(&document)), &|selector| {
        resolve_schemas(registries, selector)
    });
    if fields.is_empty() {
        return Vec::new();
    }
    let spanned_documents = SpannedValue::parse_documents(text, 0..text.len());
    let locate_field = |field: UnknownField| {
        let find_range = |root| Highlight::find(root, field.path.segments(), HighlightTarget::Value).byte_range;
        let literal_range = spanned_documents.first().map(find_range).unwrap_or_default();
        let byte_range = find_name_range(&field, text, literal_range.clone()).unwrap_or(literal_range);
        let UnknownField { rule_id, path, expression, name, offset, message, help } = field;
        LocatedFinding {
            finding: Finding::new(Rule::new(&rule_id, Level::Warn), path, message, help),
            location: Some(source.locate_range(byte_range)),
            snippet: offset.map(|offset| Snippet::from_expression(&expression, offset..offset + name.len())),
            may_need_newer_crd: false,
            comparison: None,
            fix: None,
        }
    };
    let mut warnings: Vec<_> = fields.into_iter().map(locate_field).collect();
    warnings.sort_by(|left, right| left.location.cmp(&right.location));
    warnings
}

/// Returns the range of the name of `field` in `text`, which has its expression in `literal_range`.
///
/// YAML's quotes and line folding move the name, but do not change the number of its earlier occurrences.
fn find_name_range(field: &UnknownField, text: &str, literal_range: Range<usize>) -> Option<Range<usize>> {
    let occurrence = field.expression[..field.offset?].matches(&field.name).count();
    let (offset, _) = text[literal_range.clone()].match_indices(&field.name).nth(occurrence)?;
    Some(literal_range.start + offset..literal_range.start + offset + field.name.len())
}

/// Returns the schemas of the types that `selector` matches. Without a CRD, only the `metadata` of a kind is known.
fn resolve_schemas<'s>(registries: &[&'s CrdRegistry], selector: TypeSelector<'s>) -> Option<Vec<KindSchema<'s>>> {
    let without_crd = |kind| KindSchema { kind, schema: Schema::for_any_kind() };
    let find_crd_schemas = |is_match: &dyn Fn(&Crd) -> bool| {
        let crds = registries.iter().flat_map(|&registry| registry.filter_crds(is_match)).map(|crd| &**crd);
        let list_versions =
            |crd: &'s Crd| crd.versions.iter().map(|version| KindSchema { kind: &crd.kind, schema: &version.schema });
        crds.flat_map(list_versions).collect::<Vec<_>>()
    };
    let (schemas, kind) = match selector {
        TypeSelector::Kind { group: Some(""), kind: kind @ "Namespace" } => {
            return Some(vec![KindSchema { kind, schema: Schema::for_namespace() }]);
        }
        TypeSelector::Kind { group, kind } if exists_only_in_files(group, kind) => return None,
        // Without a group, `Service` also selects that of Kubernetes, although a CRD has the same kind.
        TypeSelector::Kind { group: None, kind } if is_core_kind(kind) => (Vec::new(), kind),
        TypeSelector::Kind { group, kind } => {
            (find_crd_schemas(&|crd| crd.kind == kind && group.is_none_or(|group| group == crd.group)), kind)
        }
        TypeSelector::Resource { group, plural } => {
            let get_plural = |crd: &Crd| crd.plural.clone().unwrap_or_else(|| pluralize_kind(&crd.kind));
            (find_crd_schemas(&|crd| crd.group == group && get_plural(crd) == plural), ANY_KIND)
        }
        TypeSelector::Any => (Vec::new(), ANY_KIND),
    };
    Some(if schemas.is_empty() { vec![without_crd(kind)] } else { schemas })
}

/// Returns whether the selected kind can be one that no API server serves, whose `metadata` can have any field.
fn exists_only_in_files(group: Option<&str>, kind: &str) -> bool {
    registered_resources().iter().any(|resource| {
        resource.plural.is_none() && resource.kind == kind && group.is_none_or(|group| group == resource.group)
    })
}

fn is_core_kind(kind: &str) -> bool {
    is_kubernetes_kind(&GroupVersionKind { group: "", version: "v1", kind })
}
