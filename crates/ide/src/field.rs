//! What is known about one field of a document: its type, its description and its values.

use mcpg_policies::rules::{ALLOWED_VALUES, AllowedValues};
use mcpg_policies::settings::SettingType;
use mcpg_policies::value::{ExpectedType, Value};
use mcpg_schema::{CrdRegistry, Schema};

use crate::descriptions::Descriptions;
use crate::document::DocumentKind;
use crate::field_type::{FieldType, Property};
use crate::kinds::TypeFields;
use crate::markdown::{format_code, join_paragraphs};
use crate::rules::RuleSet;

/// A field, a list item, or the root of a document or an object.
#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub(crate) field_type: FieldType<'a>,
    pub(crate) is_required: bool,
    /// One or two sentences of Markdown. A field that no type declares has none.
    pub(crate) description: Option<&'static str>,
    pub(crate) descriptions: Descriptions,
    root: Root<'a>,
    /// The keys from `root`, without list indexes.
    path: Vec<&'a str>,
}

/// What the path of a [`Field`] starts at.
#[derive(Clone, Copy)]
enum Root<'a> {
    /// A Kubernetes object, with its group and its kind if they are known.
    Object(TypeFields<'a>, Option<(&'a str, &'a str)>),
    File(DocumentKind),
}

