//! An item of the `policies` setting, with the input field that each of its parts is copied from.

use mcpg_policies::value::{FieldPath, Map, PathSegment, Value};

use crate::field::Field;

/// The namespace of the request in CEL. It is empty for a cluster-scoped object.
pub(crate) const REQUEST_NAMESPACE: &str = "request.?namespace.orValue('')";

#[derive(Clone)]
pub(crate) struct PolicyItem<'a> {
    pub(crate) value: Value<'a>,
    /// The object or the settings that define the policy.
    pub(crate) definition: Field<'a>,
    origins: Vec<(FieldPath, Field<'a>)>,
}

impl<'a> PolicyItem<'a> {
    pub(crate) fn new(name: String, definition: &Field<'a>) -> Self {
        let origins = vec![(FieldPath::from_dotted("name"), definition.get("metadata.name"))];
        PolicyItem { value: build_map([("name", name.into())]), definition: definition.clone(), origins }
    }

    /// Returns a copy whose name ends with `/` and `suffix`.
    pub(crate) fn with_name_suffix(&self, suffix: &str) -> Self {
        let mut item = self.clone();
        item.set("name", format!("{}/{suffix}", self.value.get_str("name").unwrap_or_default()).into());
        item
    }

    pub(crate) fn set(&mut self, dotted_path: &str, value: Value<'a>) {
        self.value.set(&FieldPath::from_dotted(dotted_path), value);
    }

    /// Sets `dotted_path` to the value of `origin`, unless that is absent.
    pub(crate) fn copy_field(&mut self, dotted_path: &str, origin: Field<'a>) {
        if let Some(value) = origin.value {
            self.set(dotted_path, value.clone());
            self.origins.push((FieldPath::from_dotted(dotted_path), origin));
        }
    }

    /// Copies each of `keys` from `parent`.
    pub(crate) fn copy_fields(&mut self, parent: &Field<'a>, keys: &[&str]) {
        keys.iter().for_each(|key| self.copy_field(key, parent.get(key)));
    }

    /// Removes the top-level fields other than the name and `keys`.
    pub(crate) fn retain_fields(&mut self, keys: &[&str]) {
        if let Value::Map(fields) = &mut self.value {
            fields.retain(|key, _| key == "name" || keys.contains(&key));
        }
    }

    /// Appends a match condition that selects the requests in `namespace`. A selector would need a lookup.
    pub(crate) fn restrict_to_namespace(&mut self, namespace: &str) {
        let expression = format!("{REQUEST_NAMESPACE} == {}", Value::from(namespace).to_json());
        let mut conditions = self.value.get("matchConditions").and_then(Value::as_list).unwrap_or_default().to_vec();
        conditions.push(build_map([("expression", expression.into())]));
        self.set("matchConditions", Value::List(conditions));
    }

    /// Returns the input field that `path` of this item is copied from, or else the definition.
    pub(crate) fn find_origin(&self, path: &[PathSegment]) -> Field<'a> {
        let find_in_origin = |(prefix, origin): &(FieldPath, Field<'a>)| {
            Some(origin.get_descendant(path.strip_prefix(prefix.segments())?))
        };
        self.origins.iter().find_map(find_in_origin).unwrap_or_else(|| self.definition.clone())
    }
}

pub(crate) fn build_map<'a, const N: usize>(fields: [(&'static str, Value<'a>); N]) -> Value<'a> {
    Value::Map(Map::from_iter(fields))
}

pub(crate) fn build_string_list<'a>(strings: impl IntoIterator<Item = &'a str>) -> Value<'a> {
    Value::List(strings.into_iter().map(Value::from).collect())
}
