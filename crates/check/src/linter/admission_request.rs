//! A request that is evaluated on its own, and is not applied to the cluster.

use mcpg_policies::value::{FieldPath, Value};
use mcpg_policies::{Request, Timestamp};

use crate::manifest::Manifest;

/// A CREATE, an UPDATE or a DELETE. Other requests do not see its object, and its old object need not be stored.
#[derive(Clone, Copy)]
pub(crate) struct AdmissionRequest<'a> {
    /// The new object, or the stored object of a DELETE.
    pub(super) object: &'a Manifest<'a>,
    /// The stored object of an UPDATE.
    pub(super) old_object: Option<&'a Manifest<'a>>,
    pub(super) is_deletion: bool,
    /// The time at which exceptions are tested for expiry.
    pub(super) now: Timestamp,
    /// The fields of `request.userInfo` that differ from those of a user with no name and no groups.
    user_info: Option<&'a Value<'a>>,
}

impl<'a> AdmissionRequest<'a> {
    /// Creates a CREATE without `old_object`, a DELETE without `object`, and otherwise an UPDATE.
    ///
    /// # Panics
    ///
    /// Panics if both are `None`.
    pub(crate) fn new(
        object: Option<&'a Manifest<'a>>,
        old_object: Option<&'a Manifest<'a>>,
        user_info: Option<&'a Value<'a>>,
        now: Timestamp,
    ) -> Self {
        AdmissionRequest {
            object: object.or(old_object).expect("a request has an object or an old object"),
            old_object: object.and(old_object),
            is_deletion: object.is_none(),
            now,
            user_info,
        }
    }

    /// Calls `evaluate` with the engine's form of this request. `write` is a CREATE or an UPDATE of its object.
    pub(super) fn with_request<T>(&self, write: Request, evaluate: impl FnOnce(Request) -> T) -> T {
        let request = if self.is_deletion { Request::delete(write.object) } else { write };
        let Some(user_info) = self.user_info.and_then(Value::as_map) else { return evaluate(request) };
        let mut admission = Request { resource_name: self.object.resource_name(), ..request }.to_admission_request();
        for (key, value) in user_info.non_null_entries() {
            admission.set(&FieldPath::from_dotted(&format!("userInfo.{key}")), value.clone());
        }
        evaluate(Request { admission: Some(&admission), ..request })
    }
}
