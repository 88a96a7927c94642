//! The requests on which a check runs.

use super::{Request, RequestType};

/// The requests on which a check runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    /// A CREATE, or an UPDATE of a field outside `metadata` and `status`.
    Write,
    /// Also an UPDATE that grows the metadata beyond [`METADATA_GROWTH_THRESHOLD`](super::METADATA_GROWTH_THRESHOLD).
    WriteOrMetadataGrowth,
    /// A DELETE. The check receives the stored object, and the request is admitted if the check cannot be completed.
    Deletion,
    /// Any request that a custom policy matches, whatever it changes. Only this includes a CONNECT and a subresource.
    PolicyMatch,
}

impl Trigger {
    /// Returns whether it includes the operation and the subresource of `request`.
    pub(super) fn accepts(self, request: &Request) -> bool {
        let is_for_object = request.request_type != RequestType::Connection && request.subresource().is_none();
        self == Trigger::PolicyMatch || (is_for_object && (self == Trigger::Deletion) == request.is_deletion())
    }
}
