//! Kubernetes' URL library.

use std::collections::HashMap;
use std::sync::Arc;

use cel::common::types::{CelList, CelMap, CelMapKey, CelString, Kind, Type};
use cel::common::value::CowVal;
use mcpg_policies::display::Quoted;

use super::function::FunctionBody::Metered;
use super::function::{FunctionSpec, global, method};
use super::go_url::{GoUrl, validate_request_uri};
use crate::budget;
use crate::values::{self, Args, BoxedVal, EvalResult, impl_opaque_val};

pub(super) const FUNCTIONS: &[FunctionSpec] = &[
    global(
        "isURL",
        1..=1,
        Metered(|args| values::wrap_boolean(validate_request_uri(values::read_for_parsing(&*args[0])?).is_ok())),
    ),
    global("url", 1..=1, Metered(to_url)),
    method("getEscapedPath", 0..=0, Metered(|args| get_component(args, |url| &url.escaped_path))),
    method("getHost", 0..=0, Metered(|args| get_component(args, |url| &url.host))),
    method("getHostname", 0..=0, Metered(|args| get_component(args, GoUrl::hostname))),
    method("getPort", 0..=0, Metered(|args| get_component(args, GoUrl::port))),
    method("getQuery", 0..=0, Metered(get_query)),
    method("getScheme", 0..=0, Metered(|args| get_component(args, |url| &url.scheme))),
];

const COST_PER_QUERY_PARAMETER: usize = 10;

/// A URL, which is copied in constant time.
#[derive(Clone, Debug)]
struct CelUrl {
    url: Arc<GoUrl>,
    /// The length of the text that was parsed, in bytes.
    text_len: usize,
}

impl_opaque_val!(CelUrl: Type::simple_type(Kind::Opaque, "kubernetes.URL"));

impl PartialEq for CelUrl {
    fn eq(&self, other: &Self) -> bool {
        // If the cost limit is exceeded, `CostBudget::run` discards the result.
        budget::charge(budget::cost_of_bytes(self.text_len)).is_ok() && self.url == other.url
    }
}

fn to_url<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let text = values::read_for_parsing(&*args[0])?;
    // The cause is omitted, because an invalid port can be part of a password.
    let url = GoUrl::parse(text).map_err(|_| {
        values::custom_error(format!("{} is not a URL, such as https://example.com/a or /a", Quoted(text)))
    })?;
    Ok(CowVal::owned(CelUrl { url: url.into(), text_len: text.len() }))
}

fn get_component<'b, 'v>(args: Args<'b, 'v>, accessor: fn(&GoUrl) -> &str) -> EvalResult<'b, 'v> {
    let CelUrl { url, text_len } = values::downcast(&*args[0], "URL")?;
    budget::charge(budget::cost_of_bytes(*text_len))?;
    values::wrap_string(accessor(url).to_owned())
}

/// Returns the list of values of each query parameter, by name.
fn get_query<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let CelUrl { url, text_len } = values::downcast(&*args[0], "URL")?;
    budget::charge_for_parsing(*text_len)?;
    let mut parameters = HashMap::<CelMapKey, Vec<BoxedVal>>::new();
    for (name, value) in url.iter_query() {
        budget::charge(COST_PER_QUERY_PARAMETER)?;
        parameters.entry(name.into()).or_default().push(Box::new(CelString::from(value)));
    }
    let entries = parameters.into_iter().map(|(name, values)| (name, Box::new(CelList::from(values)) as BoxedVal));
    Ok(CowVal::owned(CelMap::from(HashMap::from_iter(entries))))
}
