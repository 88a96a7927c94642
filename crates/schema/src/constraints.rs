//! The constraints of a schema other than its type.

use std::collections::HashSet;
use std::sync::OnceLock;

use mcpg_policies::Timestamp;
use mcpg_policies::syntax::re2;
use mcpg_policies::value::{ExpectedType, Value};
use regex_automata::nfa::thompson::Config;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use serde_json::json;

use crate::error::{ConstraintError, Limit};

const MAX_PATTERN_BYTES: usize = 10 << 20;

/// The relative error up to which the API server accepts a quotient as an integer.
const MULTIPLE_TOLERANCE: f64 = 1e-9;

/// The constraints that a schema puts on a value of its type.
#[derive(Clone, Debug)]
pub struct Constraints {
    /// The allowed values. If it is empty, every value is allowed.
    pub enum_values: Vec<Value<'static>>,
    pub(crate) format: Option<Format>,
    pattern: Option<Pattern>,
    value_bounds: Bounds,
    multiple_of: Option<f64>,
    /// Applies to the length of a string, a list or an object.
    length_bounds: Bounds,
    /// `Some` if the items of a list must be unique: by these fields, or by their entire value if there are none.
    unique_item_keys: Option<Vec<String>>,
}

/// A `format` that affects validation, or the type of the value in a validation rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Byte,
    Date,
    DateTime,
    Duration,
    Int32,
}

/// Why a value does not pass [`Constraints::validate`].
pub(crate) enum ConstraintFailure {
    Violated(ConstraintError),
    /// No constraint is known to be violated, but the pattern does not compile.
    InvalidPattern,
}

impl Constraints {
    /// Reads the constraints of the OpenAPI schema `definition`.
    pub(crate) fn from_definition(definition: &Value) -> Self {
        let get_items = |key| definition.get(key).and_then(Value::as_list).unwrap_or_default().iter();
        let list_map_keys = get_items("x-kubernetes-list-map-keys").filter_map(Value::as_str).map(String::from);
        let has_unique_items = matches!(definition.get_str("x-kubernetes-list-type"), Some("set" | "map"));
        Constraints {
            enum_values: get_items("enum").map(Value::to_static).collect(),
            format: match definition.get_str("format") {
                Some("byte") => Some(Format::Byte),
                Some("date") => Some(Format::Date),
                Some("date-time") => Some(Format::DateTime),
                Some("duration") => Some(Format::Duration),
                Some("int32") => Some(Format::Int32),
                _ => None,
            },
            pattern: definition.get_str("pattern").map(Pattern::new),
            value_bounds: Bounds::read_value_bounds(definition),
            multiple_of: definition.get("multipleOf").and_then(to_f64),
            length_bounds: Bounds::read_length_bounds(definition),
            unique_item_keys: has_unique_items.then(|| list_map_keys.collect()),
        }
    }

    /// Returns the first constraint that `value` violates. `value` must have the schema's type and its defaults.
    pub(crate) fn validate(&self, value: &Value) -> Result<(), ConstraintFailure> {
        self.validate_value(value).map_err(ConstraintFailure::Violated)?;
        match (&self.pattern, value) {
            (Some(pattern), Value::String(string)) => pattern.validate(string),
            _ => Ok(()),
        }
    }

    /// Returns whether the schema is a list of type `set` or `map`.
    #[cfg(feature = "cel")]
    pub(crate) fn has_unique_items(&self) -> bool {
        self.unique_item_keys.is_some()
    }

    /// Returns the key fields of `item` as JSON, or `None` unless the schema is a list of type `map`.
    pub(crate) fn get_list_map_key(&self, item: &Value) -> Option<Vec<Option<String>>> {
        let keys = self.unique_item_keys.as_deref().filter(|keys| !keys.is_empty())?;
        Some(keys.iter().map(|key| item.get(key).map(Value::to_json)).collect())
    }

