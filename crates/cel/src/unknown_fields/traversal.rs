//! Visits every expression in the settings, with the kinds that it is evaluated on.

use std::collections::HashMap;
use std::iter;

use mcpg_policies::ApiResource;
use mcpg_policies::rules::custom_rules::{self, Lookup, POLICIES, VALIDATIONS, VARIABLES};
use mcpg_policies::settings::CUSTOM_PREFIX;
use mcpg_policies::value::{Node, Value};

use super::analyzer::Environment;
use super::reads::{ReadLog, UnknownField};
use super::schema::{SchemaResolver, TypeSelector};
use super::shape::Shape;
use crate::rules::build_policy;
use crate::validation::split_kind;

/// Returns the unknown fields that the expressions read. `settings` is the root of the settings.
///
/// A field is unknown only if every kind of every rule that evaluates the expression lacks it. Invalid settings have
/// no result.
pub fn find_unknown_fields<'s>(settings: Node<'s>, resolve_schemas: SchemaResolver<'_, 's>) -> Vec<UnknownField> {
    // Compilation also bounds the depth of each expression, including that of the variables that it reads.
    let Ok(policy) = build_policy(&[&custom_rules::MODULE], settings.value().unwrap_or(&Value::Null)) else {
        return Vec::new();
    };
    let mut rule_ids = policy.custom_rules().into_iter().flat_map(|rules| rules.list_rule_ids());
    let mut log = ReadLog::default();
    for group in iter::once(settings).chain(settings.get(POLICIES.key).items()) {
        let mut environments = HashMap::new();
        let mut analyze = |rule_id: &str, selectors: &[TypeSelector<'s>], node| {
            let environment = environments.entry(selectors.to_vec()).or_insert_with(|| {
                Environment::new(resolve_inputs(selectors, resolve_schemas), group.get(VARIABLES.key))
            });
            environment.analyze_expression(rule_id, node, &mut log);
        };

        let group_selectors = list_resource_selectors(group);
        let annotations = group.get("auditAnnotations").items().map(|annotation| annotation.get("valueExpression"));
        let group_id = format!("{CUSTOM_PREFIX}{}", group.get("name").str_or_empty());
        iter_conditions(group).chain(annotations).for_each(|node| analyze(&group_id, &group_selectors, node));
        for (validation, rule_id) in group.get(VALIDATIONS.key).items().zip(&mut rule_ids) {
            let kinds: Vec<_> = validation.get("kinds").string_items().map(parse_kind_selector).collect();
            let selectors = if kinds.is_empty() { &group_selectors } else { &kinds };
            let expressions = ["expression", "messageExpression"].map(|key| validation.get(key));
            iter_conditions(validation).chain(expressions).for_each(|node| analyze(rule_id, selectors, node));
        }
    }
    log.into_unknown_fields()
}

/// Returns the shape of each identifier that has a schema. `selectors` are the types of `object`.
fn resolve_inputs<'s>(
    selectors: &[TypeSelector<'s>],
    resolve_schemas: SchemaResolver<'_, 's>,
) -> Vec<(&'static str, Shape<'s>)> {
    let resolve_shape = |selector| Shape::from_schemas(resolve_schemas(selector));
    let object = selectors.iter().copied().map(resolve_shape).fold(Shape::EMPTY, Shape::merge);
    let lookups = Lookup::ALL.map(|lookup| {
        let &ApiResource { group, kind, .. } = lookup.resource();
        (lookup.identifier(), resolve_shape(TypeSelector::Kind { group: Some(group), kind }))
    });
    [("object", object.clone()), ("oldObject", object)].into_iter().chain(lookups).collect()
}

fn iter_conditions(parent: Node) -> impl Iterator<Item = Node> {
    parent.get("matchConditions").items().map(|condition| condition.get("expression"))
}

/// Returns the resources that the policy `group` can match. The top level of the settings matches any.
fn list_resource_selectors(group: Node) -> Vec<TypeSelector> {
    let mut selectors = Vec::new();
    for rule in group.get("matchConstraints.resourceRules").items() {
        for group in rule.get("apiGroups").string_items() {
            selectors
                .extend(rule.get("resources").string_items().map(|plural| TypeSelector::Resource { group, plural }));
        }
    }
    if selectors.is_empty() { vec![TypeSelector::Any] } else { selectors }
}

fn parse_kind_selector(text: &str) -> TypeSelector<'_> {
    let (group, kind) = split_kind(text);
    TypeSelector::Kind { group, kind }
}
