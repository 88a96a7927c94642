//! The fix of a finding, as changes to the fields of its object.
//!
//! A fix is built only with the Cargo feature `fixes`. The Kubewarden modules do not enable it, so they link no fix.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use crate::display::Quoted;
use crate::value::{FieldPath, Value};

/// Whether this build attaches fixes to findings.
pub const HAS_FIXES: bool = cfg!(feature = "fixes");

/// The changes that remove a finding.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fix {
    pub applicability: Applicability,
    /// They are applied together. Each refers to the unchanged object.
    pub corrections: Vec<Correction>,
}

/// Whether a fix can be applied without review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Applicability {
    /// It keeps the meaning of the manifest.
    Safe,
    /// It takes a decision, such as lowering a replica count.
    Unsafe,
}

/// A change to the field at `path`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Correction {
    pub path: FieldPath,
    pub kind: CorrectionKind,
}

/// What a [`Correction`] does to its field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CorrectionKind {
    /// Sets the value. Reports show it, so it must not be confidential.
    Set(Scalar),
    /// Adds an item to the end of a list.
    Append(Scalar),
    /// Replaces the substring `old` at the byte `offset` of a string. Reports do not show the rest of the string.
    ReplaceText { offset: usize, old: String, new: String },
    /// Makes a number or a boolean a string, with the characters that its source text has.
    Quote,
    /// Makes a string the number or the boolean that it spells in JSON.
    Unquote,
    /// Changes the key.
    Rename(String),
    /// Removes the field or the list item.
    Remove,
    /// Removes the list item, if it equals an earlier one.
    RemoveDuplicate,
}

/// A value that a [`Correction`] writes. Unlike a [`Value`], it has a total order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool(bool),
    Int(i64),
    String(String),
}

impl Fix {
    /// Creates a [safe](Applicability::Safe) fix.
    pub fn new_safe(correction: Correction) -> Self {
        Fix { applicability: Applicability::Safe, corrections: vec![correction] }
    }

    /// Creates an [unsafe](Applicability::Unsafe) fix.
    pub fn new_unsafe(correction: Correction) -> Self {
        Fix { applicability: Applicability::Unsafe, corrections: vec![correction] }
    }

    /// Creates the fix that replaces `actual` at `path` with the similar `expected`. It is safe if only the case differs.
    pub fn correct_spelling(path: impl Into<FieldPath>, actual: &str, expected: &str) -> Self {
        let correction = Correction::set(path, expected);
        if actual.eq_ignore_ascii_case(expected) { Fix::new_safe(correction) } else { Fix::new_unsafe(correction) }
    }
}

impl Applicability {
    pub fn as_str(self) -> &'static str {
        match self {
            Applicability::Safe => "safe",
            Applicability::Unsafe => "unsafe",
        }
    }
}

impl Correction {
    pub fn new(path: impl Into<FieldPath>, kind: CorrectionKind) -> Self {
        Correction { path: path.into(), kind }
    }

    pub fn set(path: impl Into<FieldPath>, value: impl Into<Scalar>) -> Self {
        Correction::new(path, CorrectionKind::Set(value.into()))
    }

    pub fn remove(path: impl Into<FieldPath>) -> Self {
        Correction::new(path, CorrectionKind::Remove)
    }

    /// Creates the correction that replaces `range` of `text`, which is the string at `path`, with `replacement`.
    pub fn replace_text(path: impl Into<FieldPath>, text: &str, range: Range<usize>, replacement: &str) -> Self {
        let (offset, old, new) = (range.start, text[range].into(), replacement.into());
        Correction::new(path, CorrectionKind::ReplaceText { offset, old, new })
    }
}

/// Formats an imperative sentence on one line, without a period.
impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Correction { path, kind } = self;
        match kind {
            CorrectionKind::Set(value) => write!(f, "Set {path} to {value}"),
            CorrectionKind::Append(value) => write!(f, "Add {value} to {path}"),
            CorrectionKind::ReplaceText { old, new, .. } if new.is_empty() => {
                write!(f, "Remove {} from {path}", Quoted(old))
            }
            CorrectionKind::ReplaceText { old, new, .. } => {
                write!(f, "Replace {} with {} in {path}", Quoted(old), Quoted(new))
            }
            CorrectionKind::Quote => write!(f, "Put {path} in quotes"),
            CorrectionKind::Unquote => write!(f, "Remove the quotes from {path}"),
            CorrectionKind::Rename(key) => write!(f, "Rename {path} to {}", Quoted(key)),
            CorrectionKind::Remove => write!(f, "Remove {path}"),
            CorrectionKind::RemoveDuplicate => write!(f, "Remove the duplicate {path}"),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Scalar::Bool(boolean) => boolean.fmt(f),
            Scalar::Int(number) => number.fmt(f),
            Scalar::String(string) => Quoted(string).fmt(f),
        }
    }
}

impl From<bool> for Scalar {
    fn from(boolean: bool) -> Self {
        Scalar::Bool(boolean)
    }
}

impl From<i64> for Scalar {
    fn from(number: i64) -> Self {
        Scalar::Int(number)
    }
}

impl From<&str> for Scalar {
    fn from(string: &str) -> Self {
        Scalar::String(string.into())
    }
}

impl From<String> for Scalar {
    fn from(string: String) -> Self {
        Scalar::String(string)
    }
}

impl From<&Scalar> for Value<'static> {
    fn from(scalar: &Scalar) -> Self {
        match scalar {
            Scalar::Bool(boolean) => Value::Bool(*boolean),
            Scalar::Int(number) => Value::Int(*number),
            Scalar::String(string) => string.clone().into(),
        }
    }
}
