//! The attributes of a request that resource rules match.

use crate::engine::{Request, RequestType, pluralize_kind};
use crate::model::namespace;
use crate::store::GroupVersionKind;

/// The API groups of Kubernetes that serve one version by default.
const SINGLE_VERSION_GROUPS: [&str; 14] = [
    "",
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apps",
    "batch",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
];

/// The kinds that the API server sends to no policy, so that a broken policy can be removed.
const EXEMPT_KINDS: [(&str, &str); 10] = [
    ("admissionregistration.k8s.io", "MutatingAdmissionPolicy"),
    ("admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding"),
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy"),
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding"),
    ("authentication.k8s.io", "SelfSubjectReview"),
    ("authentication.k8s.io", "TokenReview"),
    ("authorization.k8s.io", "LocalSubjectAccessReview"),
    ("authorization.k8s.io", "SelfSubjectAccessReview"),
    ("authorization.k8s.io", "SelfSubjectRulesReview"),
    ("authorization.k8s.io", "SubjectAccessReview"),
];

/// The endings that a kind and the plural of its CRD can have, after a common stem.
const PLURAL_ENDINGS: [(&str, &str); 15] = [
    ("", ""),
    ("", "s"),
    ("", "es"),
    ("child", "children"),
    ("ex", "ices"),
    ("f", "ves"),
    ("fe", "ves"),
    ("is", "es"),
    ("ix", "ices"),
    ("man", "men"),
    ("on", "a"),
    ("person", "people"),
    ("um", "a"),
    ("us", "i"),
    ("y", "ies"),
];

/// The resource that a request is for, and what it does.
#[derive(Default)]
pub(super) struct RequestTarget<'a> {
    pub(super) group: &'a str,
    pub(super) version: &'a str,
    /// The version that the client used, before the API server converted the object.
    pub(super) original_version: &'a str,
    kind: &'a str,
    resource_name: Option<&'a str>,
    /// Empty for the resource itself.
    pub(super) subresource: &'a str,
    pub(super) operation: &'a str,
    pub(super) name: &'a str,
    pub(super) is_namespaced: bool,
}

impl<'a> RequestTarget<'a> {
    pub(super) fn from_request(request: &Request<'a>) -> Self {
        // The object of a subresource can be in another group than its resource, as a Scale is.
        let admission = request.admission.filter(|_| request.request_type != RequestType::Audit);
        let get_field = |path| admission?.get_str(path);
        let version = get_field("resource.version").unwrap_or(request.gvk.version);
        RequestTarget {
            group: get_field("resource.group").unwrap_or(request.gvk.group),
            version,
            original_version: get_field("requestResource.version").unwrap_or(version),
            subresource: request.subresource().unwrap_or_default(),
            operation: request.operation(),
            name: request.name,
            is_namespaced: request.namespace.is_some() && !namespace::RESOURCE.matches(&request.gvk),
            ..RequestTarget::from_type(&request.gvk, request.resource_name)
        }
    }

    /// Creates a target that has only a resource.
    pub(super) fn from_type(gvk: &GroupVersionKind<'a>, resource_name: Option<&'a str>) -> Self {
        RequestTarget { group: gvk.group, kind: gvk.kind, resource_name, ..RequestTarget::default() }
    }

    /// Returns whether no policy can match it.
    pub(super) fn is_exempt(&self) -> bool {
        self.kind.is_empty() || EXEMPT_KINDS.contains(&(self.group, self.kind))
    }

    pub(super) fn may_have_other_versions(&self) -> bool {
        !SINGLE_VERSION_GROUPS.contains(&self.group)
    }

    /// Returns whether its resource is called `name`. If only the kind is known, any plural that a CRD can give the
    /// kind matches, so that an irregular one does not disable a policy.
    pub(super) fn has_resource_name(&self, name: &str) -> bool {
        if let Some(resource_name) = self.resource_name {
            return name == resource_name;
        }
        if SINGLE_VERSION_GROUPS.contains(&self.group) {
            return name == pluralize_kind(self.kind);
        }
        let (singular, plural) = (self.kind.to_ascii_lowercase(), name.replace('-', ""));
        PLURAL_ENDINGS.iter().any(|(singular_ending, plural_ending)| {
            singular.strip_suffix(singular_ending).is_some_and(|stem| plural.strip_suffix(plural_ending) == Some(stem))
        })
    }
}
