//! References to the objects in the panes.

use mcpg_check::{ObjectRef, SourceFile};
use mcpg_yaml::SpannedValue;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::location::PaneLocation;
use crate::pane::{Pane, PaneTexts};

/// Identifies an object. `namespace` is null if it is cluster-scoped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct ObjectName {
    pub(crate) kind: String,
    pub(crate) namespace: Option<String>,
    pub(crate) name: String,
}

/// An object in a pane. It has no location, because computing one parses the pane again.
#[derive(Debug, Serialize, Deserialize, Tsify)]
pub struct PaneObjectRef {
    pub(crate) pane: Pane,
    #[serde(flatten)]
    pub(crate) object: ObjectName,
}

impl From<ObjectRef<'_>> for ObjectName {
    fn from(ObjectRef { kind, namespace, name, .. }: ObjectRef) -> Self {
        ObjectName { kind: kind.into(), namespace: namespace.map(String::from), name: name.into() }
    }
}

impl ObjectName {
    /// Returns `value` if it is this object, or else the first of its nested `items` that is.
    fn find_in<'v, 'a>(&self, value: &'v SpannedValue<'a>) -> Option<&'v SpannedValue<'a>> {
        // An item of a typed list may omit its kind, and any object may omit its namespace.
        let is_absent_or_equal = |path, expected: Option<&str>| {
            value.get_str(path).zip(expected).is_none_or(|(actual, expected)| actual == expected)
        };
        let is_match = value.get_str("metadata.name") == Some(&self.name)
            && is_absent_or_equal("kind", Some(&self.kind))
            && is_absent_or_equal("metadata.namespace", self.namespace.as_deref());
        if is_match { Some(value) } else { value.get("items")?.items().iter().find_map(|item| self.find_in(item)) }
    }
}

impl PaneObjectRef {
    /// Returns the range of the object's YAML, without trailing whitespace, or `None` if its pane does not declare it.
    pub(crate) fn locate(&self, texts: &PaneTexts) -> Option<PaneLocation> {
        let source = SourceFile::new(self.pane.name(), &texts[self.pane]);
        let text = source.text();
        let mut documents =
            mcpg_yaml::split_documents(text).into_iter().flat_map(|range| SpannedValue::parse_documents(text, range));
        let span = documents.find_map(|document| self.object.find_in(&document).map(|object| object.span.clone()))?;
        PaneLocation::from_source(&source.locate_range(span.start..span.start + text[span].trim_end().len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locate_distinguishes_list_items_by_namespace() {
        let cluster = "kind: List\nitems:\n- kind: A\n  metadata: {name: a, namespace: one}\n\
                       - kind: A\n  metadata: {name: a, namespace: two}\n\n";
        let texts = PaneTexts { cluster: cluster.into(), ..PaneTexts::default() };
        let object = ObjectName { kind: "A".into(), namespace: Some("two".into()), name: "a".into() };
        let location = PaneObjectRef { pane: Pane::Cluster, object }.locate(&texts).unwrap();
        assert_eq!((location.start.line, location.end.line), (5, 6));
    }
}
