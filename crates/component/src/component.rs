//! The functions that the component exports.

use mcpg_policies::store::InMemoryStore;
use mcpg_policies::value::Value;
use mcpg_policies::{EvaluationResult, MAX_PARSE_DEPTH, Policy, Request, Timestamp};
use serde_json::json;

use crate::bindings::wit;
use crate::selection;

/// The implementation of the `admission` interface.
pub struct Component;

// A native linker rejects the symbol names of these exports.
#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "the generated code passes values across the component boundary as raw memory")]
const _: () = {
    crate::bindings::export!(Component with_types_in crate::bindings);
};

impl wit::Guest for Component {
    fn modules() -> Vec<wit::Module> {
        selection::MODULES.into_iter().map(wit::Module::from).collect()
    }

    fn validate_settings(modules: Vec<String>, settings: String) -> Result<(), wit::Error> {
        build_policy(&modules, &settings).map(drop)
    }

    fn evaluate(
        modules: Vec<String>,
        request: String,
        settings: String,
        objects: Vec<String>,
        now: i64,
    ) -> Result<wit::Verdict, wit::Error> {
        let policy = build_policy(&modules, &settings)?;
        let objects = objects.iter().enumerate().map(parse_stored_object).collect::<Result<Vec<_>, _>>()?;
        let admission = Value::from_json_with_max_depth(request.as_bytes(), MAX_PARSE_DEPTH);
        let request = admission.as_ref().map_err(EvaluationResult::malformed_request).and_then(Request::from_admission);
        Ok(match request {
            Ok(request) => {
                let result = policy.evaluate(&request, &InMemoryStore::new(&objects), Timestamp::from_unix(now));
                wit::Verdict { patch: to_json_patch(&result, request.object), ..result.into() }
            }
            Err(result) => result.into(),
        })
    }
}

fn build_policy(module_names: &[String], settings_json: &str) -> Result<Policy, wit::Error> {
    let modules = selection::resolve_modules(module_names)?;
    let settings = Value::from_json(settings_json.as_bytes()).map_err(|error| {
        let message = format!("the settings are not JSON: {error}");
        wit::Error::InvalidSettings(vec![wit::Problem { path: String::new(), message }])
    })?;
    Ok(mcpg_cel::build_policy(&modules, &settings)?)
}

/// Parses `objects[index]`. An object that no lookup could find is an error, because silently skipping a tenant would
/// remove its limits.
fn parse_stored_object((index, json): (usize, &String)) -> Result<Value<'_>, wit::Error> {
    let to_error = |message| wit::Error::InvalidObject(wit::Problem { path: format!("objects[{index}]"), message });
    let object = Value::from_json_with_max_depth(json.as_bytes(), MAX_PARSE_DEPTH)
        .map_err(|error| to_error(format!("the object is not JSON: {error}")))?;
    match ["apiVersion", "kind", "metadata.name"].into_iter().find(|field| object.get_str(field).is_none()) {
        Some(field) => Err(to_error(format!(
            "the object has no {field}. Pass complete objects, and pass each item of a list separately."
        ))),
        None => Ok(object),
    }
}

/// Returns the JSON Patch that applies the mutations of `result` to `object`, or `None` if there are no mutations.
fn to_json_patch(result: &EvaluationResult, object: &Value) -> Option<String> {
    if result.mutations.is_empty() {
        return None;
    }
    let mut mutated_object = object.clone();
    result.apply_mutations(&mut mutated_object);
    Some(json_patch::diff(&json!(object), &json!(mutated_object)).to_string())
}

#[cfg(test)]
mod tests {
    use mcpg_policies::Mutation;
    use mcpg_policies::value::PathSegment;

    use super::*;

    #[test]
    fn patch_adds_missing_parent_once_and_escapes_keys() {
        let object = br#"{"metadata":{"annotations":null},"selector":{},"list":["A"]}"#;
        let key = |key: &str| PathSegment::Key(key.into());
        let paths = [
            vec![key("metadata"), key("labels"), key("team")],
            vec![key("metadata"), key("labels"), key("tier")],
            vec![key("metadata"), key("annotations"), key("c")],
            vec![key("selector"), key("a.io/b~")],
            vec![key("list"), PathSegment::Index(0)],
        ];
        let mutations = paths.map(|path| Mutation { path: path.into_iter().collect(), value: "x".into() }).into();
        let result = EvaluationResult { mutations, ..EvaluationResult::default() };
        assert_eq!(
            to_json_patch(&result, &Value::from_json(object).unwrap()).unwrap(),
            concat!(
                r#"[{"op":"replace","path":"/list/0","value":"x"},"#,
                r#"{"op":"replace","path":"/metadata/annotations","value":{"c":"x"}},"#,
                r#"{"op":"add","path":"/metadata/labels","value":{"team":"x","tier":"x"}},"#,
                r#"{"op":"add","path":"/selector/a.io~1b~0","value":"x"}]"#
            )
        );
    }

    #[test]
    fn patch_is_absent_without_mutations() {
        assert_eq!(to_json_patch(&EvaluationResult::default(), &Value::Null), None);
    }
}
