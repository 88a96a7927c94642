//! Kubernetes' `format` library, which validates names and other strings. The messages are those of the API server,
//! because expressions can read them.

use cel::common::types::{CelString, Kind, Type};
use cel::common::value::CowVal;
use chrono::NaiveDate;
use mcpg_policies::syntax::name::{MAX_LABEL_LEN, MAX_NAME_LEN, has_label_value_syntax, has_subdomain_syntax};

use super::function::FunctionBody::Metered;
use super::function::{FunctionSpec, global, method};
use super::go_url::{GoQuoted, validate_request_uri};
use crate::budget;
use crate::values::{self, Args, BoxedVal, EvalResult, impl_opaque_val};

/// Defines `FORMATS`, and `FUNCTIONS` with a function `format.<name>()` for each of them.
macro_rules! define_formats {
    ($($name:literal => $validate:expr,)*) => {
        const FORMATS: &[NamedFormat] = &[$(NamedFormat { name: $name, validate: $validate },)*];

        pub(super) const FUNCTIONS: &[FunctionSpec] = &[
            global("format.named", 1..=1, Metered(lookup_format)),
            method("validate", 1..=1, Metered(validate_text)),
            $(global(concat!("format.", $name), 0..=0, Metered(|_| {
                Ok(find_format($name).expect("FORMATS has every name"))
            })),)*
        ];
    };
}

define_formats! {
    "byte" => |text| require(is_base64(text), "invalid base64"),
    "date" => |text| require(is_date(text), "invalid date"),
    "datetime" => |text| require(is_date_time(text), "invalid datetime"),
    "dns1035Label" => validate_dns_1035_label,
    "dns1035LabelPrefix" => |text| validate_dns_1035_label(&mask_trailing_hyphen(text)),
    "dns1123Label" => validate_dns_1123_label,
    "dns1123LabelPrefix" => |text| validate_dns_1123_label(&mask_trailing_hyphen(text)),
    "dns1123Subdomain" => validate_subdomain,
    "dns1123SubdomainPrefix" => |text| validate_subdomain(&mask_trailing_hyphen(text)),
    "labelValue" => validate_label_value,
    "qualifiedName" => validate_qualified_name,
    "uri" => validate_uri,
    "uuid" => |text| require(is_uuid(text), "does not match the UUID format"),
}

const DNS_1035_LABEL_MESSAGE: &str = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', \
    start with an alphabetic character, and end with an alphanumeric character (e.g. 'my-name',  or 'abc-123', regex \
    used for validation is '[a-z]([-a-z0-9]*[a-z0-9])?')";
const DNS_1123_LABEL_MESSAGE: &str = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters \
    or '-', and must start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for \
    validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
const SUBDOMAIN_MESSAGE: &str = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, \
    '-' or '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation \
    is '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";
const LABEL_VALUE_MESSAGE: &str = "a valid label must be an empty string or consist of alphanumeric characters, '-', \
    '_' or '.', and must start and end with an alphanumeric character (e.g. 'MyValue',  or 'my_value',  or '12345', \
    regex used for validation is '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')";
const NAME_PART_MESSAGE: &str = "must consist of alphanumeric characters, '-', '_' or '.', and must start and end \
    with an alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is \
    '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";
const EMPTY_MESSAGE: &str = "must be non-empty";

#[derive(Clone, Copy, Debug)]
struct NamedFormat {
    name: &'static str,
    /// Returns a message for each violation.
    validate: fn(&str) -> Vec<String>,
}

impl_opaque_val!(NamedFormat: Type::simple_type(Kind::Opaque, "kubernetes.NamedFormat"));

impl PartialEq for NamedFormat {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

fn find_format<'b, 'v>(name: &str) -> Option<CowVal<'b, 'v>> {
    FORMATS.iter().find(|format| format.name == name).copied().map(CowVal::owned)
}

fn lookup_format<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    values::wrap_optional(find_format(values::as_str(&*args[0])?))
}

/// Implements `validate`, which returns the messages as an optional that is empty if the string is valid.
fn validate_text<'b, 'v>(args: Args<'b, 'v>) -> EvalResult<'b, 'v> {
    let format = values::downcast::<NamedFormat>(&*args[0], "format")?;
    let messages = (format.validate)(values::read_for_parsing(&*args[1])?);
    budget::charge(budget::cost_of_bytes(messages.iter().map(String::len).sum()))?;
    let items: Vec<_> = messages.into_iter().map(|message| Box::new(CelString::from(message)) as BoxedVal).collect();
    values::wrap_optional(if items.is_empty() { None } else { Some(values::wrap_list(items)?) })
}

/// Returns `message` unless `is_valid` is true.
fn require(is_valid: bool, message: &str) -> Vec<String> {
    if is_valid { Vec::new() } else { vec![message.into()] }
}

