//! Reads the descriptions of fields from `descriptions.yaml`.

use std::sync::LazyLock;

use mcpg_policies::value::Value;

/// The key of the description of a field that has described fields itself.
const OWN_KEY: &str = "_";

static DESCRIPTIONS: LazyLock<Value<'static>> = LazyLock::new(|| {
    mcpg_yaml::parse_documents(include_str!("descriptions.yaml"))
        .expect("descriptions.yaml is valid YAML")
        .swap_remove(0)
});

/// The description of one field, and those of its fields at any depth. The default has none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Descriptions(Option<&'static Value<'static>>);

impl Descriptions {
    /// Returns the descriptions in the top-level key `name` of the file.
    pub(crate) fn from_section(name: &str) -> Self {
        Descriptions(DESCRIPTIONS.get(name))
    }

    /// Returns the descriptions of an object of `kind` in the API `group`.
    pub(crate) fn from_kind(group: &str, kind: &str) -> Self {
        let descriptions = Self::from_section("groups").get(group).get(kind);
        if descriptions.0.is_some() { descriptions } else { Self::from_section("object") }
    }

    /// Returns the descriptions of the field `key`. A list or a map has the fields of its elements.
    pub(crate) fn get(self, key: &str) -> Self {
        Descriptions(self.0.filter(|_| key != OWN_KEY).and_then(|value| value.get(key)))
    }

    /// Returns the description of this field, in Markdown.
    pub(crate) fn text(self) -> Option<&'static str> {
        self.0?.as_str().or_else(|| self.0?.get_str(OWN_KEY))
    }

    /// Returns the names of the described fields.
    #[cfg(test)]
    pub(crate) fn keys(self) -> impl Iterator<Item = &'static str> {
        let entries = self.0.and_then(Value::as_map).into_iter().flat_map(|map| map.iter());
        entries.map(|(key, _)| key).filter(|&key| key != OWN_KEY)
    }
}
