//! The rules that share variables and parameters: the top level of the settings, or one item of `policies`.

use std::collections::HashSet;

use mcpg_policies::rules::custom_rules::{
    Lookup, Lookups, PARAMS, RequestMatcher, VALIDATIONS, VARIABLES, format_id_prefix,
};
use mcpg_policies::settings::SettingsError;
use mcpg_policies::value::{Node, Value};
use mcpg_policies::{Checker, CustomRule, GroupVersionKind, Level, Request, RequestType, Rule};

use crate::activation::{Activation, INPUT_NAMES};
use crate::audit_annotation::AuditAnnotation;
use crate::budget::CostBudget;
use crate::compile::Compiler;
use crate::evaluation::Evaluation;
use crate::match_conditions::MatchConditions;
use crate::program::CompilationUnit;
use crate::validation::{Validation, ValidationError};

const TENANT: &str = Lookup::Tenant.identifier();

/// A compiled group of rules.
pub(crate) struct RuleGroup {
    /// `None` for the top level, whose validations select their own kinds.
    pub(crate) matcher: Option<RequestMatcher>,
    conditions: MatchConditions,
    ignores_errors: bool,
    params: Value<'static>,
    pub(crate) validations: Vec<Validation>,
    audit_annotations: Vec<AuditAnnotation>,
    unit: CompilationUnit,
}

impl RuleGroup {
    /// Compiles `node`, whose field types the core has validated. It is the root of the settings, or an item of
    /// `policies` if it has a `name`. `rule_ids` has the ids of the earlier groups, and receives those of this one.
    pub(crate) fn compile(node: Node, rule_ids: &mut HashSet<String>) -> Result<Self, SettingsError> {
        let name = node.get("name").as_str();
        let id_prefix = format_id_prefix(name);
        let actions = node.get("validationActions");
        let is_denying = !actions.is_present() || actions.string_items().any(|action| action == "Deny");
        let default_level = if is_denying { Level::Deny } else { Level::Warn };

        let mut compiler = Compiler::new(&INPUT_NAMES);
        for variable in node.get(VARIABLES.key).items() {
            compiler.define_variable(variable.get("name"), variable.get("expression"));
        }
        let conditions = MatchConditions::compile(node, &mut compiler);
        let mut add_id = |id: &str, node: Node, compiler: &mut Compiler| {
            if !rule_ids.insert(id.into()) {
                compiler.add_error(node, &ValidationError::DuplicateId(id.into()));
            }
        };
        let (mut validations, mut audit_annotations) = (Vec::new(), Vec::new());
        for (index, item) in node.get(VALIDATIONS.key).items().enumerate() {
            let validation = Validation::compile(item, format!("{id_prefix}{index}"), default_level, &mut compiler);
            add_id(&validation.id, item.get("id"), &mut compiler);
            validations.push(validation);
        }
        for item in node.get("auditAnnotations").items() {
            let annotation = AuditAnnotation::compile(&id_prefix, item, &mut compiler);
            add_id(&annotation.id, item.get("key"), &mut compiler);
            audit_annotations.push(annotation);
        }
        Ok(RuleGroup {
            matcher: name.map(|_| RequestMatcher::from_policy(node)),
            conditions,
            ignores_errors: node.get("failurePolicy").str_or_empty() == "Ignore",
            params: node.get(PARAMS.key).value().map(Value::to_static).unwrap_or_default(),
            validations,
            audit_annotations,
            unit: compiler.finish()?,
        })
    }

