//! Constructors, accessors and comparisons for the interpreter's values.

use std::borrow::Cow;
use std::sync::LazyLock;

use cel::ExecutionError;
use cel::common::types::{CelBool, CelInt, CelList, CelOptional, CelString, Kind, Type};
use cel::common::value::{CowVal, FromVal, Val};

use crate::budget;

/// The operands of a function: the receiver if there is one, and then the arguments.
pub(crate) type Args<'b, 'v> = Vec<CowVal<'b, 'v>>;
pub(crate) type EvalResult<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;
pub(crate) type BoxedVal<'v> = Box<dyn Val + 'v>;

const UNORDERED_ITEM_TYPE_NAME: &str = "unordered";

/// The type of a list whose order does not affect equality. Only its type parameter differs from `list`, and overload
/// resolution ignores that.
pub(crate) static UNORDERED_LIST_TYPE: LazyLock<Type> = LazyLock::new(|| {
    static PARAMETERS: [Cow<Type>; 1] = [Cow::Owned(Type::new_type_param(UNORDERED_ITEM_TYPE_NAME))];
    Type::new_list_type(&PARAMETERS)
});

pub(crate) fn wrap_boolean<'b, 'v>(value: bool) -> EvalResult<'b, 'v> {
    Ok(CowVal::Borrowed(if value { &CelBool::TRUE } else { &CelBool::FALSE }))
}

pub(crate) fn wrap_int<'b, 'v>(value: i64) -> EvalResult<'b, 'v> {
    Ok(CowVal::owned(CelInt::from(value)))
}

pub(crate) fn wrap_string<'b, 'v>(value: impl Into<Cow<'v, str>>) -> EvalResult<'b, 'v> {
    Ok(CowVal::owned(CelString::from(value.into())))
}

pub(crate) fn wrap_list<'b, 'v>(items: Vec<BoxedVal<'v>>) -> EvalResult<'b, 'v> {
    Ok(CowVal::owned(CelList::from(items)))
}

pub(crate) fn wrap_optional<'b, 'v>(value: Option<CowVal<'_, 'v>>) -> EvalResult<'b, 'v> {
    Ok(CowVal::owned(CelOptional::from(value.map(into_owned_charged).transpose()?)))
}

/// Returns `value` as an owned value. If it is borrowed, charges for the copy.
pub(crate) fn into_owned_charged<'v>(value: CowVal<'_, 'v>) -> Result<BoxedVal<'v>, ExecutionError> {
    if value.is_borrowed() {
        budget::charge_for_value(&*value)?;
    }
    Ok(value.into_owned())
}

/// Returns `value` as a `T`. `expected` is the name of `T` in the error.
pub(crate) fn downcast<'b, 'v, T: FromVal<'b, 'v>>(
    value: &'b (dyn Val + 'v),
    expected: &str,
) -> Result<&'b T, ExecutionError> {
    value.downcast_ref().ok_or_else(|| type_error(value, expected))
}

pub(crate) fn as_str<'b>(value: &'b (dyn Val + '_)) -> Result<&'b str, ExecutionError> {
    downcast::<CelString>(value, "string").map(CelString::inner)
}

/// Returns the string `value`, after charging for parsing it.
pub(crate) fn read_for_parsing<'b>(value: &'b (dyn Val + '_)) -> Result<&'b str, ExecutionError> {
    let text = as_str(value)?;
    budget::charge_for_parsing(text.len()).map(|()| text)
}

pub(crate) fn as_int(value: &dyn Val) -> Result<i64, ExecutionError> {
    downcast::<CelInt>(value, "int").map(|int| *int.inner())
}

/// Converts the result of a `messageExpression`. As in Kubernetes, returns `None` unless it is one line of text.
pub(crate) fn to_message(value: &dyn Val) -> Option<String> {
    let message = as_str(value).ok()?.trim();
    (!message.is_empty() && !message.contains('\n')).then(|| message.into())
}

fn is_unordered_list(list: &dyn Val) -> bool {
    list.get_type().parameters().any(|parameter| parameter.name() == UNORDERED_ITEM_TYPE_NAME)
}

/// Returns the items of `list`, which may be lazily converted. Fails if it is not a list.
pub(crate) fn iter_list<'b, 'v>(
    list: &'b (dyn Val + 'v),
) -> Result<impl Iterator<Item = &'b (dyn Val + 'v)>, ExecutionError> {
    if get_kind(list) == Kind::List { Ok(iter_members(list)) } else { Err(type_error(list, "list")) }
}

/// Returns the items of a list or the keys of a map. Any other value has no members.
pub(crate) fn iter_members<'b, 'v>(value: &'b (dyn Val + 'v)) -> impl Iterator<Item = &'b (dyn Val + 'v)> {
    let mut members = value.as_iterable().map(|iterable| iterable.iter());
    std::iter::from_fn(move || members.as_mut()?.next())
}

