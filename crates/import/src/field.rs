//! A field of an input document, which can be located in its file.

use mcpg_check::{Manifest, ManifestSet, SourceLocation, locate_field};
use mcpg_policies::value::{FieldPath, PathSegment, Value};

use crate::diagnostic::Diagnostic;

/// A field that can be absent, or an entire document.
#[derive(Clone)]
pub(crate) struct Field<'a> {
    manifests: &'a ManifestSet<'a>,
    pub(crate) document: &'a Manifest<'a>,
    path: FieldPath,
    /// `None` if the field is absent or null.
    pub(crate) value: Option<&'a Value<'a>>,
}

impl<'a> Field<'a> {
    /// Returns the root of `document`, which must belong to `manifests`.
    pub(crate) fn root(manifests: &'a ManifestSet<'a>, document: &'a Manifest<'a>) -> Self {
        Field { manifests, document, path: FieldPath::default(), value: Some(&document.value) }
    }

    /// Returns the descendant at `dotted_path`, such as `metadata.name`.
    pub(crate) fn get(&self, dotted_path: &str) -> Self {
        self.get_descendant(FieldPath::from_dotted(dotted_path).segments())
    }

    pub(crate) fn get_descendant(&self, path: &[PathSegment]) -> Self {
        let get_child = |parent: &'a Value<'a>, segment: &PathSegment| match segment {
            PathSegment::Key(key) => parent.get(key),
            PathSegment::Index(index) => parent.as_list()?.get(*index),
        };
        Field {
            path: self.path.segments().iter().chain(path).cloned().collect(),
            value: self.value.and_then(|value| path.iter().try_fold(value, get_child)),
            ..*self
        }
    }

    /// Returns the items of a list. Any other value has none.
    pub(crate) fn items(&self) -> impl Iterator<Item = Self> {
        let item_count = self.value.and_then(Value::as_list).map_or(0, <[_]>::len);
        (0..item_count).map(|index| self.get_descendant(&[PathSegment::Index(index)]))
    }

    pub(crate) fn is_present(&self) -> bool {
        self.value.is_some()
    }

    /// Returns the string, or `None` if the field is empty or not a string.
    pub(crate) fn as_str(&self) -> Option<&'a str> {
        self.value?.as_str().filter(|text| !text.is_empty())
    }

    /// Returns the name of the field's object, or an empty string.
    pub(crate) fn object_name(&self) -> &'a str {
        self.document.object_ref().name
    }

    /// Returns the namespace that the field's object declares.
    pub(crate) fn declared_namespace(&self) -> Option<&'a str> {
        self.document.object_ref().namespace.filter(|_| !self.document.has_assumed_namespace())
    }

    /// Formats the kind, the declared namespace and the name of the field's object, sanitized.
    pub(crate) fn format_object(&self) -> String {
        mcpg_check::ObjectRef { namespace: self.declared_namespace(), ..self.document.object_ref() }
            .to_string()
            .trim_end()
            .into()
    }

    /// Returns the location of the field, or of its nearest existing ancestor.
    pub(crate) fn locate(&self) -> Option<SourceLocation> {
        locate_field(self.manifests, self.document, &self.path)
    }

    pub(crate) fn build_diagnostic<K>(&self, kind: K) -> Diagnostic<K> {
        let object = (!self.document.gvk().kind.is_empty()).then(|| self.format_object());
        Diagnostic { kind, object, path: self.path.clone(), locations: Vec::from_iter(self.locate()) }
    }
}
