//! Selects the parameter objects of a policy, and adds an item for each.

use std::collections::{BTreeSet, HashMap, HashSet};

use mcpg_check::ObjectRef;
use mcpg_policies::display::{Quoted, Sanitized};
use mcpg_policies::engine::LAST_APPLIED_ANNOTATION;
use mcpg_policies::model::label_selector::LabelSelector;
use mcpg_policies::value::{CursorState, Value};

use crate::converter::Converter;
use crate::diagnostic::{Diagnostic, Diagnostics, ImportError, ImportWarning};
use crate::field::Field;
use crate::input::remove_duplicates;
use crate::item::{PolicyItem, REQUEST_NAMESPACE, build_map, build_string_list};

/// The suffix of the item that denies requests without parameters. No namespace has an underscore in its name.
const MISSING_PARAMS_SUFFIX: &str = "missing_params";

/// How a bound policy selects its parameter objects.
pub(crate) struct ParamSpec<'a> {
    param_kind: Field<'a>,
    param_ref: Field<'a>,
    selector: Option<LabelSelector>,
    /// Whether a request without a parameter object is denied.
    is_required: bool,
    /// The fields of the item that also apply to that denial.
    not_found_keys: &'static [&'static str],
}

impl<'a> ParamSpec<'a> {
    /// `policy_spec` has the fields `paramKind` and `failurePolicy`.
    pub(crate) fn new(policy_spec: &Field<'a>, param_ref: Field<'a>, not_found_keys: &'static [&'static str]) -> Self {
        let is_required = param_ref.get("parameterNotFoundAction").as_str() != Some("Allow")
            && policy_spec.get("failurePolicy").as_str() != Some("Ignore");
        let selector =
            param_ref.get("selector").value.map(|value| LabelSelector::from_node(CursorState::default().root(value)));
        ParamSpec { param_kind: policy_spec.get("paramKind"), param_ref, selector, is_required, not_found_keys }
    }

    fn matches_object(&self, object: &Field) -> bool {
        let labels = object.document.value.get_path("metadata.labels");
        match &self.selector {
            Some(selector) => selector.matches(|key| labels?.get(key)?.as_str()),
            None => self.param_ref.get("name").as_str() == Some(object.object_name()),
        }
    }

    /// Formats the objects to select as a sanitized noun phrase.
    fn format_selection(&self) -> String {
        let (api_version, kind) = get_type_key(&self.param_kind);
        let name = self.param_ref.get("name").as_str();
        let namespace = self.param_ref.get("namespace").as_str();
        format!(
            "{} of {} {}{}",
            Sanitized(kind),
            Sanitized(api_version),
            name.map_or_else(|| "with the selected labels".into(), |name| format!("named {}", Quoted(name))),
            namespace.map(|namespace| format!(" in the namespace {}", Quoted(namespace))).unwrap_or_default(),
        )
    }
}

/// The objects of the input that can be parameters.
pub(crate) struct ParamObjects<'a> {
    objects: &'a [Field<'a>],
    /// By `apiVersion` and `kind`.
    objects_by_type: HashMap<(&'a str, &'a str), Vec<&'a Field<'a>>>,
    used_objects: HashSet<ObjectRef<'a>>,
}

