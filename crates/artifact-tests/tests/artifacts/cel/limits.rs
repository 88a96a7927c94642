//! Tests each limit just below and just above its value, with the module's own stack and the host's memory limit.

use anyhow::Result;
use mcpg_test_host::{WasmPolicy, parse_finding_lines};
use serde_json::{Value, json};

use super::support::{build_settings, build_widget, evaluate_create, evaluate_expression};

/// Part of the message for an expression that exceeds a cost limit.
const COST_EXCEEDED: &str = "exceeded the cost limit";

/// Part of the message for a regular expression that exceeds the size limit.
const REGEX_TOO_LARGE: &str = "too large";

fn settings_with_expression(expression: &str) -> Value {
    build_settings(&json!([]), expression)
}

fn settings_error(settings: &Value) -> Result<String> {
    Ok(WasmPolicy::load("custom-rules")?.validate_settings(settings)?.expect_err("the settings exceed a limit"))
}

/// Checks that `settings_for(limit)` evaluates to true, and that larger arguments give rejected settings.
///
/// The error for `limit + 1` must contain `expected_error`. A much larger argument may exceed another limit first.
fn assert_limit(limit: usize, expected_error: &str, settings_for: impl Fn(usize) -> Value) -> Result<()> {
    assert_eq!(
        evaluate_expression(&settings_for(limit), &build_widget("a", &json!({})))?,
        Ok(true),
        "{expected_error}"
    );
    let error = settings_error(&settings_for(limit + 1))?;
    assert!(error.contains(".expression: ") && error.contains(expected_error), "{error}");
    let error = settings_error(&settings_for(limit * 20))?;
    assert!(error.contains(".expression: "), "{error}");
    Ok(())
}

/// Returns settings with a variable defined as `first`, `count` variables defined as `next`, and a validation of
/// `expression`. In `next` and `expression`, `$` stands for the preceding variable.
fn settings_with_variable_chain(first: &str, count: usize, next: &str, expression: &str) -> Value {
    let substitute = |index: usize, template: &str| template.replace('$', &format!("variables.v{index}"));
    let definitions = [first.into()].into_iter().chain((0..count).map(|index| substitute(index, next)));
    let variables = definitions
        .enumerate()
        .map(|(index, definition)| json!({"name": format!("v{index}"), "expression": definition}));
    build_settings(&variables.collect(), &substitute(count, expression))
}

#[test]
fn expression_source_limits_are_enforced() -> Result<()> {
    assert_limit(16 * 1024, "line 1, column 16385: the expression is too long", |len| {
        settings_with_expression(&format!("'{}' != ''", "(".repeat(len - 8)))
    })?;
    assert_limit(32, "line 1, column 33: brackets are nested too deeply", |depth| {
        settings_with_expression(&format!("{}true{}", "(".repeat(depth), ")".repeat(depth)))
    })?;
    assert_limit(100, "more than 100 conditionals", |count| {
        settings_with_expression(&vec!["(true?true:false)"; count].join("&&"))
    })?;
    assert_limit(1000, "more than 1000 operators", |count| settings_with_expression(&vec!["1<=2"; count].join("&&")))?;
    assert_limit(128 * 1024, "longer than 131072 bytes", |len| {
        let build_variable = |index| json!({"name": format!("v{index}"), "expression": format!("{:1024}", 1)});
        build_settings(&(1..len / 1024).map(build_variable).collect(), &format!("{:1$}", true, 1024 + len % 1024))
    })
}

#[test]
fn deepest_expressions_fit_in_stack() -> Result<()> {
    let expected_error = "too deep (more than 100 levels";
    assert_limit(98, expected_error, |count| settings_with_expression(&format!("1{} > 0", " + 1".repeat(count))))?;
    assert_limit(98, expected_error, |count| {
        settings_with_expression(&format!("'a'{} == 'a'", ".trim()".repeat(count)))
    })?;
    assert_limit(97, expected_error, |count| {
        settings_with_expression(&format!("[1]{} != []", ".map(x, x)".repeat(count - 3) + ".sort().sort()"))
    })?;
    assert_limit(99, expected_error, |count| {
        settings_with_expression(&format!("{}true", "false ? false : ".repeat(count)))
    })?;
    assert_limit(98, expected_error, |count| settings_with_variable_chain("true", count, "$", "$"))
}

#[test]
fn long_operator_chains_are_rejected() -> Result<()> {
    for suffix in [".a", ".?a", "[0]", ".f()", "+1", " in a", "<1"] {
        for count in [499, 1000, 4000] {
            let error = settings_error(&settings_with_expression(&format!("object{}", suffix.repeat(count))))?;
            assert!(error.contains("too deep") || error.contains("too long"), "{suffix}: {error}");
        }
    }
    Ok(())
}

