//! The other objects that an expression can read.

use std::cell::OnceCell;

use crate::display::Quoted;
use crate::engine::{Checker, Finding, Request, Rule, builtin};
use crate::model::namespace::{self, NamespaceObject};
use crate::model::object_copy::ObjectCopy;
use crate::model::reference::Target;
use crate::model::{gateway, route, server, tenant};
use crate::store::{ApiResource, ErasedIndex, GroupVersionKind, Index, LookupResult, Projection};
use crate::value::{CursorState, FieldPath, Value};

/// The path of the finding for a Namespace that does not exist.
const MISSING_NAMESPACE_PATH: &str = "metadata.namespace";

/// An identifier whose value is looked up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup {
    Gateway,
    Namespace,
    Tenant,
}

impl Lookup {
    pub const ALL: [Lookup; 3] = [Lookup::Gateway, Lookup::Namespace, Lookup::Tenant];

    pub const fn identifier(self) -> &'static str {
        match self {
            Lookup::Gateway => "gateway",
            Lookup::Namespace => "namespaceObject",
            Lookup::Tenant => "tenant",
        }
    }

    pub const fn index(self) -> &'static ErasedIndex {
        match self {
            Lookup::Gateway => gateway::OBJECT_BY_NAME.erased(),
            Lookup::Namespace => namespace::OBJECT_BY_NAME.erased(),
            Lookup::Tenant => tenant::OBJECT_BY_NAMESPACE.erased(),
        }
    }

    pub const fn resource(self) -> &'static ApiResource {
        self.index().resource
    }

    /// Returns `false` if the value is null for every object of type `gvk`.
    pub fn applies_to(self, gvk: &GroupVersionKind) -> bool {
        match self {
            Lookup::Gateway => route::RESOURCE.matches(gvk) || server::RESOURCE.matches(gvk),
            Lookup::Namespace => !namespace::RESOURCE.matches(gvk),
            Lookup::Tenant => true,
        }
    }
}

/// The lookups for one request. Each is made when its value is first needed.
#[derive(Default)]
pub struct Lookups {
    gateways: OnceCell<LookupResult<ObjectCopy>>,
    namespaces: OnceCell<LookupResult<NamespaceObject>>,
    tenants: OnceCell<LookupResult<ObjectCopy>>,
}

impl Lookups {
    /// Returns the value of `lookup` for `rules`. `tenant_index` selects one of the tenants that list the namespace.
    ///
    /// Returns `None` if the lookup fails, which is reported as `lookup.failed`.
    pub fn find_value(
        &self,
        checker: &mut Checker,
        rules: &[Rule],
        lookup: Lookup,
        tenant_index: usize,
    ) -> Option<&Value<'static>> {
        let request = checker.request();
        let Some(name) = request.namespace.filter(|_| lookup.applies_to(&request.gvk)) else {
            return Some(&Value::Null);
        };
        match lookup {
            Lookup::Gateway => {
                let Some(key) = find_gateway_key(request) else { return Some(&Value::Null) };
                let key = key.each_ref().map(String::as_str);
                let gateways = find_cached(&self.gateways, checker, rules, &gateway::OBJECT_BY_NAME, &key)?;
                Some(gateways.first().map_or(&Value::Null, |gateway| &gateway.0))
            }
            Lookup::Namespace => {
                let namespaces = find_cached(&self.namespaces, checker, rules, &namespace::OBJECT_BY_NAME, &[name])?;
                if namespaces.is_empty() {
                    checker.report_unchecked_rules(rules, build_missing_namespace_finding(name));
                }
                namespaces.first().map(|namespace| &namespace.0)
            }
            Lookup::Tenant => {
                let tenants = find_cached(&self.tenants, checker, rules, &tenant::OBJECT_BY_NAMESPACE, &[name])?;
                Some(tenants.iter().nth(tenant_index).map_or(&Value::Null, |tenant| &tenant.projection.0))
            }
        }
    }

    /// Returns the number of tenants that list the namespace, or 0 if they have not been looked up.
    pub fn tenant_count(&self) -> usize {
        self.tenants.get().map_or(0, LookupResult::len)
    }
}

/// Returns the namespace and the name of the gateway that the object of `request` refers to, if it is a route or a
/// server.
pub fn find_gateway_key(request: &Request) -> Option<[String; 2]> {
    let (cursor_state, namespace) = (CursorState::default(), request.namespace?);
    let references = match &request.gvk {
        gvk if route::RESOURCE.matches(gvk) => route::collect_references(cursor_state.root(request.object), namespace),
        gvk if server::RESOURCE.matches(gvk) => {
            server::collect_references(cursor_state.root(request.object), namespace)
        }
        _ => return None,
    };
    references.into_iter().find_map(|reference| match reference.target {
        Target::Object(key) if *key.resource == gateway::RESOURCE => Some([key.namespace?, key.name].map(String::from)),
        _ => None,
    })
}

/// Returns whether `finding` reports that the Namespace of its object does not exist.
pub fn reports_missing_namespace(finding: &Finding) -> bool {
    finding.rule == builtin::LOOKUP_FAILED.id && finding.path == FieldPath::from_dotted(MISSING_NAMESPACE_PATH)
}

fn build_missing_namespace_finding(name: &str) -> Finding {
    let message = format!("the Namespace {} was not found, so the rules that read it were not evaluated", Quoted(name));
    let help = "Create it, or try again if it is new.";
    Finding::new(builtin::LOOKUP_FAILED, FieldPath::from_dotted(MISSING_NAMESPACE_PATH), message, help)
}

/// Returns the result in `cache`, or else looks up `key`. A failure is not cached, so it is reported for all `rules`.
fn find_cached<'c, P: Projection>(
    cache: &'c OnceCell<LookupResult<P>>,
    checker: &mut Checker,
    rules: &[Rule],
    index: &'static Index<P>,
    key: &[&str],
) -> Option<&'c LookupResult<P>> {
    cache.get().or_else(|| checker.lookup_for_rules(rules, index, key).map(|result| cache.get_or_init(|| result)))
}