    /// Returns the JSON Schema keywords for a value of `schema_type`. With `allows_null`, an enumeration includes null.
    pub(crate) fn to_json_keywords(
        &self,
        schema_type: ExpectedType,
        allows_null: bool,
    ) -> serde_json::Map<String, serde_json::Value> {
        let mut keywords = Vec::new();
        if !self.enum_values.is_empty() {
            let values = self.enum_values.iter().filter_map(Value::non_null).chain(allows_null.then_some(&Value::Null));
            keywords.push(("enum", json!(Vec::from_iter(values))));
        }
        let mut value_bounds = self.value_bounds;
        match self.format {
            Some(Format::DateTime) => keywords.push(("format", "date-time".into())),
            Some(Format::Int32) => {
                value_bounds.lower.get_or_insert(Limit::Min(i32::MIN.into()));
                value_bounds.upper.get_or_insert(Limit::Max(i32::MAX.into()));
            }
            _ => {}
        }
        keywords.extend(value_bounds.to_json_keywords(["minimum", "maximum"]));
        keywords.extend(self.length_bounds.to_json_keywords(match schema_type {
            ExpectedType::List => ["minItems", "maxItems"],
            ExpectedType::Object => ["minProperties", "maxProperties"],
            _ => ["minLength", "maxLength"],
        }));
        keywords.extend(self.multiple_of.map(|factor| ("multipleOf", to_json_number(factor))));
        keywords.extend(self.pattern.as_ref().map(|pattern| ("pattern", json!(pattern.source))));
        keywords.extend(self.unique_item_keys.is_some().then(|| ("uniqueItems", true.into())));
        keywords.into_iter().map(|(keyword, operand)| (keyword.into(), operand)).collect()
    }

    fn validate_value(&self, value: &Value) -> Result<(), ConstraintError> {
        // The API server rejects null even if `enum` lists it.
        let allowed_values = || self.enum_values.iter().filter_map(Value::non_null);
        let is_equal =
            |allowed: &Value| allowed == value || to_f64(allowed).is_some_and(|number| to_f64(value) == Some(number));
        if !self.enum_values.is_empty() && !allowed_values().any(is_equal) {
            return Err(ConstraintError::NotInEnum(allowed_values().map(Value::to_json).collect()));
        }
        match value {
            Value::String(string) if self.format == Some(Format::DateTime) && Timestamp::parse(string).is_none() => {
                Err(ConstraintError::InvalidDateTime)
            }
            Value::String(string) => self.validate_length(string.chars().count()),
            Value::List(items) => {
                self.validate_unique_items(items)?;
                self.validate_length(items.len())
            }
            Value::Map(map) => self.validate_length(map.iter().len()),
            _ if let Some(number) = to_f64(value) => self.validate_number(number),
            _ => Ok(()),
        }
    }

    fn validate_length(&self, length: usize) -> Result<(), ConstraintError> {
        self.length_bounds.validate(length as f64).map_err(ConstraintError::LengthOutOfRange)
    }

    fn validate_number(&self, number: f64) -> Result<(), ConstraintError> {
        self.value_bounds.validate(number).map_err(ConstraintError::ValueOutOfRange)?;
        let is_integer = |quotient: f64| (quotient - quotient.round()).abs() <= quotient.abs() * MULTIPLE_TOLERANCE;
        let is_multiple =
            |factor: f64| if factor.fract() == 0.0 { number % factor == 0.0 } else { is_integer(number / factor) };
        if let Some(factor) = self.multiple_of.filter(|&factor| !is_multiple(factor)) {
            Err(ConstraintError::NotMultiple(factor))
        } else if self.format == Some(Format::Int32) && !(i32::MIN.into()..=i32::MAX.into()).contains(&number) {
            Err(ConstraintError::Int32Overflow)
        } else {
            Ok(())
        }
    }

