//! Converts the core's values to CEL values lazily, as an expression reads them.
//!
//! Without a schema, a null field is null, as in a ValidatingAdmissionPolicy. With one it is absent, as in the
//! validation rules of a CRD.

use std::borrow::Cow;
use std::sync::OnceLock;

use cel::ExecutionError;
use cel::common::traits::{self, Adder, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{self, CelBool, CelDouble, CelInt, CelList, CelNull, CelString, CelUInt, Type};
use cel::common::value::{CowVal, Val};
use mcpg_policies::value::{Map, Value};

use crate::type_schema::{SchemaType, TypeSchema, Untyped, unescape_property_name};
use crate::values::{self, BoxedVal, EvalResult, UNORDERED_LIST_TYPE, impl_operator};
use crate::{budget, library};

/// Returns the CEL value of `value`, in constant time. Strings are borrowed, and lists and maps are wrapped.
pub(crate) fn to_cel_value<'v>(value: &'v Value<'v>) -> BoxedVal<'v> {
    match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(boolean) => Box::new(CelBool::from(*boolean)),
        Value::Int(number) => Box::new(CelInt::from(*number)),
        Value::Float(number) => Box::new(CelDouble::from(*number)),
        Value::String(text) => Box::new(CelString::from(&**text)),
        Value::List(_) | Value::Map(_) | Value::Opaque(_) => Box::new(LazyValue::new(value, None)),
    }
}

/// Like [`to_cel_value`], but gives `value` and its members the types that `schema` declares.
pub(crate) fn to_typed_value<'v>(
    value: &'v Value<'v>,
    schema: Option<&'v dyn TypeSchema>,
) -> Result<BoxedVal<'v>, ExecutionError> {
    let Some(schema) = schema else { return Ok(to_cel_value(value)) };
    // Kubernetes accepts more formats than the conversion functions, such as the duration `1d`.
    let convert = |function: &str, text| {
        library::call_conversion(function, text).map_err(|_| ExecutionError::UnexpectedType {
            got: "another format".into(),
            want: format!("a string that {function}() accepts"),
        })
    };
    match (value, schema.schema_type()) {
        (Value::List(_) | Value::Map(_), _) => Ok(Box::new(LazyValue::new(value, Some(schema)))),
        (Value::Int(number), SchemaType::Double) => Ok(Box::new(CelDouble::from(*number as f64))),
        (Value::String(text), SchemaType::Bytes) => convert("base64.decode", Cow::Borrowed(text)),
        (Value::String(text), SchemaType::Date) => convert("timestamp", format!("{text}T00:00:00Z").into()),
        (Value::String(text), SchemaType::Timestamp) => convert("timestamp", Cow::Borrowed(text)),
        (Value::String(text), SchemaType::Duration) => convert("duration", Cow::Borrowed(text)),
        _ => Ok(to_cel_value(value)),
    }
}

/// A list or map whose members are converted on access, or an opaque value.
#[derive(Debug)]
struct LazyValue<'v> {
    value: &'v Value<'v>,
    schema: Option<&'v dyn TypeSchema>,
    /// The converted items or keys. They are stored because the interpreter's iterators yield references.
    members: OnceLock<CelList<'v>>,
}

impl<'v> LazyValue<'v> {
    fn new(value: &'v Value<'v>, schema: Option<&'v dyn TypeSchema>) -> Self {
        LazyValue { value, schema, members: OnceLock::new() }
    }

    fn is_unordered_list(&self) -> bool {
        self.schema.is_some_and(|schema| schema.schema_type() == SchemaType::UnorderedList)
    }

    fn convert_item(&self, item: &'v Value<'v>) -> Result<BoxedVal<'v>, ExecutionError> {
        to_typed_value(item, self.schema.map(|schema| schema.get_item_schema().unwrap_or(&Untyped)))
    }

    /// Returns whether a field with `value` is visible to expressions.
    fn is_field_present(&self, value: &Value) -> bool {
        self.schema.is_none() || value.non_null().is_some()
    }

    fn iter_keys(&self, map: &'v Map<'v>) -> impl Iterator<Item = &'v str> {
        map.iter().filter(|(_, value)| self.is_field_present(value)).map(|(key, _)| key)
    }

    /// Returns the value for an operation on its contents, which an opaque value records.
    fn read_value(&self) -> &'v Value<'v> {
        if let Value::Opaque(opaque) = self.value {
            opaque.record_read();
        }
        self.value
    }

    fn convert_members(&self) -> Vec<BoxedVal<'v>> {
        match self.read_value() {
            Value::Map(map) => self.iter_keys(map).map(|key| Box::new(CelString::from(key)) as BoxedVal).collect(),
            list => {
                // An iterator cannot fail, so an item that cannot be converted causes a type error where it is used.
                let convert = |item| self.convert_item(item).unwrap_or_else(|_| to_cel_value(item));
                list.as_list().unwrap_or_default().iter().map(convert).collect()
            }
        }
    }

    /// Returns the cost of iterating over the members, including reading those that are strings.
    fn iteration_cost(&self) -> usize {
        let member_cost =
            |key: &str, value: &Value| 1 + budget::cost_of_bytes(key.len() + value.as_str().map_or(0, str::len));
        match self.read_value() {
            Value::Map(map) => map.iter().map(|(key, value)| member_cost(key, value)).sum(),
            list => list.as_list().unwrap_or_default().iter().map(|item| member_cost("", item)).sum(),
        }
    }

    /// Returns the field `key` with its schema. If there is a schema, `key` can be an escaped property name.
    fn get_field(&self, key: &dyn Val) -> Option<(&'v Value<'v>, Option<&'v dyn TypeSchema>)> {
        let get = |name: &str| {
            let field = self.read_value().as_map()?.get(name).filter(|field| self.is_field_present(field))?;
            Some((field, self.schema.map(|schema| schema.get_field_schema(name).unwrap_or(&Untyped))))
        };
        let name: &str = key.downcast_ref::<CelString>()?;
        get(name).or_else(|| self.schema.and_then(|_| get(&unescape_property_name(name))))
    }
}

