//! Decides which checks a request can affect.

use super::{Check, METADATA_GROWTH_THRESHOLD, Request, Trigger, measure_metadata};
use crate::value::Value;

/// A check, with the flags of its module.
#[derive(Clone, Copy)]
pub(super) struct ConfiguredCheck {
    pub(super) check: &'static Check,
    pub(super) is_mutating: bool,
    pub(super) reads_labels: bool,
}

/// The parts of the object that a request changes.
#[derive(Clone, Copy)]
pub(super) enum ChangeScope {
    /// A CREATE, a DELETE, or an UPDATE of a field outside `metadata` and `status`.
    Content,
    /// An UPDATE of only `metadata` and `status`.
    Metadata { changes_labels_or_annotations: bool, grows_beyond_threshold: bool },
}

impl ChangeScope {
    pub(super) fn from_request(request: &Request) -> Self {
        let Some(old_object) = request.old_object.filter(|_| request.is_content_unchanged()) else {
            return ChangeScope::Content;
        };
        let [size, old_size] = [request.object, old_object].map(|side| measure_metadata(side, Value::json_field_len));
        ChangeScope::Metadata {
            changes_labels_or_annotations: !request.has_same_labels_and_annotations(),
            grows_beyond_threshold: size > old_size.max(METADATA_GROWTH_THRESHOLD),
        }
    }

    /// Returns whether the change can affect the result of `configured`.
    pub(super) fn affects(self, configured: &ConfiguredCheck) -> bool {
        match self {
            ChangeScope::Content => true,
            _ if configured.check.trigger == Trigger::PolicyMatch => true,
            ChangeScope::Metadata { changes_labels_or_annotations, grows_beyond_threshold } => {
                (changes_labels_or_annotations && configured.reads_labels)
                    || (grows_beyond_threshold && configured.check.trigger == Trigger::WriteOrMetadataGrowth)
            }
        }
    }
}
