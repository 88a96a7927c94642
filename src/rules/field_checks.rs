//! Conditions on a single field that rules of several modules share, with their messages.

use std::collections::HashSet;

use crate::display::{DidYouMean, OneOf};
use crate::engine::{Checker, Correction, Fix, Rule, Violation};
use crate::report;
use crate::rules::fixes::{remove_duplicate_item, use_similar_value};
use crate::syntax::name::{DNS_LABEL_FORMAT, SUBDOMAIN_FORMAT, is_dns_label, is_subdomain};
use crate::value::Node;

/// Returns the string in `node`, or reports `rule` and returns `None` if it is absent or blank.
///
/// `expected` completes the help "Set it to …".
pub(super) fn require_non_blank<'a>(
    checker: &mut Checker,
    rule: Rule,
    node: Node<'a>,
    expected: &str,
) -> Option<&'a str> {
    let value = node.non_blank_str();
    if value.is_none() {
        let state = if node.is_present() { "blank" } else { "missing" };
        report!(checker, rule, node, "is {state}", "Set it to {expected}.", Violation::from_path(node));
    }
    value
}

/// Reports `rule` if `list` is absent or empty. `item_label` completes the help "Add at least one …".
pub(super) fn require_non_empty_list(checker: &mut Checker, rule: Rule, list: Node, item_label: &str) {
    if list.is_empty_list() {
        report!(checker, rule, list, "is empty", "Add at least one {item_label}.", Violation::from_path(list));
    }
}

/// Reports each of `nodes` whose trimmed string equals an earlier one. Blank strings are skipped.
pub(super) fn require_unique<'a>(checker: &mut Checker, rule: Rule, nodes: &mut dyn Iterator<Item = Node<'a>>) {
    let mut seen = HashSet::new();
    for node in nodes {
        if let Some(duplicate) = node.non_blank_str().map(str::trim).filter(|&value| !seen.insert(value)) {
            let value = node.quoted();
            report!(
                checker,
                rule,
                node,
                "{value} is listed twice",
                "Remove or rename one of them.",
                Violation::from_values(duplicate),
                fix = remove_duplicate_item(node)
            );
        }
    }
}

/// Reports `rule` if `node` is absent or is not one of `allowed_values`.
pub(super) fn require_one_of(checker: &mut Checker, rule: Rule, node: Node, allowed_values: &[&str]) {
    if !allowed_values.contains(&node.str_or_empty()) {
        let (value, hint, alternatives) =
            (node.quoted(), DidYouMean(node.str_or_empty(), allowed_values), OneOf(allowed_values));
        report!(
            checker,
            rule,
            node,
            "{value} is not a known value",
            "Use {alternatives}.{hint}",
            fix = use_similar_value(node, allowed_values)
        );
    }
}

/// Reports `rule` if `node` is absent or is not a DNS label. `expected` is a noun phrase, such as "a namespace name".
pub(super) fn require_dns_label(checker: &mut Checker, rule: Rule, node: Node, expected: &str) {
    if !is_dns_label(node.str_or_empty()) {
        let value = node.quoted();
        report!(checker, rule, node, "{value} is not valid as {expected}", "Use {DNS_LABEL_FORMAT}.");
    }
}

/// Reports `rule` if `node` is a string that is not valid as the name of an object.
pub(super) fn check_object_name(checker: &mut Checker, rule: Rule, node: Node) {
    if node.as_str().is_some_and(|name| !is_subdomain(name)) {
        let name = node.quoted();
        report!(checker, rule, node, "{name} is not a valid object name", "Use {SUBDOMAIN_FORMAT}.");
    }
}

/// Reports `rule` if `node` is an integer outside 1 to 65535.
pub(super) fn check_port(checker: &mut Checker, rule: Rule, node: Node) {
    if let Some(port) = node.as_i64().filter(|port| !(1..=65535).contains(port)) {
        report!(checker, rule, node, "{port} is not a port", "Use a number from 1 to 65535.");
    }
}

/// Reports `rule` if `node` is an integer below `min`.
pub(super) fn check_minimum(checker: &mut Checker, rule: Rule, node: Node, min: i64) {
    if let Some(value) = node.as_i64().filter(|&value| value < min) {
        report!(
            checker,
            rule,
            node,
            "{value} is below {min}",
            "Use {min} or more, or remove the field.",
            fix = Fix::new_unsafe(Correction::set(node, min))
        );
    }
}

/// Reports `rule` if `node` is a plugin id that is not in reverse-DNS form. A blank id is skipped.
pub(super) fn check_reverse_dns(checker: &mut Checker, rule: Rule, node: Node) {
    if node.non_blank_str().is_some_and(|id| !id.contains('.')) {
        let id = node.quoted();
        report!(
            checker,
            rule,
            node,
            "{id} is not a reverse-DNS id",
            "Use the plugin's full id, like com.example.redactor."
        );
    }
}