/// Returns the CEL `size()` of `value`, or 0 if it has none.
pub(crate) fn get_len(value: &dyn Val) -> usize {
    value.as_sizer().map_or(0, |sizer| *sizer.size().inner() as usize)
}

pub(crate) fn get_kind(value: &dyn Val) -> Kind {
    value.get_type().kind()
}

/// Returns the error for a `value` whose type is not `expected`.
pub(crate) fn type_error(value: &dyn Val, expected: &str) -> ExecutionError {
    ExecutionError::UnexpectedType { got: value.get_type().name().into(), want: expected.into() }
}

/// Returns an error that is displayed as `message`, without a function name.
pub(crate) fn custom_error(message: impl ToString) -> ExecutionError {
    ExecutionError::function_error("", message)
}

/// Implements CEL's `==`. The interpreter's equality is not used for lists and maps, because it never considers one of
/// its own collections equal to a lazily converted one.
pub(crate) fn are_equal(left: &dyn Val, right: &dyn Val) -> Result<bool, ExecutionError> {
    budget::charge(1)?;
    match (get_kind(left), get_kind(right)) {
        (Kind::List, Kind::List) if is_unordered_list(left) => {
            let is_in_right = |item| Ok(find_index(iter_members(right), item)?.is_some());
            Ok(get_len(left) == get_len(right) && try_all(iter_members(left), is_in_right)?)
        }
        (Kind::List, Kind::List) => Ok(get_len(left) == get_len(right)
            && try_all(iter_members(left).zip(iter_members(right)), |(left, right)| are_equal(left, right))?),
        (Kind::Map, Kind::Map) => {
            let has_equal_entry = |key| match (get_entry(left, key), get_entry(right, key)) {
                (Some(left), Some(right)) => are_equal(&*left, &*right),
                _ => Ok(false),
            };
            Ok(get_len(left) == get_len(right)
                && try_all(iter_members(left), |key| budget::charge_for_value(key).and(has_equal_entry(key)))?)
        }
        (Kind::String, Kind::String) | (Kind::Bytes, Kind::Bytes) => {
            budget::charge_for_value(left).map(|()| left.equals(right))
        }
        _ => match [left.downcast_ref(), right.downcast_ref()].map(|operand| operand.and_then(CelOptional::inner)) {
            [Some(left), Some(right)] => are_equal(left, right),
            _ => Ok(left.equals(right)),
        },
    }
}

/// Returns the index of the first of `items` that equals `value`.
pub(crate) fn find_index<'b, 'v: 'b>(
    items: impl IntoIterator<Item = &'b (dyn Val + 'v)>,
    value: &dyn Val,
) -> Result<Option<usize>, ExecutionError> {
    for (index, item) in items.into_iter().enumerate() {
        if are_equal(item, value)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Like [`Iterator::all`], but with a fallible `predicate`.
pub(crate) fn try_all<T>(
    items: impl IntoIterator<Item = T>,
    predicate: impl FnMut(T) -> Result<bool, ExecutionError>,
) -> Result<bool, ExecutionError> {
    items.into_iter().map(predicate).find(|result| !matches!(result, Ok(true))).unwrap_or(Ok(true))
}

fn get_entry<'b, 'v>(map: &'b (dyn Val + 'v), key: &dyn Val) -> Option<CowVal<'b, 'v>> {
    map.as_indexer()?.get(key).ok()
}

/// Implements [`Val`] for a type that is cloned in constant time. The optional block contains the methods that expose
/// its operators.
macro_rules! impl_opaque_val {
    ($name:ident: $cel_type:expr $(, { $($operators:tt)* })?) => {
        impl cel::common::value::StaticVal for $name {}

        impl cel::common::value::Val for $name {
            fn get_type(&self) -> &cel::common::types::Type {
                Self::cel_type()
            }

            fn cel_type() -> &'static cel::common::types::Type {
                static TYPE: cel::common::types::Type = $cel_type;
                &TYPE
            }

            fn equals(&self, other: &dyn cel::common::value::Val) -> bool {
                other.downcast_ref() == Some(self)
            }

            fn clone_as_boxed<'v>(&self) -> $crate::values::BoxedVal<'v> {
                Box::new(Clone::clone(self))
            }

            fn as_any(&self) -> Option<&dyn std::any::Any> {
                Some(self)
            }

            $($($operators)*)?
        }
    };
}
pub(crate) use impl_opaque_val;

/// Implements the `$method` of [`Val`] through which the interpreter obtains the trait `$operator`.
macro_rules! impl_operator {
    ($method:ident: $operator:ident) => {
        fn $method<'b, 'w>(&'b self) -> Option<&'b (dyn cel::common::traits::$operator + 'w)>
        where
            Self: 'w,
        {
            Some(self)
        }
    };
}
pub(crate) use impl_operator;
