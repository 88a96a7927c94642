//! A node of a structural schema.

use std::sync::LazyLock;

use mcpg_policies::value::{ExpectedType, Value};

use crate::constraints::Constraints;
use crate::rule::ValidationRule;

/// The schema of one value, with the schemas of its fields or items.
#[derive(Clone, Debug)]
pub struct Schema {
    pub schema_type: ExpectedType,
    /// The declared fields, sorted by name.
    pub properties: Vec<(String, Schema)>,
    /// The names of the fields that must be present.
    pub required: Vec<String>,
    pub constraints: Constraints,
    pub default: Option<Value<'static>>,
    /// The schema of a list's items, or of the fields that are not in `properties`.
    pub element_schema: Option<Box<Schema>>,
    pub(crate) preserve_unknown_fields: bool,
    pub(crate) nullable: bool,
    pub(crate) is_embedded_resource: bool,
    pub(crate) combinators: Vec<Combinator>,
    pub(crate) rules: Vec<ValidationRule>,
    /// Whether this schema, or that of a field or an item at any depth, has `rules`.
    pub(crate) contains_rules: bool,
}

/// A keyword that combines the results of several schemas for the same value.
#[derive(Clone, Debug)]
pub(crate) struct Combinator {
    pub(crate) kind: CombinatorKind,
    /// These only validate. They set no default and prune no field.
    pub(crate) branches: Vec<Schema>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CombinatorKind {
    AllOf,
    AnyOf,
    OneOf,
    Not,
}

const COMBINATOR_KEYWORDS: [(&str, CombinatorKind); 4] = [
    ("allOf", CombinatorKind::AllOf),
    ("anyOf", CombinatorKind::AnyOf),
    ("oneOf", CombinatorKind::OneOf),
    ("not", CombinatorKind::Not),
];

/// The position of a definition in its parent, which determines whether it prunes.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Regular,
    /// The items of a list that preserves unknown fields, which preserve theirs too.
    PreservedItem,
    /// Inside a branch of a [`Combinator`].
    Branch,
}

/// The schema of a value that has none: it accepts every scalar, and declares no field.
pub(crate) static EMPTY_SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::from_definition(&Value::Null, Position::Regular));

/// The root schema of a kind without a CRD, which accepts any field outside `metadata`.
pub(crate) static METADATA_ONLY_SCHEMA: LazyLock<Schema> = LazyLock::new(|| build_open_schema().with_common_fields());

static COMMON_FIELDS: LazyLock<Vec<(String, Schema)>> = LazyLock::new(|| {
    let documents =
        mcpg_yaml::parse_documents(include_str!("common_fields.yaml")).expect("common_fields.yaml is valid YAML");
    read_properties(documents.first(), Position::Regular)
});

