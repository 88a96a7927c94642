//! Writes the settings, and verifies that they compile.

use std::slice;

use mcpg_policies::rules::custom_rules::{self, POLICIES};
use mcpg_policies::settings::{InvalidSetting, SettingsError};
use mcpg_policies::value::{PathSegment, Value};
use mcpg_yaml::Layout;

use crate::diagnostic::{Diagnostic, Diagnostics, ImportError};
use crate::item::{PolicyItem, build_map};

/// The fields are in the order in which they are evaluated.
const LAYOUT: Layout = Layout {
    leading_keys: &[
        "apiVersion",
        "kind",
        "name",
        "namespace",
        "metadata",
        "key",
        "resourceRules",
        "excludeResourceRules",
        "matchConstraints",
        "matchResources",
        "params",
        "matchConditions",
        "failurePolicy",
        "validationActions",
        "variables",
        "validations",
    ],
    flow_keys: &["apiGroups", "apiVersions", "operations", "resourceNames", "resources", "validationActions", "values"],
    fold_width: 100,
};

/// The lists of an item whose entries have expressions.
const EXPRESSION_LIST_KEYS: [&str; 4] = ["matchConditions", "variables", "validations", "auditAnnotations"];

/// Returns the settings with `items` as YAML, and reports each error of those settings at its field in the input.
pub(crate) fn write_settings(items: &[PolicyItem], diagnostics: &mut Diagnostics) -> String {
    write_verified(items).unwrap_or_else(|errors| {
        // The settings report a limited number of errors, so each item is compiled alone to find all of them.
        let item_results = items.iter().map(|item| write_verified(slice::from_ref(item)));
        let item_errors: Vec<_> = item_results.filter_map(Result::err).flatten().collect();
        diagnostics.errors.extend(if item_errors.is_empty() { errors } else { item_errors });
        String::new()
    })
}

/// Writes `items`, and compiles the result of parsing that text.
fn write_verified(items: &[PolicyItem]) -> Result<String, Vec<Diagnostic<ImportError>>> {
    let policies = items.iter().map(|item| format_expressions(item.value.clone())).collect();
    let text = mcpg_yaml::to_string_with_layout(&build_map([(POLICIES.key, Value::List(policies))]), &LAYOUT);
    // Parameters are nested more deeply in the settings than in their own document, so they can exceed the limit.
    let loaded = mcpg_yaml::load_documents(&text, 0..text.len()).map_err(|error| {
        let error = ImportError::UnreadableSettings(error.kind);
        Vec::from_iter(items.first().map(|item| item.definition.build_diagnostic(error)))
    })?;
    mcpg_cel::build_policy(&[&custom_rules::MODULE], &loaded.documents[0]).map_err(
        |SettingsError(invalid_settings)| {
            Vec::from_iter(invalid_settings.into_iter().map(|setting| locate_error(items, setting)))
        },
    )?;
    Ok(text)
}

fn locate_error(items: &[PolicyItem], InvalidSetting { path, message }: InvalidSetting) -> Diagnostic<ImportError> {
    let error = ImportError::InvalidField(message);
    match path.segments() {
        [_, PathSegment::Index(index), item_path @ ..] => items[*index].find_origin(item_path).build_diagnostic(error),
        _ => Diagnostic::new(error),
    }
}

/// Returns `policy` with a line break at the end of only its long expressions, which makes them block scalars.
fn format_expressions(mut policy: Value) -> Value {
    let Value::Map(fields) = &mut policy else { return policy };
    for (_, list) in fields.iter_mut().filter(|(key, _)| EXPRESSION_LIST_KEYS.contains(key)) {
        let Value::List(entries) = list else { continue };
        for entry in entries {
            let Value::Map(fields) = entry else { continue };
            for (key, value) in fields.iter_mut() {
                if let ("expression" | "messageExpression" | "valueExpression", Some(text)) = (key, value.as_str()) {
                    let text = text.trim_end();
                    let is_long = text.len() > LAYOUT.fold_width || text.contains('\n');
                    *value = format!("{text}{}", if is_long { "\n" } else { "" }).into();
                }
            }
        }
    }
    policy
}