    /// Returns the rules that can evaluate objects of type `gvk`, or all rules if that is `None`. The matcher is not
    /// applied.
    pub(crate) fn list_rules(&self, gvk: Option<&GroupVersionKind>) -> impl Iterator<Item = CustomRule<'_>> {
        let describe_rule = move |rule, reads_input: &dyn Fn(&str) -> bool| {
            let is_needed = |lookup: &Lookup| {
                (reads_input(lookup.identifier()) || self.is_needed_for_match(*lookup))
                    && gvk.is_none_or(|gvk| lookup.applies_to(gvk))
            };
            let lookup_resources = Lookup::ALL.into_iter().filter(is_needed).map(Lookup::resource).collect();
            CustomRule { rule, lookup_resources }
        };
        let validations =
            self.validations.iter().filter(move |validation| gvk.is_none_or(|gvk| validation.applies_to(gvk)));
        let annotations = self.audit_annotations.iter();
        validations.map(move |validation| describe_rule(validation.rule(), &|name| validation.reads_input(name))).chain(
            annotations.map(move |annotation| describe_rule(annotation.rule(), &|name| annotation.reads_input(name))),
        )
    }

    /// Evaluates the enabled rules on the request of `checker`, which matches the resource rules.
    pub(crate) fn check(&self, checker: &mut Checker, lookups: &Lookups) {
        let request = checker.request();
        let mut validations: Vec<_> = self.validations.iter().collect();
        validations
            .retain(|validation| validation.applies_to(&request.gvk) && checker.is_rule_enabled(validation.rule()));
        let mut annotations: Vec<_> = self.audit_annotations.iter().collect();
        annotations.retain(|annotation| checker.is_rule_enabled(annotation.rule()));
        let rules = collect_rules(&validations, &annotations);
        if rules.is_empty() || !self.matches_selectors(checker, lookups, &rules) {
            return;
        }

        // The audit scanner's request lacks the resource name and the user, which a policy can rely on.
        let admission =
            request.admission.filter(|_| self.matcher.is_none() || request.request_type != RequestType::Audit);
        let synthesized = if admission.is_none() { request.to_admission_request() } else { Value::Null };
        let admission = admission.unwrap_or(&synthesized);
        self.unit.regexes.activate();
        let mut budget = CostBudget::default();

        // If several tenants list the namespace, a validation must pass for each of them.
        for tenant_index in 0.. {
            let (activation, ignores_errors) = (self.build_activation(request, admission), self.ignores_errors);
            let mut evaluation = Evaluation {
                checker,
                activation,
                unit: &self.unit,
                lookups,
                tenant_index,
                budget: &mut budget,
                ignores_errors,
            };
            // The API server does not pass the Namespace to the conditions of a policy.
            evaluation.activation.bind(Lookup::Namespace.identifier(), &Value::Null);
            let is_match = self.conditions.evaluate(&mut evaluation, &collect_rules(&validations, &annotations));
            evaluation.activation = self.build_activation(request, admission);
            match is_match {
                Ok(false) => {}
                Ok(true) => {
                    validations
                        .retain(|validation| !validation.check(&mut evaluation) && validation.reads_input(TENANT));
                    annotations.drain(..).for_each(|annotation| annotation.publish(&mut evaluation));
                }
                Err(error) => {
                    validations.retain(|validation| !validation.report_error(&mut evaluation, &error));
                    annotations.retain(|annotation| !annotation.report_error(&mut evaluation, &error));
                }
            }
            if tenant_index + 1 >= lookups.tenant_count() || (validations.is_empty() && annotations.is_empty()) {
                break;
            }
        }
    }

    /// Returns whether the selectors or the conditions can make `lookup`.
    fn is_needed_for_match(&self, lookup: Lookup) -> bool {
        match lookup {
            Lookup::Namespace => self.matcher.as_ref().is_some_and(RequestMatcher::reads_namespace),
            Lookup::Gateway | Lookup::Tenant => self.conditions.reads_input(lookup.identifier()),
        }
    }

    fn matches_selectors(&self, checker: &mut Checker, lookups: &Lookups, rules: &[Rule]) -> bool {
        let Some(matcher) = &self.matcher else { return true };
        matcher.matches_selectors(checker.request(), || {
            let rules: Vec<_> = rules.iter().map(|rule| rule.warn_only_if(self.ignores_errors)).collect();
            lookups.find_value(checker, &rules, Lookup::Namespace, 0)
        })
    }

    /// Returns an activation in which no lookup is bound.
    fn build_activation<'v>(&'v self, request: &Request<'v>, admission: &'v Value<'v>) -> Activation<'v> {
        let [object, old_object] = request.objects().map(|object| object.unwrap_or(&Value::Null));
        let inputs =
            [("object", object), ("oldObject", old_object), ("request", admission), (PARAMS.key, &self.params)];
        let activation = Activation::new(&self.unit.variables);
        inputs.into_iter().for_each(|(name, value)| activation.bind(name, value));
        activation
    }
}

fn collect_rules<'a>(validations: &[&'a Validation], annotations: &[&'a AuditAnnotation]) -> Vec<Rule<'a>> {
    let annotation_rules = annotations.iter().map(|annotation| annotation.rule());
    validations.iter().map(|validation| validation.rule()).chain(annotation_rules).collect()
}
