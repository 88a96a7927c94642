//! Values whose contents are withheld, as in a snapshot of a cluster.
//!
//! To a rule, an opaque value is absent or has the wrong type, so a result that depends on its contents is wrong. Every
//! attempt to read one is therefore recorded, and the caller of [`track_opaque_reads`] rejects such a result. No parser
//! produces an opaque value.

use std::cell::RefCell;
use std::sync::Arc;

use super::ValueType;

/// What is known of a withheld value.
///
/// Unless it is [unknown](Self::unknown), it is never null, a boolean, an empty list or object, or a string that is
/// blank or spells a boolean.
#[derive(Debug)]
pub struct Opaque {
    pub value_type: ValueType,
    /// The length of the value's JSON.
    pub json_len: usize,
    /// A URL without its credentials, which is read in place of the string.
    pub redacted_url: Option<String>,
    /// Whether the value differs from every value that it is compared with. Its hash then needs no contents.
    pub is_distinct: bool,
}

thread_local! {
    /// `None` outside [`track_opaque_reads`].
    static READS: RefCell<Option<Vec<Arc<Opaque>>>> = const { RefCell::new(None) };
}

/// Returns the result of `evaluate`, and the opaque values whose contents it needed, with duplicates.
pub fn track_opaque_reads<T>(evaluate: impl FnOnce() -> T) -> (T, Vec<Arc<Opaque>>) {
    let outer_reads = READS.replace(Some(Vec::new()));
    let result = evaluate();
    (result, READS.replace(outer_reads).unwrap_or_default())
}

impl Opaque {
    /// Returns a value of which not even the type is known, so that a read of any type is recorded.
    pub fn unknown() -> Self {
        Opaque { value_type: ValueType::Null, json_len: 0, redacted_url: None, is_distinct: true }
    }

    /// Records that the contents of this value were needed.
    #[cold]
    pub fn record_read(self: &Arc<Self>) {
        READS.with_borrow_mut(|reads| reads.iter_mut().for_each(|reads| reads.push(Arc::clone(self))));
    }

    /// Returns `None`, and records a read unless the value has none of the `expected` types.
    #[cold]
    pub(super) fn read_as<T>(self: &Arc<Self>, expected: &[ValueType]) -> Option<T> {
        if self.value_type == ValueType::Null || expected.contains(&self.value_type) {
            self.record_read();
        }
        None
    }

    pub(super) fn read_str(self: &Arc<Self>) -> Option<&str> {
        self.redacted_url.as_deref().or_else(|| self.read_as(&[ValueType::String]))
    }

    /// Returns what stands for the contents in a fingerprint.
    pub(crate) fn read_identity(self: &Arc<Self>) -> usize {
        if !self.is_distinct {
            self.record_read();
        }
        self.json_len
    }
}

/// An opaque value equals only itself.
impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
