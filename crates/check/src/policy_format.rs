//! Recognizes the CEL policies of other programs, which can be converted to settings.

use mcpg_policies::GroupVersionKind;
use mcpg_policies::value::Value;

/// A document that defines or binds a CEL policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyFormat {
    ValidatingAdmissionPolicy,
    ValidatingAdmissionPolicyBinding,
    /// A Kubewarden AdmissionPolicy or ClusterAdmissionPolicy whose module is cel-policy.
    CelPolicy,
    /// The settings of cel-policy, without an object around them.
    CelPolicySettings,
}

impl PolicyFormat {
    /// Returns the format of `document`. Settings that have only `variables` and `validations` are also ours, and
    /// have no format.
    pub fn detect(document: &Value) -> Option<Self> {
        let GroupVersionKind { group, kind, .. } = GroupVersionKind::from_object(document);
        let has_key = |key| document.get(key).is_some();
        match (group, kind) {
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy") => Some(Self::ValidatingAdmissionPolicy),
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding") => {
                Some(Self::ValidatingAdmissionPolicyBinding)
            }
            ("policies.kubewarden.io", "AdmissionPolicy" | "ClusterAdmissionPolicy") => {
                document.get_str("spec.module").is_some_and(is_cel_policy_module).then_some(Self::CelPolicy)
            }
            (_, "") if has_key("validations") => {
                ["failurePolicy", "paramKind", "paramRef"].into_iter().any(has_key).then_some(Self::CelPolicySettings)
            }
            _ => None,
        }
    }

    /// Returns a noun phrase for a document of this format.
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::ValidatingAdmissionPolicy => "a ValidatingAdmissionPolicy",
            Self::ValidatingAdmissionPolicyBinding => "a ValidatingAdmissionPolicyBinding",
            Self::CelPolicy => "a Kubewarden policy that runs cel-policy",
            Self::CelPolicySettings => "the settings of Kubewarden's cel-policy",
        }
    }
}

/// Returns whether the last path segment of the module's `url` names cel-policy. A mirror can have any other prefix.
fn is_cel_policy_module(url: &str) -> bool {
    url.rsplit('/').next().is_some_and(|name| name.starts_with("cel-policy"))
}