fn assert_cost_exceeded(settings: &Value, spec: &Value) -> Result<()> {
    let result = evaluate_expression(settings, &build_widget("a", spec))?;
    let expression = &settings["validations"][0]["expression"];
    assert!(result.as_ref().is_err_and(|cause| cause.contains(COST_EXCEEDED)), "{expression}: {result:?}");
    Ok(())
}

/// Returns a true expression that costs exactly `cost` steps.
fn expression_with_cost(cost: usize) -> String {
    // `lists.range` costs one step per item, and the rest of the expression has a fixed cost.
    const FIXED_COST: usize = 13;
    format!("size(lists.range({})) >= 0", cost - FIXED_COST)
}

#[test]
fn one_validation_is_limited_to_one_million_steps() -> Result<()> {
    let settings_with_cost = |cost| settings_with_expression(&expression_with_cost(cost));
    assert_eq!(evaluate_expression(&settings_with_cost(1_000_000), &build_widget("a", &json!({})))?, Ok(true));
    assert_cost_exceeded(&settings_with_cost(1_000_001), &json!({}))
}

#[test]
fn all_validations_are_limited_to_two_million_steps() -> Result<()> {
    let evaluate_with_costs = |costs: [usize; 3]| {
        let validations = costs.map(|cost| json!({"expression": expression_with_cost(cost)}));
        evaluate_create(&json!({"validations": validations}), &build_widget("a", &json!({})))
    };
    let response = evaluate_with_costs([800_000, 800_000, 400_000])?;
    assert!(response.accepted, "{response:?}");

    let response = evaluate_with_costs([800_000, 800_000, 400_001])?;
    let lines = parse_finding_lines(&response);
    assert!(!response.accepted);
    assert!(
        matches!(&lines[..], [line] if line.rule_id() == Some("custom.2") && line.text.contains(COST_EXCEEDED)),
        "{lines:?}"
    );
    Ok(())
}

/// The length of the longest literal whose automaton fits in 1 MiB. On `wasm32` each character is one state of 16
/// bytes, and the fixed part of an automaton has the size of seven states.
const MAX_REGEX_LITERAL_LEN: usize = 1024 * 1024 / 16 - 7;

/// Returns a short pattern that matches a literal of `len` characters. RE2 limits one repetition to 1,000.
fn pattern_with_literal_len(len: usize) -> String {
    format!("{}a{{{}}}", "a{1000}".repeat(len / 1000), len % 1000)
}

#[test]
fn literal_regex_is_limited_to_one_mebibyte() -> Result<()> {
    assert_limit(MAX_REGEX_LITERAL_LEN, REGEX_TOO_LARGE, |len| {
        settings_with_expression(&format!("!'b'.matches('{}')", pattern_with_literal_len(len)))
    })
}

#[test]
fn computed_regex_is_limited_to_one_mebibyte() -> Result<()> {
    let settings = settings_with_expression("!'b'.matches(object.spec.pattern)");
    let evaluate_with_len =
        |len| evaluate_expression(&settings, &build_widget("a", &json!({"pattern": pattern_with_literal_len(len)})));
    assert_eq!(evaluate_with_len(MAX_REGEX_LITERAL_LEN)?, Ok(true));
    let result = evaluate_with_len(MAX_REGEX_LITERAL_LEN + 1)?;
    assert!(result.as_ref().is_err_and(|cause| cause.contains(REGEX_TOO_LARGE)), "{result:?}");
    Ok(())
}

#[test]
fn nested_loop_exceeds_cost_limit_between_250_and_350_items() -> Result<()> {
    let settings = settings_with_expression("object.spec.items.all(a, object.spec.items.exists(b, a == b))");
    let spec_with_items = |count| json!({"items": Vec::from_iter(0..count)});
    assert_eq!(evaluate_expression(&settings, &build_widget("a", &spec_with_items(250)))?, Ok(true));
    assert_cost_exceeded(&settings, &spec_with_items(350))
}

#[test]
fn growing_value_exceeds_cost_limit_before_memory_limit() -> Result<()> {
    for (first, next) in [
        ("'aaaaaaaa'", "$ + $"),
        ("b'aaaaaaaa'", "$ + $"),
        ("[1]", "$ + $"),
        ("[1]", "[$, $]"),
        ("{1: 1}", "{1: $, 2: $}"),
        ("'aaaaaaaa'", "$.replace('a', $)"),
        ("'aaaaaaaa'", "'%s%s'.format([$, $])"),
    ] {
        assert_cost_exceeded(&settings_with_variable_chain(first, 30, next, "size($) > 0 || true"), &json!({}))?;
    }
    assert_cost_exceeded(
        &settings_with_variable_chain("[1]", 8, "$.map(x, [[[[[[[[[[[[[[[[[[[[x]]]]]]]]]]]]]]]]]]]])", "size($) > 0"),
        &json!({}),
    )
}

