//! The path of a field in an object.

use std::fmt;

use crate::display::Quoted;

/// The path from the root of an object to a field, displayed as `spec.entries[2].id`. The default is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(Vec<PathSegment>);

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathSegment {
    Key(String),
    Index(usize),
}

impl FieldPath {
    /// Splits `dotted_path`, such as `metadata.name`, into keys.
    pub fn from_dotted(dotted_path: &str) -> Self {
        dotted_path.split('.').map(|key| PathSegment::Key(key.into())).collect()
    }

    pub fn segments(&self) -> &[PathSegment] {
        &self.0
    }

    /// Returns whether this path is `ancestor` or a descendant of it.
    pub fn starts_with(&self, ancestor: &FieldPath) -> bool {
        self.0.starts_with(&ancestor.0)
    }

    /// Returns this path with `parent` as its first segment.
    pub fn prepend(mut self, parent: PathSegment) -> Self {
        self.0.insert(0, parent);
        self
    }
}

impl FromIterator<PathSegment> for FieldPath {
    fn from_iter<I: IntoIterator<Item = PathSegment>>(segments: I) -> Self {
        FieldPath(segments.into_iter().collect())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("object");
        }
        self.0.iter().enumerate().try_for_each(|(depth, segment)| match segment {
            PathSegment::Index(index) => write!(f, "[{index}]"),
            PathSegment::Key(key) if !is_bare_key(key) => write!(f, "[{}]", Quoted(key)),
            PathSegment::Key(key) if depth == 0 => f.write_str(key),
            PathSegment::Key(key) => write!(f, ".{key}"),
        })
    }
}

/// Returns whether `key` can be displayed without quotes.
fn is_bare_key(key: &str) -> bool {
    (1..=63).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn display_quotes_ambiguous_keys() {
        let to_key = |key: &str| PathSegment::Key(key.into());
        let path = FieldPath::from_iter([to_key("spec"), to_key("com.example\n"), PathSegment::Index(2), to_key("id")]);
        assert_eq!(path.to_string(), r#"spec["com.example\n"][2].id"#);
    }
}
