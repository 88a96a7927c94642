//! The fields that each input format has. A field that is copied to the settings has the type `Any` here, because the
//! settings validate it.

use mcpg_policies::rules::custom_rules::LABEL_SELECTOR;
use mcpg_policies::settings::SettingField;
use mcpg_policies::settings::SettingType::{self, Any, Bool, Enum, List, NonBlankString, Object};

/// Returns the type of a Kubernetes object whose `spec` has the fields in the constant `$spec`.
macro_rules! object_type {
    ($spec:expr) => {
        Object(&[
            SettingField::required("apiVersion", Any),
            SettingField::required("kind", Any),
            SettingField::required("metadata", Any),
            SettingField::required("spec", Object($spec)),
            SettingField::optional("status", Any),
        ])
    };
}

pub(crate) const POLICY: SettingType = object_type!(&[
    SettingField::optional("auditAnnotations", Any),
    SettingField::optional("failurePolicy", FAILURE_POLICY),
    SettingField::optional("matchConditions", List(&Any)),
    SettingField::required("matchConstraints", Any),
    SettingField::optional("paramKind", PARAM_KIND),
    SettingField::optional("validations", Any),
    SettingField::optional("variables", Any),
]);

pub(crate) const BINDING: SettingType = object_type!(&[
    SettingField::optional("matchResources", Any),
    SettingField::optional("paramRef", PARAM_REF),
    SettingField::required("policyName", NonBlankString),
    SettingField::optional("validationActions", Any),
]);

pub(crate) const CEL_POLICY: SettingType = object_type!(&[
    SettingField::optional("allowInsideAdmissionControllerNamespace", Bool),
    SettingField::optional("backgroundAudit", Bool),
    SettingField::optional("contextAwareResources", Any),
    SettingField::optional("failurePolicy", FAILURE_POLICY),
    SettingField::optional("matchConditions", List(&Any)),
    SettingField::optional("matchPolicy", Any),
    SettingField::optional("message", Any),
    SettingField::optional("mode", Enum(&["protect", "monitor"])),
    SettingField::required("module", NonBlankString),
    SettingField::optional("mutating", Bool),
    SettingField::optional("namespaceSelector", Any),
    SettingField::optional("objectSelector", Any),
    SettingField::optional("policyServer", Any),
    SettingField::required("rules", Any),
    SettingField::required("settings", CEL_POLICY_SETTINGS),
    SettingField::optional("sideEffects", Any),
    SettingField::optional("timeoutEvalSeconds", Any),
    SettingField::optional("timeoutSeconds", Any),
]);

pub(crate) const CEL_POLICY_SETTINGS: SettingType = Object(&[
    SettingField::optional("failurePolicy", FAILURE_POLICY),
    SettingField::optional("paramKind", PARAM_KIND),
    SettingField::optional("paramRef", PARAM_REF),
    SettingField::required("validations", Any),
    SettingField::optional("variables", Any),
]);

const FAILURE_POLICY: SettingType = Enum(&["Fail", "Ignore"]);

const PARAM_KIND: SettingType =
    Object(&[SettingField::required("apiVersion", NonBlankString), SettingField::required("kind", NonBlankString)]);

const PARAM_REF: SettingType = Object(&[
    SettingField::optional("name", SettingType::String),
    SettingField::optional("namespace", SettingType::String),
    SettingField::optional("parameterNotFoundAction", Enum(&["Allow", "Deny"])),
    SettingField::optional("selector", LABEL_SELECTOR),
]);
