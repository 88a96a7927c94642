//! The `exceptions` setting.

use std::collections::HashMap;

use crate::display::find_similar_name;
use crate::syntax::timestamp::Timestamp;
use crate::value::Node;
use crate::violation::{Fingerprint, Violation, ViolationExtent};

/// Downgrades the denials of one rule to warnings, for the objects that it matches.
#[derive(Clone, Debug)]
pub struct Exception {
    /// Its index in the setting.
    pub index: usize,
    pub rule_id: String,
    /// `None` matches every kind.
    pub kind: Option<String>,
    /// `None` matches only objects without a namespace.
    pub namespace: Option<String>,
    /// `None` matches every name.
    pub name: Option<String>,
    pub reason: String,
    /// The time of expiry, as it is written.
    pub until: Option<String>,
    expiry: Option<Timestamp>,
    /// The widest violation that it covers. `None` covers every violation of the rule.
    pub violation: Option<Violation>,
}

/// The rule and the object of a finding.
#[derive(Clone, Copy, Debug)]
pub struct ExceptionTarget<'a> {
    pub rule_id: &'a str,
    pub kind: &'a str,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
}

/// All exceptions, indexed by the objects that they match.
#[derive(Clone, Debug, Default)]
pub struct Exceptions {
    items: Vec<Exception>,
    /// The indexes in `items`, by the fingerprint of their [key](Exception::object_key).
    indexes_by_object: HashMap<Fingerprint, Vec<usize>>,
}

impl Exception {
    /// Reads an item that passed validation.
    fn from_node(index: usize, item: Node) -> Self {
        let get_string = |key| item.get(key).as_str().map(String::from);
        Exception {
            index,
            rule_id: item.get("rule").str_or_empty().into(),
            kind: get_string("kind"),
            namespace: get_string("namespace"),
            name: get_string("name"),
            reason: item.get("reason").str_or_empty().into(),
            until: get_string("until"),
            expiry: item.get("until").as_str().and_then(Timestamp::parse),
            violation: parse_violation(item.get("violation")),
        }
    }

    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.expiry.is_some_and(|expiry| now >= expiry)
    }

    /// Returns whether it covers the result of `get_violation`, which is called only if it is bound to a violation.
    pub fn covers<'v>(&self, get_violation: impl FnOnce() -> &'v Violation) -> bool {
        self.violation.as_ref().is_none_or(|violation| violation.covers(get_violation()))
    }

    fn matches_in_any_namespace(&self, target: ExceptionTarget) -> bool {
        self.rule_id == target.rule_id
            && self.kind.as_deref().is_none_or(|kind| kind == target.kind)
            && self.name.as_deref().is_none_or(|name| name == target.name)
    }

    fn object_key(&self) -> (Option<&str>, Option<&str>) {
        (self.namespace.as_deref(), self.name.as_deref())
    }
}

impl Exceptions {
    /// Reads a `list` that passed validation.
    pub(super) fn from_node(list: Node) -> Self {
        let mut exceptions = Exceptions::default();
        for (index, item) in list.items().enumerate() {
            let exception = Exception::from_node(index, item);
            exceptions.indexes_by_object.entry(Fingerprint::new(exception.object_key())).or_default().push(index);
            exceptions.items.push(exception);
        }
        exceptions
    }

    /// Returns the exceptions in the order of the settings.
    pub fn iter(&self) -> impl Iterator<Item = &Exception> {
        self.items.iter()
    }

    /// Returns the exceptions for `target`, including those that expired or are bound to another violation.
    pub fn iter_matching(&self, target: ExceptionTarget) -> impl Iterator<Item = &Exception> {
        let candidates = self.iter_for_object(target.namespace, target.name);
        candidates.filter(move |exception| exception.matches_in_any_namespace(target))
    }

    /// Returns whether an exception for the object `name` in `namespace` is bound to a violation.
    pub(crate) fn has_bound_exception(&self, namespace: Option<&str>, name: &str) -> bool {
        self.iter_for_object(namespace, name).any(|exception| exception.violation.is_some())
    }

    /// Returns an exception that would waive `target` at `now` if it had the namespace of `target`.
    ///
    /// A bound exception does not count: its namespace is no typo, and a match would disclose another tenant's values.
    /// Nor does one for a whole namespace with an unrelated name, which is meant for another tenant.
    pub(crate) fn find_in_other_namespace(&self, target: ExceptionTarget, now: Timestamp) -> Option<&Exception> {
        self.iter().find(|exception| {
            exception.violation.is_none()
                && exception.namespace.as_deref() != target.namespace
                && exception.matches_in_any_namespace(target)
                && !exception.is_expired(now)
                && (exception.name.is_some()
                    || exception.namespace.as_deref().zip(target.namespace).is_none_or(are_similar))
        })
    }

    /// Returns the exceptions for the object `name` in `namespace`, of any rule and kind.
    pub fn iter_for_object(&self, namespace: Option<&str>, name: &str) -> impl Iterator<Item = &Exception> + use<'_> {
        self.find_indexes((namespace, Some(name)))
            .iter()
            .chain(self.find_indexes((namespace, None)))
            .map(|&index| &self.items[index])
    }

    fn find_indexes(&self, object_key: (Option<&str>, Option<&str>)) -> &[usize] {
        if self.items.is_empty() {
            return &[];
        }
        self.indexes_by_object.get(&Fingerprint::new(object_key)).map_or(&[], Vec::as_slice)
    }
}

/// Returns whether two namespaces differ by a typo, or only after their first hyphen.
fn are_similar((left, right): (&str, &str)) -> bool {
    left.split('-').next() == right.split('-').next() || find_similar_name(left, [right]).is_some()
}

fn parse_violation(node: Node) -> Option<Violation> {
    let parse_fingerprint = |node: Node| Fingerprint::parse(node.as_str()?);
    let fingerprint = parse_fingerprint(node.get("fingerprint"))?;
    let mut extent = ViolationExtent {
        magnitude: node.get("max").as_i64().unwrap_or_default(),
        members: Vec::new(),
        restriction: parse_fingerprint(node.get("restriction")),
    };
    extent.add_members(&mut node.get("members").items().filter_map(parse_fingerprint));
    Some(Violation { fingerprint, extent })
}
