//! An expression that cannot run is rejected with the settings, by name and location.

use mcpg_policies::rules::custom_rules::MODULE;
use mcpg_policies::value::Value;

/// Returns the error for a validation of `expression`, which can read the variable `replicas`.
fn get_compile_error(expression: &str) -> String {
    let settings = format!(
        r#"{{"variables": [{{"name": "replicas", "expression": "1"}}], "validations": [{{"expression": {}}}]}}"#,
        Value::from(expression).to_json()
    );
    let settings = Value::from_json(settings.as_bytes()).expect("the settings are JSON");
    let error = mcpg_cel::build_policy(&[&MODULE], &settings).err().expect("the expression is invalid");
    error.to_string().trim_start_matches("validations[0].expression: ").into()
}

#[test]
fn undefined_variable_is_located_in_every_notation() {
    for (expression, column) in [
        ("variables.replica", 11),
        ("variables.?replica", 12),
        ("variables['replica']", 12),
        ("dyn(variables)[?'replica']", 18),
        ("'variables.replica' != object.replica + variables.replicas + variables.replica", 72),
    ] {
        assert_eq!(
            get_compile_error(expression),
            format!(
                "line 1, column {column}: no variable \"replica\" is defined before this expression. Did you mean \
                 \"replicas\"?"
            )
        );
    }
}

#[test]
fn computed_variable_name_is_rejected() {
    assert_eq!(
        get_compile_error("1 == variables[object.kind]"),
        r#"line 1, column 6: "variables" is not a value. Read a single variable, as variables.name."#
    );
}

#[test]
fn unknown_function_has_suggestion_only_when_name_is_similar() {
    for (expression, name, column, suggestion) in [
        ("isUrl('/')", "isUrl", 1, r#" Did you mean "isURL"?"#),
        ("format.dns123Label()", "format.dns123Label", 8, r#" Did you mean "format.dns1123Label"?"#),
        ("foo()", "foo", 1, ""),
    ] {
        assert_eq!(
            get_compile_error(expression),
            format!(
                "line 1, column {column}: there is no function \"{name}\" in the CEL that custom rules \
                 support.{suggestion}"
            )
        );
    }
}