    fn validate_unique_items(&self, items: &[Value]) -> Result<(), ConstraintError> {
        let Some(keys) = self.unique_item_keys.as_deref() else { return Ok(()) };
        let get_item_key = |item| self.get_list_map_key(item).unwrap_or_else(|| vec![Some(item.to_json())]);
        let mut seen_keys = HashSet::new();
        match items.iter().position(|item| !seen_keys.insert(get_item_key(item))) {
            None => Ok(()),
            Some(index) if keys.is_empty() => Err(ConstraintError::DuplicateItem { index }),
            Some(index) => Err(ConstraintError::DuplicateItemKey { index, keys: keys.to_vec() }),
        }
    }
}

/// A regular expression in RE2 syntax.
#[derive(Clone, Debug)]
struct Pattern {
    source: String,
    /// Compiled on first use, because the CRDs of a cluster have thousands of patterns. `None` if compilation fails.
    regex: OnceLock<Option<PikeVM>>,
}

impl Pattern {
    fn new(source: &str) -> Self {
        Pattern { source: source.into(), regex: OnceLock::new() }
    }

    fn validate(&self, string: &str) -> Result<(), ConstraintFailure> {
        let compile = || {
            let config = Config::new().nfa_size_limit(Some(MAX_PATTERN_BYTES));
            PikeVM::builder().thompson(config).build(&re2::translate(&self.source).pattern).ok()
        };
        match self.regex.get_or_init(compile) {
            None => Err(ConstraintFailure::InvalidPattern),
            Some(regex) if regex.is_match(&mut regex.create_cache(), string) => Ok(()),
            Some(_) => Err(ConstraintFailure::Violated(ConstraintError::PatternMismatch(self.source.clone()))),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Bounds {
    lower: Option<Limit>,
    upper: Option<Limit>,
}

impl Bounds {
    /// Reads `minimum` and `maximum`.
    fn read_value_bounds(definition: &Value) -> Self {
        let get_number = |key| definition.get(key).and_then(to_f64);
        let is_true = |key| definition.get(key) == Some(&Value::Bool(true));
        Bounds {
            lower: match get_number("minimum") {
                Some(min) if is_true("exclusiveMinimum") => Some(Limit::ExclusiveMin(min)),
                min => min.map(Limit::Min),
            },
            upper: match get_number("maximum") {
                Some(max) if is_true("exclusiveMaximum") => Some(Limit::ExclusiveMax(max)),
                max => max.map(Limit::Max),
            },
        }
    }

    fn read_length_bounds(definition: &Value) -> Self {
        let find_number = |keys: [&str; 3]| keys.into_iter().find_map(|key| to_f64(definition.get(key)?));
        Bounds {
            lower: find_number(["minLength", "minItems", "minProperties"]).map(Limit::Min),
            upper: find_number(["maxLength", "maxItems", "maxProperties"]).map(Limit::Max),
        }
    }

    /// Returns a JSON Schema keyword for each limit. The arguments are those of the inclusive limits.
    fn to_json_keywords(
        self,
        [min_keyword, max_keyword]: [&'static str; 2],
    ) -> impl Iterator<Item = (&'static str, serde_json::Value)> {
        [self.lower, self.upper].into_iter().flatten().map(move |limit| match limit {
            Limit::Min(min) => (min_keyword, to_json_number(min)),
            Limit::Max(max) => (max_keyword, to_json_number(max)),
            Limit::ExclusiveMin(min) => ("exclusiveMinimum", to_json_number(min)),
            Limit::ExclusiveMax(max) => ("exclusiveMaximum", to_json_number(max)),
        })
    }

    /// Returns the limit that `number` violates as an error.
    fn validate(self, number: f64) -> Result<(), Limit> {
        [self.lower, self.upper].into_iter().flatten().find(|limit| limit.is_violated_by(number)).map_or(Ok(()), Err)
    }
}

/// Returns an integer if `number` has no fraction, as keywords such as `maxItems` require.
fn to_json_number(number: f64) -> serde_json::Value {
    let integer = number as i64;
    if integer as f64 == number { integer.into() } else { number.into() }
}

fn to_f64(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}