impl<'a> ParamObjects<'a> {
    pub(crate) fn new(objects: &'a [Field<'a>]) -> Self {
        let mut objects_by_type = HashMap::<_, Vec<_>>::new();
        for object in objects {
            objects_by_type.entry(get_type_key(object)).or_default().push(object);
        }
        ParamObjects { objects, objects_by_type, used_objects: HashSet::new() }
    }

    /// Adds `item`, which has no binding, with the only object of `param_kind`.
    pub(crate) fn bind_only_object(
        &mut self,
        item: PolicyItem<'a>,
        param_kind: &Field<'a>,
        converter: &mut Converter<'a>,
    ) {
        match &self.select_objects(param_kind, |_| true, converter)[..] {
            [] if !param_kind.is_present() => {}
            [] => converter.report_warning(param_kind, ImportWarning::NullParams),
            [object] => {
                converter.report_warning(param_kind, ImportWarning::AssumedParams(object.format_object()));
                return self.add_item(|| item, object, converter);
            }
            objects => converter.report_error(param_kind, ImportError::AmbiguousParams(objects.len())),
        }
        converter.add_item(|| item);
    }

    /// Adds a copy of `item` for each object that `spec` selects.
    ///
    /// After an error, `item` is added without parameters, so that the errors of its expressions are reported too.
    pub(crate) fn bind_objects(&mut self, item: PolicyItem<'a>, spec: &ParamSpec<'a>, converter: &mut Converter<'a>) {
        let ParamSpec { param_kind, param_ref, .. } = spec;
        let has_name = param_ref.get("name").as_str().is_some();
        match (param_kind.is_present(), param_ref.is_present()) {
            (false, false) => {}
            (false, true) => converter.report_warning(param_ref, ImportWarning::UnusedParamRef),
            (true, false) => converter.report_warning(param_kind, ImportWarning::NullParams),
            (true, true) if has_name == spec.selector.is_some() => {
                converter.report_error(param_ref, ImportError::InvalidParamRef);
            }
            (true, true) => {
                validate_selector(&param_ref.get("selector"), converter);
                let mut objects = self.select_objects(param_kind, |object| spec.matches_object(object), converter);
                if let Some(namespace) = param_ref.get("namespace").as_str() {
                    retain_namespace(&mut objects, namespace, converter);
                }
                if !objects.is_empty() {
                    return self.add_items(&item, spec, &objects, converter);
                }
                // Even if the cluster admits requests without the object, its absence here can be an omitted file.
                converter.report_error(param_ref, ImportError::MissingParams(spec.format_selection()));
            }
        }
        converter.add_item(|| item);
    }

    /// Reports the objects that are not parameters, except for CRDs, which were applied to the parameters.
    pub(crate) fn report_unused(&self, diagnostics: &mut Diagnostics) {
        let is_unused = |object: &&Field| {
            let reference = object.document.object_ref();
            reference.kind != "CustomResourceDefinition" && !self.used_objects.contains(&reference)
        };
        let references: Vec<_> = self.objects.iter().filter(is_unused).map(Field::format_object).collect();
        if !references.is_empty() {
            diagnostics.warnings.push(Diagnostic::new(ImportWarning::UnusedObjects(references)));
        }
    }

    /// Returns the objects of `param_kind` that `is_selected` accepts.
    fn select_objects(
        &self,
        param_kind: &Field,
        is_selected: impl Fn(&Field) -> bool,
        converter: &mut Converter,
    ) -> Vec<Field<'a>> {
        let candidates = self.objects_by_type.get(&get_type_key(param_kind)).filter(|_| param_kind.is_present());
        let mut objects =
            candidates.into_iter().flatten().copied().filter(|object| is_selected(object)).cloned().collect();
        remove_duplicates(&mut objects, &mut converter.diagnostics);
        objects
    }

    /// Adds a copy of `item` for each of `objects`. If `spec` has no namespace, an object applies to its own.
    fn add_items(
        &mut self,
        item: &PolicyItem<'a>,
        spec: &ParamSpec<'a>,
        objects: &[Field<'a>],
        converter: &mut Converter<'a>,
    ) {
        let has_fixed_namespace = spec.param_ref.get("namespace").as_str().is_some();
        let is_per_namespace =
            !has_fixed_namespace && objects.iter().any(|object| object.declared_namespace().is_some());
        let mut namespaces = BTreeSet::new();
        for object in objects {
            let namespace = object.document.object_ref().namespace.filter(|_| is_per_namespace);
            namespaces.extend(namespace);
            if object.document.has_assumed_namespace() && !has_fixed_namespace {
                let warning = namespace.map(|namespace| ImportWarning::AssumedNamespace(namespace.into()));
                converter.report_warning(object, warning.unwrap_or(ImportWarning::AppliesToAllNamespaces));
            }
            let build_item = || {
                let selected_name = spec.selector.is_some().then(|| object.object_name());
                let suffixes = namespace.into_iter().chain(selected_name);
                let mut item = suffixes.fold(item.clone(), |item, suffix| item.with_name_suffix(suffix));
                if let Some(namespace) = namespace {
                    item.restrict_to_namespace(namespace);
                }
                item
            };
            self.add_item(build_item, object, converter);
        }
        if is_per_namespace {
            if spec.is_required {
                converter.add_item(|| build_missing_params_item(item, spec, &namespaces));
            }
            let namespaces = namespaces.into_iter().map(String::from).collect();
            let warning = ImportWarning::PerNamespaceParams { namespaces, is_denied: spec.is_required };
            converter.report_warning(&spec.param_ref, warning);
        }
    }

    /// Adds the item of `build_item` with `object` as its parameters.
    fn add_item(
        &mut self,
        build_item: impl FnOnce() -> PolicyItem<'a>,
        object: &Field<'a>,
        converter: &mut Converter<'a>,
    ) {
        if self.used_objects.insert(object.document.object_ref()) {
            validate_object(object, converter);
        }
        converter.add_item(|| {
            let mut item = build_item();
            item.set("params", copy_object(object));
            item
        });
    }
}

