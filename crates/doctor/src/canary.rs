//! The requests that can be sent to a module as dry runs. Their objects are the examples of the rules.

use std::borrow::Cow;

use mcpg_check::example::resolve_example;
use mcpg_policies::value::{FieldPath, Map, Value};
use mcpg_policies::{GroupVersionKind, Module, Request, registry};

use crate::api::ServedResource;

const CANARY_NAME: &str = "mcpg-policy-doctor";

#[derive(Clone)]
pub(crate) struct Canary<'a> {
    pub(crate) resource: &'a ServedResource,
    /// The object to create, or the stored object to delete.
    pub(crate) object: Cow<'a, Value<'a>>,
    pub(crate) is_deletion: bool,
}

impl<'a> Canary<'a> {
    pub(crate) fn operation(&self) -> &'static str {
        if self.is_deletion { "DELETE" } else { "CREATE" }
    }

    pub(crate) fn to_request(&self) -> Request<'_> {
        let request = if self.is_deletion { Request::delete(&self.object) } else { Request::create(&self.object) };
        Request { resource_name: Some(&self.resource.plural), ..request }
    }

    pub(crate) fn with_namespace(&self, namespace: &'a str) -> Self {
        let mut canary = self.clone();
        canary.object.to_mut().set(&FieldPath::from_dotted("metadata.namespace"), namespace.into());
        canary
    }
}

/// Returns the CREATE requests for `resource` that may violate a rule of `module`. Their objects have no namespace.
pub(crate) fn build_creations<'a>(module: &'static Module, resource: &'a ServedResource) -> Vec<Canary<'a>> {
    // The rules of such a module are in its settings, so any object may violate them.
    let matches_any_kind = module.target_resources().is_empty();
    let mut objects = Vec::new();
    for (owner, rule) in registry::rules() {
        let owner = owner.filter(|owner| matches_any_kind || owner.module.name == module.name);
        let is_for_resource = rule.resources.first().is_some_and(|first| resource.is_kind(first.group, first.kind));
        if let Some(example) = owner.filter(|_| is_for_resource).and_then(|owner| resolve_example(owner, rule)) {
            objects.extend(matches_any_kind.then_some(example.valid));
            objects.push(example.invalid);
        }
    }
    objects.extend(matches_any_kind.then(|| Value::Map(Map::default())));

    let to_canary = |mut object: Value<'a>| {
        for (path, value) in [
            ("apiVersion", resource.format_api_version().into()),
            ("kind", resource.kind.as_str().into()),
            ("metadata.name", CANARY_NAME.into()),
            ("metadata.namespace", Value::Null),
        ] {
            object.set(&FieldPath::from_dotted(path), value);
        }
        Canary { resource, object: Cow::Owned(object), is_deletion: false }
    };
    objects.into_iter().map(to_canary).collect()
}

/// Returns a DELETE request for each of `stored_objects` that has the kind of `resource`.
pub(crate) fn build_deletions<'a>(
    resource: &'a ServedResource,
    stored_objects: &'a [&'a Value<'a>],
) -> impl Iterator<Item = Canary<'a>> {
    stored_objects.iter().filter_map(move |&object| {
        let GroupVersionKind { group, kind, .. } = GroupVersionKind::from_object(object);
        resource.is_kind(group, kind).then_some(Canary { resource, object: Cow::Borrowed(object), is_deletion: true })
    })
}