#[test]
fn every_function_respects_cost_limit() -> Result<()> {
    let spec = json!({
        "text": "a".repeat(500_000),
        "items": Vec::from_iter(0..20_000),
        "words": Vec::from_iter((0..20_000).map(|word| word.to_string())),
        "folding": format!("(?i){}", r"\p{Any}".repeat(500)),
        "wide": format!("(?i){}", r"[\W\d]".repeat(500)),
        "large": "(a{1000}){1000}",
        "escapes": format!("/ {}", "%22".repeat(1000)),
        "slow": "(a?){500}b",
    });
    for expression in [
        "items.all(a, items.all(b, items.all(c, true)))",
        "items.all(a, a in items)",
        "items.all(a, items == items)",
        "items.all(a, text == text)",
        "items.all(a, size(text) > 0)",
        "items.all(a, !text.contains('b'))",
        "items.all(a, items.sum() > 0)",
        "items.all(a, size(words.sort()) > 0)",
        "items.all(a, '%.100f'.format([1e300]) != '')",
        "items.all(a, '%s'.format([object]) != '')",
        "items.all(a, words.all(b, !b.matches(b + 'x')))",
        "items.all(a, items.all(b, b.missing || true))",
        "size(items.map(a, items).flatten()) > 0",
        "size(items.map(a, text)) > 0",
        "size(items.map(a, {a: {a: {a: {a: {a: {a: {a: {a: {a: {a: a}}}}}}}}}})) > 0",
        "items.all(a, items.all(b, string(1e300) != ''))",
        "items.all(a, items.all(b, timestamp('2027-03-01T00:00:00Z') > timestamp(0)))",
        "items.all(a, items.all(b, quantity('1.5Gi').isGreaterThan(quantity('1'))))",
        "items.all(a, items.all(b, cidr('10.0.0.0/8').containsIP('10.0.0.1')))",
        "items.all(a, items.all(b, a + b - a * 2 < 100000))",
        "items.all(a, items.includes(a))",
        "items.all(a, '%.60000e'.format([1.0]) != '')",
        "items.all(a, isURL('/' + text))",
        "[url('a://' + text)].all(u, items.all(a, u.getHost() != ''))",
        "[url('/' + text)].all(u, items.all(a, u == u))",
        "[url('/?' + words.join('&'))].all(u, items.all(a, size(u.getQuery()) > 0))",
        "items.all(a, url(object.spec.escapes) != url('/'))",
        "items.all(a, size(url('a://u:p@h/?a=1&b=2&c=3&d=4#f').getQuery()) > 0)",
        "items.all(a, !isSemver(text, true))",
        "[semver('1.0.0-' + text)].all(v, items.all(a, v.compareTo(v) == 0))",
        "[semver('1.0.0-' + text)].all(v, items.all(a, v == v))",
        "items.all(a, format.uri().validate(text).hasValue())",
        "items.all(a, timestamp(a).getHours('Europe/London') >= 0)",
        "size(items.distinct()) > 0",
        "sets.contains(items, items)",
        "size(words.join(text)) > 0",
        "size(text.replace('', text)) > 0",
        "size(text.split('')) > 0",
        "text.indexOf(text.substring(250000) + 'b') < 0",
        "size(lists.range(9000000000)) > 0",
        "size(text.findAll('a.*b|a')) > 0",
        "'a'.matches(object.spec.folding)",
        "'a'.matches(object.spec.wide)",
        "text.matches(object.spec.slow)",
        "items.all(a, 'a'.matches(object.spec.large))",
    ] {
        let qualify = |expression: String, field| expression.replace(field, &format!("object.spec.{field}"));
        assert_cost_exceeded(
            &settings_with_expression(&["text", "items", "words"].into_iter().fold(expression.into(), qualify)),
            &spec,
        )?;
    }
    Ok(())
}

#[test]
fn large_object_is_charged_only_for_accessed_fields() -> Result<()> {
    let entries = Vec::from_iter((0..30_000).map(|id| json!({"id": id, "name": format!("entry-{id:032}")})));
    let object = build_widget("a", &json!({"entries": entries, "replicas": 2}));
    for expression in [
        "lists.range(10000).all(i, object.?spec.?replicas.orValue(1) == 2 && object != null)",
        "object.spec.entries.all(entry, entry.name.startsWith('entry-'))",
        "object.spec == object.spec",
    ] {
        assert_eq!(evaluate_expression(&settings_with_expression(expression), &object)?, Ok(true), "{expression}");
    }
    Ok(())
}