impl Schema {
    /// Returns the root schema of a kind without a CRD, which accepts any field outside `metadata`.
    pub fn for_any_kind() -> &'static Schema {
        &METADATA_ONLY_SCHEMA
    }

    /// Returns the root schema of a Namespace. Its `spec` and its `status` accept any field.
    pub fn for_namespace() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
            let mut schema = Schema::from_root_definition(&Value::Null, true);
            schema.set_property("spec", build_open_schema());
            schema
        });
        &SCHEMA
    }

    /// Returns the schema of the field `name`, or `None` if the field is unknown or has no schema.
    pub fn get_field(&self, name: &str) -> Option<&Schema> {
        // String equality compares lengths first, so a linear scan of a few fields is faster than a binary search.
        let property = self.properties.iter().find(|(property_name, _)| property_name == name);
        property.map(|(_, schema)| schema).or(self.element_schema.as_deref())
    }

    /// Reads the `openAPIV3Schema` of a resource, and adds the fields that every object has. With `ignores_status`, any
    /// `status` is accepted.
    pub(crate) fn from_root_definition(definition: &Value, ignores_status: bool) -> Self {
        let mut schema = Schema::from_definition(definition, Position::Regular).with_common_fields();
        schema.is_embedded_resource = false;
        if ignores_status {
            schema.set_property("status", build_open_schema());
            schema.required.retain(|name| name != "status");
        }
        schema
    }

    fn from_definition(definition: &Value, position: Position) -> Self {
        let is_true = |key| definition.get(key) == Some(&Value::Bool(true));
        let get_items = |key| definition.get(key).and_then(Value::as_list).unwrap_or_default().iter();
        let is_branch = position == Position::Branch;
        let preserve_unknown_fields = position != Position::Regular || is_true("x-kubernetes-preserve-unknown-fields");
        let field_position = if is_branch { Position::Branch } else { Position::Regular };
        let item_position =
            if preserve_unknown_fields && !is_branch { Position::PreservedItem } else { field_position };

        let properties = read_properties(definition.get("properties"), field_position);
        let element_schema = match (definition.get("items"), definition.get("additionalProperties")) {
            (Some(items), _) => Some(Box::new(Schema::from_definition(items, item_position))),
            (None, None | Some(Value::Bool(false))) => None,
            (None, Some(values)) => Some(Box::new(Schema::from_definition(values, field_position))),
        };
        let rules: Vec<_> = get_items("x-kubernetes-validations").map(ValidationRule::from_definition).collect();
        let mut children = properties.iter().map(|(_, schema)| schema).chain(element_schema.as_deref());
        let schema = Schema {
            contains_rules: !rules.is_empty() || children.any(|child| child.contains_rules),
            schema_type: match definition.get_str("type") {
                _ if is_true("x-kubernetes-int-or-string") => ExpectedType::IntOrString,
                Some("object") => ExpectedType::Object,
                Some("array") => ExpectedType::List,
                Some("string") => ExpectedType::String,
                Some("integer") => ExpectedType::Integer,
                Some("number") => ExpectedType::Number,
                Some("boolean") => ExpectedType::Bool,
                _ => ExpectedType::Any,
            },
            properties,
            required: get_items("required").filter_map(Value::as_str).map(String::from).collect(),
            constraints: Constraints::from_definition(definition),
            default: definition.get("default").filter(|_| !is_branch).map(Value::to_static),
            element_schema,
            preserve_unknown_fields,
            nullable: is_branch || is_true("nullable"),
            is_embedded_resource: !is_branch && is_true("x-kubernetes-embedded-resource"),
            combinators: read_combinators(definition),
            rules,
        };
        if schema.is_embedded_resource { schema.with_common_fields() } else { schema }
    }

    /// Adds `apiVersion`, `kind` and `metadata`. Constraints that the CRD declares on their strings are kept.
    fn with_common_fields(mut self) -> Self {
        for (name, common_schema) in COMMON_FIELDS.iter() {
            let mut schema = common_schema.clone();
            if let Some((_, declared)) = self.properties.iter().find(|(declared_name, _)| declared_name == name) {
                schema.merge_strings(declared);
            }
            self.set_property(name, schema);
        }
        self
    }

    /// Replaces each string schema in this one with its counterpart in `declared`, if there is one.
    fn merge_strings(&mut self, declared: &Schema) {
        if (self.schema_type, declared.schema_type) == (ExpectedType::String, ExpectedType::String) {
            return self.clone_from(declared);
        }
        self.contains_rules = declared.contains_rules;
        for (name, schema) in &mut self.properties {
            if let Some(declared) = declared.get_field(name) {
                schema.merge_strings(declared);
            }
        }
    }

    fn set_property(&mut self, name: &str, schema: Schema) {
        self.properties.retain(|(property_name, _)| property_name != name);
        self.properties.push((name.into(), schema));
        self.properties.sort_by(|(left, _), (right, _)| left.cmp(right));
    }
}

impl Combinator {
    /// Returns the field that each branch requires, or an empty list unless that is all that the branches declare.
    pub(crate) fn list_required_fields(&self) -> Vec<String> {
        let get_required_field = |branch: &Schema| match branch.required.as_slice() {
            [name] if branch.properties.is_empty() && branch.combinators.is_empty() => Some(name.clone()),
            _ => None,
        };
        self.branches.iter().map(get_required_field).collect::<Option<_>>().unwrap_or_default()
    }
}

/// Returns a schema that accepts any value.
fn build_open_schema() -> Schema {
    Schema { preserve_unknown_fields: true, ..EMPTY_SCHEMA.clone() }
}

fn read_properties(properties: Option<&Value>, position: Position) -> Vec<(String, Schema)> {
    let definitions = properties.and_then(Value::as_map).into_iter().flat_map(|map| map.iter());
    definitions.map(|(name, definition)| (name.into(), Schema::from_definition(definition, position))).collect()
}

fn read_combinators(definition: &Value) -> Vec<Combinator> {
    let read_combinator = |(keyword, kind)| {
        let operand = definition.get(keyword)?;
        let definitions = operand.as_list().unwrap_or(std::slice::from_ref(operand));
        let branches: Vec<_> =
            definitions.iter().map(|branch| Schema::from_definition(branch, Position::Branch)).collect();
        (!branches.is_empty()).then_some(Combinator { kind, branches })
    };
    COMBINATOR_KEYWORDS.into_iter().filter_map(read_combinator).collect()
}
