//! Finds the part of a kustomize patch that sets a field. Where it is not certain, a patch is assumed to match.

use mcpg_policies::value::PathSegment;
use mcpg_yaml::SpannedValue;

/// The objects that a patch selects. An absent field selects all.
#[derive(Clone, Debug, PartialEq)]
pub struct PatchTarget {
    kind: Option<String>,
    name: Option<String>,
}

/// An operation of a JSON patch that affects a field.
pub(crate) struct PatchOperation<'d> {
    /// The `value` of the operation, or its `path` if it has none.
    pub(crate) node: &'d SpannedValue<'d>,
    /// The number of segments in the `path` of the operation.
    pub(crate) depth: usize,
    pub(crate) has_value: bool,
}

impl PatchTarget {
    /// `get_field` returns a field of the patch's `target`.
    pub fn new<'a>(get_field: impl Fn(&str) -> Option<&'a str>) -> Self {
        // A regular expression is assumed to match.
        let is_literal =
            |text: &&str| text.chars().all(|character| character.is_alphanumeric() || "-.".contains(character));
        let [kind, name] = ["kind", "name"].map(|key| get_field(key).filter(is_literal).map(String::from));
        PatchTarget { kind, name }
    }

    /// `name` can have gained a prefix or a suffix since the patch was applied.
    pub(crate) fn matches(&self, kind: &str, name: &str) -> bool {
        self.kind.as_ref().is_none_or(|expected| expected == kind)
            && self.name.as_ref().is_none_or(|expected| name.contains(expected))
    }
}

/// Returns the operations of the JSON patch `root` that change the field at `path` or one of its ancestors.
pub(crate) fn find_operations<'d>(
    root: &'d SpannedValue<'d>,
    path: &[PathSegment],
) -> impl DoubleEndedIterator<Item = PatchOperation<'d>> {
    root.items().iter().filter(|operation| operation.get_str("op") != Some("test")).filter_map(move |operation| {
        let (pointer, value) = (operation.get_str("path")?, operation.get("value"));
        let depth = pointer.matches('/').count();
        (depth <= path.len() && is_overlapping(pointer, path)).then_some(PatchOperation {
            node: value.or_else(|| operation.get("path"))?,
            depth,
            has_value: value.is_some(),
        })
    })
}

/// Returns whether the merge patch or the JSON patch `root` names the field at `path`, or an operation of it names an
/// ancestor or a descendant.
pub(crate) fn may_change_field(root: &SpannedValue, path: &[PathSegment]) -> bool {
    let mut pointers = root.items().iter().flat_map(|operation| ["path", "from"].map(|key| operation.get_str(key)));
    root.find_path(path).is_ok() || pointers.any(|pointer| pointer.is_some_and(|pointer| is_overlapping(pointer, path)))
}

/// Returns whether one of the JSON `pointer` and `path` is a prefix of the other.
fn is_overlapping(pointer: &str, path: &[PathSegment]) -> bool {
    pointer.split('/').skip(1).zip(path).all(|(token, segment)| match segment {
        PathSegment::Key(key) => token.replace("~1", "/").replace("~0", "~") == **key,
        PathSegment::Index(index) => token == "-" || token.parse() == Ok(*index),
    })
}
