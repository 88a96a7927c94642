//! The settings of `custom-rules`. A field that a ValidatingAdmissionPolicy or its binding has too has the same name
//! and format.

use crate::settings::{Setting, SettingField, SettingType};

/// The `params` setting.
pub const PARAMS: Setting = Setting {
    key: "params",
    value_type: SettingType::Any,
    description: "Any value, which the expressions in `variables` and `validations` read as `params`. The default is null.",
};

/// The `variables` setting.
pub const VARIABLES: Setting = Setting {
    key: "variables",
    value_type: VARIABLE_LIST,
    description: "Named CEL expressions, read as `variables.name`. Each is evaluated only when it is read.",
};

/// The `validations` setting. Each item is one custom rule.
pub const VALIDATIONS: Setting = Setting {
    key: "validations",
    value_type: VALIDATION_LIST,
    description: "CEL expressions that must be true of an object, as in a ValidatingAdmissionPolicy.",
};

/// The `policies` setting. Each item is a ValidatingAdmissionPolicy with one binding and one parameter object.
pub const POLICIES: Setting = Setting {
    key: "policies",
    value_type: SettingType::List(&SettingType::Object(&[
        SettingField::required("name", SettingType::NonBlankString),
        SettingField::required("matchConstraints", MATCH_RESOURCES),
        SettingField::optional("matchResources", MATCH_RESOURCES),
        SettingField::optional("matchConditions", MATCH_CONDITION_LIST),
        SettingField::optional("failurePolicy", SettingType::Enum(&["Fail", "Ignore"])),
        SettingField::optional("validationActions", SettingType::List(&SettingType::Enum(&["Deny", "Warn", "Audit"]))),
        SettingField::optional(PARAMS.key, PARAMS.value_type),
        SettingField::optional(VARIABLES.key, VARIABLE_LIST),
        SettingField::optional(VALIDATIONS.key, VALIDATION_LIST),
        SettingField::optional("auditAnnotations", AUDIT_ANNOTATION_LIST),
    ])),
    description: "ValidatingAdmissionPolicies, each merged with a binding. An item selects its own requests, and has its \
                  own `params`, `variables` and `validations`.",
};

const STRING_LIST: SettingType = SettingType::List(&SettingType::String);
const NON_BLANK_STRING_LIST: SettingType = SettingType::List(&SettingType::NonBlankString);

const VARIABLE_LIST: SettingType = SettingType::List(&SettingType::Object(&[
    SettingField::required("name", SettingType::NonBlankString),
    SettingField::required("expression", SettingType::NonBlankString),
]));

const VALIDATION_LIST: SettingType = SettingType::List(&SettingType::Object(&[
    SettingField::required("expression", SettingType::NonBlankString),
    SettingField::optional("message", SettingType::String),
    SettingField::optional("messageExpression", SettingType::String),
    // Accepted for compatibility with ValidatingAdmissionPolicy, and ignored: a denial is always Forbidden.
    SettingField::optional(
        "reason",
        SettingType::Enum(&["Forbidden", "Invalid", "RequestEntityTooLarge", "Unauthorized"]),
    ),
    SettingField::optional("id", SettingType::NonBlankString),
    SettingField::optional("level", SettingType::Enum(&["deny", "warn"])),
    SettingField::optional("kinds", NON_BLANK_STRING_LIST),
    SettingField::optional("matchConditions", MATCH_CONDITION_LIST),
    SettingField::optional("fieldPath", SettingType::NonBlankString),
]));

const MATCH_CONDITION_LIST: SettingType = SettingType::List(&SettingType::Object(&[
    SettingField::optional("name", SettingType::NonBlankString),
    SettingField::required("expression", SettingType::NonBlankString),
]));

const AUDIT_ANNOTATION_LIST: SettingType = SettingType::List(&SettingType::Object(&[
    SettingField::required("key", SettingType::NonBlankString),
    SettingField::required("valueExpression", SettingType::NonBlankString),
]));

const MATCH_RESOURCES: SettingType = SettingType::Object(&[
    SettingField::optional("resourceRules", RESOURCE_RULE_LIST),
    SettingField::optional("excludeResourceRules", RESOURCE_RULE_LIST),
    SettingField::optional("namespaceSelector", LABEL_SELECTOR),
    SettingField::optional("objectSelector", LABEL_SELECTOR),
    SettingField::optional("matchPolicy", SettingType::Enum(&["Equivalent", "Exact"])),
]);

const RESOURCE_RULE_LIST: SettingType = SettingType::List(&SettingType::Object(&[
    // The empty string is the core group.
    SettingField::required("apiGroups", STRING_LIST),
    SettingField::required("apiVersions", NON_BLANK_STRING_LIST),
    SettingField::required(
        "operations",
        SettingType::List(&SettingType::Enum(&["CREATE", "UPDATE", "DELETE", "CONNECT", "*"])),
    ),
    SettingField::required("resources", NON_BLANK_STRING_LIST),
    SettingField::optional("resourceNames", NON_BLANK_STRING_LIST),
    SettingField::optional("scope", SettingType::Enum(&["Cluster", "Namespaced", "*"])),
]));

/// The type of a Kubernetes label selector.
pub const LABEL_SELECTOR: SettingType = SettingType::Object(&[
    SettingField::optional("matchLabels", SettingType::Map(&SettingType::String)),
    SettingField::optional(
        "matchExpressions",
        SettingType::List(&SettingType::Object(&[
            SettingField::required("key", SettingType::NonBlankString),
            SettingField::required("operator", SettingType::Enum(&["In", "NotIn", "Exists", "DoesNotExist"])),
            SettingField::optional("values", STRING_LIST),
        ])),
    ),
]);