impl<'v> Val for LazyValue<'v> {
    fn get_type(&self) -> &Type {
        match self.read_value() {
            Value::Map(_) => &types::MAP_TYPE,
            _ if self.is_unordered_list() => &UNORDERED_LIST_TYPE,
            _ => &types::LIST_TYPE,
        }
    }

    fn cel_type() -> &'static Type {
        &types::DYN_TYPE
    }

    impl_operator!(as_adder: Adder);
    impl_operator!(as_indexer: Indexer);
    impl_operator!(as_iterable: Iterable);

    fn as_container(&self) -> Option<&dyn Container> {
        self.read_value().as_map().and(Some(self))
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        Some(self)
    }

    fn clone_as_boxed<'w>(&self) -> BoxedVal<'w>
    where
        Self: 'w,
    {
        Box::new(LazyValue::new(self.value, self.schema))
    }
}

impl Adder for LazyValue<'_> {
    fn add<'b, 'w>(&'b self, other: &(dyn Val + 'w)) -> EvalResult<'b, 'w>
    where
        Self: 'w,
    {
        if self.is_unordered_list() {
            // Kubernetes merges the items of such lists.
            return Err(ExecutionError::UnexpectedType {
                got: "a set or map list".into(),
                want: "an atomic list".into(),
            });
        }
        let mut concatenation: Vec<BoxedVal<'w>> = values::iter_list(self)?.map(|item| item.clone_as_boxed()).collect();
        concatenation.extend(values::iter_list(other)?.map(|item| item.clone_as_boxed()));
        values::wrap_list(concatenation)
    }
}

impl Container for LazyValue<'_> {
    fn contains(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        Ok(self.get_field(key).is_some())
    }
}

impl Indexer for LazyValue<'_> {
    fn get<'b, 'w>(&'b self, key: &dyn Val) -> EvalResult<'b, 'w>
    where
        Self: 'w,
    {
        let member = match self.read_value() {
            Value::List(items) => {
                let index = to_list_index(key)?;
                let item = usize::try_from(index).ok().and_then(|index| items.get(index));
                self.convert_item(item.ok_or(ExecutionError::IndexOutOfBounds(index.into()))?)
            }
            _ => {
                let build_error = || ExecutionError::no_such_key(values::as_str(key).unwrap_or_default());
                let (field, schema) = self.get_field(key).ok_or_else(build_error)?;
                to_typed_value(field, schema)
            }
        };
        Ok(CowVal::Owned(member?))
    }

    fn steal<'w>(self: Box<Self>, key: &dyn Val) -> Result<BoxedVal<'w>, ExecutionError>
    where
        Self: 'w,
    {
        self.get(key).map(CowVal::into_owned)
    }
}

impl Iterable for LazyValue<'_> {
    fn iter<'b, 'w>(&'b self) -> Box<dyn traits::Iterator<'b, 'w> + 'b>
    where
        Self: 'w,
    {
        // This method cannot return an error. If the cost limit is exceeded, `CostBudget::run` discards the result.
        let is_within_budget = budget::charge(0).and_then(|()| budget::charge(self.iteration_cost())).is_ok();
        let members =
            if is_within_budget { self.members.get_or_init(|| self.convert_members().into()).inner() } else { &[] };
        Box::new(MemberIter(members.iter()))
    }
}

impl Sizer for LazyValue<'_> {
    fn size(&self) -> CelInt {
        let len = match self.read_value() {
            Value::Map(map) => budget::charge(map.iter().len() / 16).map_or(0, |()| self.iter_keys(map).count()),
            list => list.as_list().unwrap_or_default().len(),
        };
        CelInt::from(len as i64)
    }
}

impl Zeroer for LazyValue<'_> {
    fn is_zero_value(&self) -> bool {
        values::get_len(self) == 0
    }
}

struct MemberIter<'b, 'v>(std::slice::Iter<'b, BoxedVal<'v>>);

impl<'b, 'v: 'w, 'w> traits::Iterator<'b, 'w> for MemberIter<'b, 'v> {
    fn next(&mut self) -> Option<&'b (dyn Val + 'w)> {
        self.0.next().map(|member| member.as_ref() as _)
    }
}

/// Converts an `int`, a `uint`, or a `double` without a fractional part to an integer.
fn to_list_index(index: &dyn Val) -> Result<i64, ExecutionError> {
    let unsigned = index.downcast_ref::<CelUInt>().and_then(|number| i64::try_from(*number.inner()).ok());
    let double = index.downcast_ref::<CelDouble>().and_then(|number| Value::Float(*number.inner()).as_i64());
    unsigned.or(double).map_or_else(|| values::as_int(index), Ok)
}