/// Returns a message if `text` is longer than `max_len`, and then `syntax_message` unless `has_syntax` is true.
fn validate_name(text: &str, max_len: usize, has_syntax: bool, syntax_message: &str) -> Vec<String> {
    let len_message = (text.len() > max_len).then(|| format!("must be no more than {max_len} characters"));
    len_message.into_iter().chain(require(has_syntax, syntax_message)).collect()
}

fn validate_dns_1035_label(text: &str) -> Vec<String> {
    let has_syntax = has_subdomain_syntax(text) && !text.contains('.') && text.starts_with(char::is_alphabetic);
    validate_name(text, MAX_LABEL_LEN, has_syntax, DNS_1035_LABEL_MESSAGE)
}

fn validate_dns_1123_label(text: &str) -> Vec<String> {
    match has_subdomain_syntax(text) {
        true => validate_name(text, MAX_LABEL_LEN, !text.contains('.'), "must not contain dots"),
        false => validate_name(text, MAX_LABEL_LEN, false, DNS_1123_LABEL_MESSAGE),
    }
}

fn validate_subdomain(text: &str) -> Vec<String> {
    validate_name(text, MAX_NAME_LEN, has_subdomain_syntax(text), SUBDOMAIN_MESSAGE)
}

fn validate_label_value(text: &str) -> Vec<String> {
    validate_name(text, MAX_LABEL_LEN, text.is_empty() || has_label_value_syntax(text), LABEL_VALUE_MESSAGE)
}

fn validate_qualified_name(text: &str) -> Vec<String> {
    let (prefix_messages, name) = match text.split_once('/') {
        Some((_, name)) if name.contains('/') => {
            let suffix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
            return vec![format!("a qualified name {NAME_PART_MESSAGE} {suffix}")];
        }
        Some(("", name)) => (vec![EMPTY_MESSAGE.into()], name),
        Some((prefix, name)) => (validate_subdomain(prefix), name),
        None => (Vec::new(), text),
    };
    let mut name_messages = require(!name.is_empty(), EMPTY_MESSAGE);
    name_messages.extend(validate_name(name, MAX_LABEL_LEN, has_label_value_syntax(name), NAME_PART_MESSAGE));
    let prefix_messages = prefix_messages.iter().map(|message| format!("prefix part {message}"));
    prefix_messages.chain(name_messages.iter().map(|message| format!("name part {message}"))).collect()
}

/// Returns the name that Kubernetes validates for the prefix `text`. It replaces a trailing hyphen, and the byte before
/// that, with one letter.
fn mask_trailing_hyphen(text: &str) -> String {
    match text.as_bytes() {
        [stem @ .., _, b'-'] => String::from_utf8_lossy(stem).into_owned() + "a",
        _ => text.into(),
    }
}

fn validate_uri(text: &str) -> Vec<String> {
    Vec::from_iter(validate_request_uri(text).err().map(|error| format!("parse {}: {error}", GoQuoted(text))))
}

fn is_base64(text: &str) -> bool {
    let digits = text.strip_suffix("==").or_else(|| text.strip_suffix('=')).unwrap_or(text);
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/".contains(&byte);
    !text.is_empty() && text.len().is_multiple_of(4) && digits.bytes().all(is_digit)
}

/// Returns whether `text` is a UUID, in which each hyphen is optional.
fn is_uuid(text: &str) -> bool {
    let strip_group = |text, len| {
        let (group, rest) = str::split_at_checked(text, len)?;
        group.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(rest)
    };
    let after_first_group = strip_group(text, 8);
    let rest = [4, 4, 4, 12].into_iter().fold(after_first_group, |rest, len| {
        rest.and_then(|rest| strip_group(rest.strip_prefix('-').unwrap_or(rest), len))
    });
    rest == Some("")
}

fn is_date(text: &str) -> bool {
    has_digit_pattern(text, "0000-00-00") && text.parse::<NaiveDate>().is_ok()
}

/// Returns whether `text` is an RFC 3339 timestamp. As in Kubernetes, any character can start the fraction, the range
/// of the offset is not checked, and everything from a second `T` is ignored.
fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    let (Some(date), Some((time, rest))) = (parts.next(), parts.next().and_then(|time| time.split_at_checked(8)))
    else {
        return false;
    };
    let fraction = rest.strip_suffix(['Z', 'z']).or_else(|| {
        let (fraction, offset) = rest.rsplit_once(['+', '-'])?;
        has_digit_pattern(offset, "00:00").then_some(fraction)
    });
    let is_fraction = |fraction: &str| {
        fraction.strip_prefix(|c| c != '\n').map_or(fraction.is_empty(), |digits| {
            !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
        })
    };
    is_date(date)
        && has_digit_pattern(time, "00:00:00")
        && time.split(':').zip(["23", "59", "59"]).all(|(number, max)| number <= max)
        && fraction.is_some_and(is_fraction)
}

/// Returns whether `text` equals `pattern`, in which `0` matches any digit.
fn has_digit_pattern(text: &str, pattern: &str) -> bool {
    text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(pattern.bytes())
}
