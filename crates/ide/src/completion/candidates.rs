//! Lists the keys and the values of a field, regardless of how the document is formatted.

use mcpg_policies::settings::WILDCARD_RULE_ID;
use mcpg_policies::value::{ExpectedType, Value};

use crate::descriptions::Descriptions;
use crate::document::Document;
use crate::field::{Field, Reference};
use crate::kinds::{KnownKind, TypeFields, list_kinds};
use crate::rules::{KnownRule, RuleSet, list_rules};

/// Whether a completion is a key or a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// A key of a mapping.
    Field,
    /// A scalar value.
    Value,
}

/// A key or a value that is valid in a field.
pub(super) struct Candidate {
    pub(super) value: Value<'static>,
    /// Whether it is a key whose value is a mapping or a list.
    pub(super) has_collection: bool,
    pub(super) detail: Option<String>,
    pub(super) documentation: Option<String>,
}

/// Returns the keys of the mapping `parent`. The required ones are first.
pub(super) fn list_keys(document: &Document, parent: &Field) -> Vec<Candidate> {
    if parent.is_rule_map() {
        let documentation = Some("Every rule that is not listed.".into());
        let wildcard = Candidate { documentation, ..Candidate::new(WILDCARD_RULE_ID.into()) };
        return list_rule_ids(document, RuleSet::Configurable).chain([wildcard]).collect();
    }
    let (required, optional): (Vec<_>, _) = parent.list_fields().partition(|field| field.is_required);
    required.iter().chain(&optional).map(Candidate::from_field).collect()
}

/// Returns the scalar values of `field`.
pub(super) fn list_values(document: &Document, field: &Field) -> Vec<Candidate> {
    match field.find_reference() {
        None => field.list_values().into_iter().map(Candidate::new).collect(),
        Some(Reference::Rule(rule_set)) => list_rule_ids(document, rule_set).collect(),
        Some(Reference::Kind(type_fields)) => {
            let kinds = select_kinds(document, |known| Some(known.group) == type_fields.find_group());
            kinds.iter().map(Candidate::from_kind).collect()
        }
        Some(Reference::ApiVersion(TypeFields { kind, .. })) => {
            let kinds = select_kinds(document, |known| Some(known.kind) == kind);
            let api_versions = kinds.iter().flat_map(KnownKind::list_api_versions);
            api_versions.map(|api_version| Candidate::new(api_version.into())).collect()
        }
    }
}

fn list_rule_ids(document: &Document, rule_set: RuleSet) -> impl Iterator<Item = Candidate> {
    list_rules(rule_set, document.find_settings_text()).map(|KnownRule { id, label, explanation, .. }| Candidate {
        detail: Some(label.into()),
        documentation: Some(explanation),
        ..Candidate::new(id.into())
    })
}

/// Returns the kinds that satisfy `is_match`, or every kind if none does.
fn select_kinds<'a>(document: &Document<'a>, is_match: impl Fn(&KnownKind) -> bool) -> Vec<KnownKind<'a>> {
    let mut kinds = list_kinds(document.crds);
    if kinds.iter().any(&is_match) {
        kinds.retain(is_match);
    }
    kinds
}

impl Candidate {
    fn new(value: Value<'static>) -> Self {
        Candidate { value, has_collection: false, detail: None, documentation: None }
    }

    fn from_field(field: &Field) -> Self {
        Candidate {
            value: field.name().to_owned().into(),
            has_collection: matches!(field.field_type.base_type(), ExpectedType::Object | ExpectedType::List),
            detail: Some(field.format_type()),
            documentation: field.format_documentation(),
        }
    }

    fn from_kind(known: &KnownKind) -> Self {
        Candidate {
            detail: known.list_api_versions().next(),
            documentation: Descriptions::from_kind(known.group, known.kind).text().map(String::from),
            ..Candidate::new(known.kind.to_owned().into())
        }
    }
}
