//! Kubernetes' label selectors.

use crate::display::Quoted;
use crate::settings::SettingsErrorSink;
use crate::syntax::name::{is_label_key, is_label_value};
use crate::value::Node;

/// Selects the objects whose labels satisfy all of its requirements. The default selects every object.
#[derive(Debug, Default)]
pub struct LabelSelector(Vec<Requirement>);

/// An item of `matchExpressions`, or an entry of `matchLabels`.
#[derive(Debug)]
struct Requirement {
    key: String,
    /// `None` for `Exists` and `DoesNotExist`.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl LabelSelector {
    /// Reads `selector`, which has `matchLabels` and `matchExpressions`, or is absent.
    pub fn from_node(selector: Node) -> Self {
        let labels = selector.get("matchLabels").entries().map(|(key, value)| Requirement {
            key: key.into(),
            values: Some(vec![value.str_or_empty().into()]),
            is_negated: false,
        });
        let expressions = selector.get("matchExpressions").items().map(|expression| Requirement {
            key: expression.get("key").str_or_empty().into(),
            values: takes_values(expression)
                .then(|| expression.get("values").string_items().map(String::from).collect()),
            is_negated: matches!(expression.get("operator").str_or_empty(), "NotIn" | "DoesNotExist"),
        });
        LabelSelector(labels.chain(expressions).collect())
    }

    /// Reports the keys and values of `selector` that the API server rejects.
    pub fn validate(selector: Node, report_error: SettingsErrorSink) {
        for (key, value) in selector.get("matchLabels").entries() {
            validate_key(value, key, report_error);
            validate_value(value, report_error);
        }
        for expression in selector.get("matchExpressions").items() {
            let (key, operator, values) = (expression.get("key"), expression.get("operator"), expression.get("values"));
            if let Some(text) = key.non_blank_str() {
                validate_key(key, text, report_error);
            }
            values.items().for_each(|value| validate_value(value, report_error));
            match (operator.str_or_empty(), values.items().len()) {
                (name @ ("In" | "NotIn"), 0) => {
                    report_error(values, format!("must have an item for the operator {name}."))
                }
                (name @ ("Exists" | "DoesNotExist"), 1..) => {
                    report_error(values, format!("must be empty for the operator {name}."));
                }
                _ => {}
            }
        }
    }

    /// Returns whether it has no requirement, and so selects every object.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether it selects an object whose label `key` has the value `get_label(key)`.
    pub fn matches<'a>(&self, get_label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(|requirement| requirement.is_satisfied(get_label(&requirement.key)))
    }

    /// Returns whether it selects an object whose label `key` is `value`, or `None` if that depends on other labels.
    pub fn matches_label(&self, key: &str, value: &str) -> Option<bool> {
        let is_satisfied =
            self.0.iter().all(|requirement| requirement.key != key || requirement.is_satisfied(Some(value)));
        (!is_satisfied || !self.has_key_other_than(key)).then_some(is_satisfied)
    }

    pub fn has_key_other_than(&self, key: &str) -> bool {
        self.0.iter().any(|requirement| requirement.key != key)
    }
}

impl Requirement {
    fn is_satisfied(&self, label: Option<&str>) -> bool {
        let is_listed = |label| self.values.as_ref().is_none_or(|values| values.iter().any(|value| value == label));
        label.is_some_and(is_listed) != self.is_negated
    }
}

fn takes_values(expression: Node) -> bool {
    matches!(expression.get("operator").str_or_empty(), "In" | "NotIn")
}

fn validate_key(node: Node, key: &str, report_error: SettingsErrorSink) {
    if !is_label_key(key) {
        report_error(node, format!("{} is not a label key. Write it like example.com/team.", Quoted(key)));
    }
}

fn validate_value(value: Node, report_error: SettingsErrorSink) {
    if value.as_str().is_some_and(|text| !text.is_empty() && !is_label_value(text)) {
        let help = "Use at most 63 letters, digits, dots, hyphens and underscores";
        report_error(value, format!("{} is not a label value. {help}.", value.quoted()));
    }
}