/// Returns the `apiVersion` and the `kind` of an object or a `paramKind`.
fn get_type_key<'a>(field: &Field<'a>) -> (&'a str, &'a str) {
    ["apiVersion", "kind"].map(|key| field.get(key).as_str().unwrap_or_default()).into()
}

/// Keeps the `objects` in `namespace`. If none declares it, keeps those that declare no namespace.
fn retain_namespace(objects: &mut Vec<Field>, namespace: &str, converter: &mut Converter) {
    if objects.iter().any(|object| object.declared_namespace() == Some(namespace)) {
        objects.retain(|object| object.document.object_ref().namespace == Some(namespace));
    } else {
        objects.retain(|object| object.document.has_assumed_namespace());
    }
    for object in objects.iter().filter(|object| object.document.has_assumed_namespace()) {
        converter.report_warning(object, ImportWarning::AssumedNamespace(namespace.into()));
    }
}

fn validate_selector(selector: &Field, converter: &mut Converter) {
    let Some(value) = selector.value else { return };
    LabelSelector::validate(CursorState::default().root(value), &mut |node, message| {
        converter.report_error(&selector.get_descendant(node.path().segments()), ImportError::InvalidField(message));
    });
}

fn validate_object(object: &Field, converter: &mut Converter) {
    if get_type_key(object) == ("v1", "Secret") {
        converter.report_error(object, ImportError::SecretParams);
    } else if object.document.has_unknown_values() || !object.document.is_authored() {
        converter.report_error(object, ImportError::UnknownParams);
    }
    for error in object.document.schema_errors() {
        converter.report_error(
            &object.get_descendant(error.path.segments()),
            ImportError::InvalidParams(error.kind.clone()),
        );
    }
}

/// Returns `object` without an assumed namespace, and without the metadata that repeats its fields.
fn copy_object<'a>(object: &Field<'a>) -> Value<'a> {
    let mut value = object.document.value.clone();
    if let Value::Map(fields) = &mut value
        && let Some(Value::Map(metadata)) = fields.get_mut("metadata")
    {
        metadata.remove("managedFields");
        if object.document.has_assumed_namespace() {
            metadata.remove("namespace");
        }
        if let Some(Value::Map(annotations)) = metadata.get_mut("annotations") {
            annotations.remove(LAST_APPLIED_ANNOTATION);
        }
    }
    value
}

/// Returns the item that denies the requests of `item` outside `namespaces`.
fn build_missing_params_item<'a>(
    item: &PolicyItem<'a>,
    spec: &ParamSpec,
    namespaces: &BTreeSet<&'a str>,
) -> PolicyItem<'a> {
    let mut item = item.with_name_suffix(MISSING_PARAMS_SUFFIX);
    item.retain_fields(spec.not_found_keys);
    item.set("params", build_string_list(namespaces.iter().copied()));
    let message = format!("the settings have no {} for this namespace", spec.format_selection());
    let validation =
        build_map([("expression", format!("{REQUEST_NAMESPACE} in params").into()), ("message", message.into())]);
    item.set("validations", Value::List(vec![validation]));
    item
}