/// What the value of a [`Field`] names, if its type cannot list the values.
#[derive(Clone, Copy)]
pub(crate) enum Reference<'a> {
    /// The API version of the object with these fields.
    ApiVersion(TypeFields<'a>),
    /// The kind of the object with these fields.
    Kind(TypeFields<'a>),
    Rule(RuleSet),
}

impl<'a> Field<'a> {
    /// Returns the root of a file of `kind`. In manifests, that is an object of unknown kind.
    pub(crate) fn from_document_kind(kind: DocumentKind) -> Self {
        let section = match kind {
            DocumentKind::Manifests => return Self::from_unknown_object(TypeFields::default()),
            DocumentKind::Settings => "settings",
            DocumentKind::Project => "project",
            DocumentKind::PolicyTest => "test",
        };
        Self::from_root(Root::File(kind), FieldType::Keys(kind.keys()), Descriptions::from_section(section))
    }

    /// Returns the root of the object with `type_fields`.
    pub(crate) fn from_object(type_fields: TypeFields<'a>, crds: &'a CrdRegistry) -> Self {
        let Some(known) = type_fields.find_kind(crds) else { return Self::from_unknown_object(type_fields) };
        Self::from_root(
            Root::Object(type_fields, Some((known.group, known.kind))),
            FieldType::Schema(known.find_schema(type_fields).unwrap_or(Schema::for_any_kind())),
            Descriptions::from_kind(known.group, known.kind),
        )
    }

    fn from_unknown_object(type_fields: TypeFields<'a>) -> Self {
        let field_type = FieldType::Schema(Schema::for_any_kind());
        Self::from_root(Root::Object(type_fields, None), field_type, Descriptions::from_section("object"))
    }

    fn from_root(root: Root<'a>, field_type: FieldType<'a>, descriptions: Descriptions) -> Self {
        Field { field_type, is_required: false, description: descriptions.text(), descriptions, root, path: Vec::new() }
    }

    /// Returns the last key of the path, which is empty for a root.
    pub(crate) fn name(&self) -> &'a str {
        self.path.last().copied().unwrap_or_default()
    }

    /// Returns the fields that the type declares.
    pub(crate) fn list_fields(&self) -> impl Iterator<Item = Self> {
        self.field_type.list_properties().into_iter().map(|property| self.to_child(property))
    }

    /// Returns the field `key` if the type declares it.
    pub(crate) fn find_field(&self, key: &str) -> Option<Self> {
        let property = self.field_type.list_properties().into_iter().find(|property| property.name == key)?;
        Some(self.to_child(property))
    }

    /// Returns the field `key`, which can be an entry of a map or have no type.
    pub(crate) fn get_field(&self, key: &'a str) -> Self {
        self.find_field(key).unwrap_or_else(|| {
            let mut entry = self.get_element(ExpectedType::Object);
            entry.path.push(key);
            entry
        })
    }

    /// Returns an item of this list. It has no type if this is not a list.
    pub(crate) fn get_item(&self) -> Self {
        Field { description: self.description, ..self.get_element(ExpectedType::List) }
    }

    fn get_element(&self, collection_type: ExpectedType) -> Self {
        let element_type =
            self.field_type.find_element_type().filter(|_| self.field_type.base_type() == collection_type);
        let field_type = element_type.unwrap_or(FieldType::Unknown);
        Field { field_type, is_required: false, description: None, ..self.clone() }
    }

    fn to_child(&self, Property { name, field_type, is_required, description }: Property<'a>) -> Self {
        let descriptions = self.descriptions.get(name);
        let path = [self.path.as_slice(), &[name]].concat();
        Field {
            field_type,
            is_required,
            description: description.or(descriptions.text()),
            descriptions,
            root: self.root,
            path,
        }
    }

    /// Returns whether the value is a Kubernetes object in a test case.
    pub(crate) fn is_case_object(&self) -> bool {
        matches!(
            (self.root, self.path.as_slice()),
            (Root::File(DocumentKind::PolicyTest), ["cases", "object" | "oldObject"])
        )
    }

    /// Returns the type fields that the items inherit, if the value is a list of Kubernetes objects.
    pub(crate) fn find_item_type_fields(&self) -> Option<TypeFields<'a>> {
        let (Root::Object(TypeFields { api_version, kind }, None), [] | ["items"]) = (self.root, self.path.as_slice())
        else {
            return None;
        };
        // A list such as `MCPGRouteList` gives its type to the items that have none.
        let item_kind = kind.and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
        Some(TypeFields { api_version: item_kind.and(api_version), kind: item_kind })
    }

    /// Returns whether the keys of the value are rule ids.
    pub(crate) fn is_rule_map(&self) -> bool {
        matches!(self.field_type, FieldType::Setting(SettingType::RuleMap(_)))
    }

    pub(crate) fn find_reference(&self) -> Option<Reference<'a>> {
        use DocumentKind::{PolicyTest, Settings};
        match (self.root, self.path.as_slice()) {
            _ if self.field_type.base_type() != ExpectedType::String => None,
            _ if matches!(self.field_type, FieldType::Setting(SettingType::RuleId)) => {
                Some(Reference::Rule(RuleSet::Configurable))
            }
            (Root::Object(type_fields, _), ["apiVersion"]) => Some(Reference::ApiVersion(type_fields)),
            (Root::Object(type_fields, _), ["kind"]) => Some(Reference::Kind(type_fields)),
            (Root::File(Settings), [.., "validations", "kinds"] | ["exceptions", "kind"]) => {
                Some(Reference::Kind(TypeFields::default()))
            }
            (Root::File(PolicyTest), ["cases", "expect", _]) => Some(Reference::Rule(RuleSet::Reporting)),
            _ => None,
        }
    }

    /// Returns the values that the type enumerates, or else those that a rule allows.
    pub(crate) fn list_values(&self) -> Vec<Value<'static>> {
        let values = self.field_type.list_values();
        let is_string = matches!(self.field_type.base_type(), ExpectedType::String | ExpectedType::Any);
        match ALLOWED_VALUES.iter().find(|allowed| self.matches(allowed)) {
            Some(allowed) if values.is_empty() && is_string => {
                allowed.values.iter().copied().map(Value::from).collect()
            }
            _ => values,
        }
    }

    fn matches(&self, AllowedValues { resources, path, .. }: &AllowedValues) -> bool {
        let Root::Object(_, Some(group_and_kind)) = self.root else { return false };
        resources.iter().any(|resource| (resource.group, resource.kind) == group_and_kind)
            && path.split('.').count() == self.path.len()
            && path.split('.').zip(&self.path).all(|(pattern, &key)| pattern == "*" || pattern == key)
    }

    /// Returns the type and whether the field is required, such as `list of string, required`.
    pub(crate) fn format_type(&self) -> String {
        format!("{}{}", self.field_type, if self.is_required { ", required" } else { "" })
    }

    /// Returns the description, the values and the default in Markdown, or `None` if there is none of them.
    pub(crate) fn format_documentation(&self) -> Option<String> {
        let format_value = |value: &Value| format_code(&value.as_str().map_or_else(|| value.to_json(), String::from));
        let values = match self.field_type.base_type() {
            ExpectedType::Bool => Vec::new(),
            ExpectedType::List => self.get_item().list_values(),
            _ => self.list_values(),
        };
        let values: Vec<_> = values.iter().map(format_value).collect();
        let markdown = join_paragraphs([
            self.description.map(String::from),
            (!values.is_empty()).then(|| format!("Values: {}.", values.join(", "))),
            self.field_type.find_default().map(|default| format!("Default: {}.", format_value(default))),
        ]);
        (!markdown.is_empty()).then_some(markdown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds an error for each field below `field` that has no description, and for each description without a field.
    fn compare_descriptions(field: &Field, errors: &mut Vec<String>) {
        match field.field_type.base_type() {
            ExpectedType::List => return compare_descriptions(&field.get_item(), errors),
            _ if field.field_type.find_element_type().is_some() => {
                return compare_descriptions(&field.get_field("*"), errors);
            }
            _ => {}
        }
        let unknown_keys = field.descriptions.keys().filter(|key| field.find_field(key).is_none());
        errors
            .extend(unknown_keys.map(|key| format!("{}.{key} is described, but does not exist", field.path.join("."))));
        for child in field.list_fields() {
            if !child.description.is_some_and(|description| description.ends_with('.')) {
                errors.push(format!("{} needs a sentence in descriptions.yaml", child.path.join(".")));
            }
            compare_descriptions(&child, errors);
        }
    }

    #[track_caller]
    fn assert_fully_described(root: &Field, name: &str) {
        let mut errors = Vec::new();
        compare_descriptions(root, &mut errors);
        assert!(root.description.is_some(), "{name} has no description");
        assert!(errors.is_empty(), "in {name}:\n{}", errors.join("\n"));
    }

    #[test]
    fn descriptions_match_fields_of_mcpg_crds() {
        let crds = CrdRegistry::built_in();
        let kinds: Vec<_> = crds.filter_crds(|crd| crd.group == "mcpg.dev").map(|crd| crd.kind.as_str()).collect();
        assert_eq!(kinds.len(), Descriptions::from_section("groups").get("mcpg.dev").keys().count());
        for kind in kinds {
            assert_fully_described(
                &Field::from_object(TypeFields { api_version: None, kind: Some(kind) }, &crds),
                kind,
            );
        }
    }

    #[test]
    fn descriptions_match_fields_of_configuration_files() {
        for kind in [DocumentKind::Settings, DocumentKind::Project, DocumentKind::PolicyTest] {
            assert_fully_described(&Field::from_document_kind(kind), &format!("{kind:?}"));
        }
    }
}
