//! Hashes that are equal on every platform and in every release, because users store them in their settings.
//!
//! The standard library guarantees that for neither its `Hash` implementations nor its hasher.

use std::borrow::Cow;
use std::fmt;
use std::hash::Hasher;

use siphasher::sip::SipHasher13;

use crate::syntax::quantity::Quantity;
use crate::value::Value;

const HEX_DIGIT_COUNT: usize = 16;

/// The hash of a value, displayed as 16 hexadecimal digits. To make a new value match a fingerprint, a tenant would
/// need a second preimage of 64-bit SipHash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(u64);

/// Receives the bytes of a [`StableHash`].
pub struct FingerprintHasher(SipHasher13);

/// A value that has a [`Fingerprint`]. A change to an implementation invalidates the exceptions that users have stored.
pub trait StableHash {
    /// Writes bytes that are not a prefix of those of another value of this type.
    fn write_to(&self, hasher: &mut FingerprintHasher);
}

impl Fingerprint {
    pub fn new(value: impl StableHash) -> Self {
        Fingerprint::compute(&value)
    }

    /// Not generic, so that a module has one copy of it.
    #[inline(never)]
    fn compute(value: &dyn StableHash) -> Self {
        let mut hasher = FingerprintHasher(SipHasher13::new());
        value.write_to(&mut hasher);
        Fingerprint(hasher.0.finish())
    }

    /// Returns `None` if `text` is not 16 hexadecimal digits.
    pub fn parse(text: &str) -> Option<Self> {
        let is_valid = text.len() == HEX_DIGIT_COUNT && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        u64::from_str_radix(text, 16).ok().filter(|_| is_valid).map(Fingerprint)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:0HEX_DIGIT_COUNT$x}", self.0)
    }
}

impl FingerprintHasher {
    #[inline(never)]
    fn write_bytes(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }
}

impl StableHash for Fingerprint {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        hasher.write_bytes(&self.0.to_le_bytes());
    }
}

impl StableHash for i128 {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        hasher.write_bytes(&self.to_le_bytes());
    }
}

impl StableHash for i64 {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        i128::from(*self).write_to(hasher);
    }
}

impl StableHash for usize {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        (*self as i128).write_to(hasher);
    }
}

impl StableHash for bool {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        hasher.write_bytes(&[u8::from(*self)]);
    }
}

impl StableHash for Quantity {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        self.nanos.write_to(hasher);
    }
}

impl StableHash for str {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        self.len().write_to(hasher);
        hasher.write_bytes(self.as_bytes());
    }
}

impl StableHash for String {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        self.as_str().write_to(hasher);
    }
}

impl StableHash for Cow<'_, str> {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        (**self).write_to(hasher);
    }
}

impl<T: StableHash + ?Sized> StableHash for &T {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        (**self).write_to(hasher);
    }
}

impl<T: StableHash> StableHash for Option<T> {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        self.as_slice().write_to(hasher);
    }
}

impl<T: StableHash> StableHash for [T] {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        self.len().write_to(hasher);
        self.iter().for_each(|item| item.write_to(hasher));
    }
}

impl<T: StableHash, const N: usize> StableHash for [T; N] {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        self.as_slice().write_to(hasher);
    }
}

impl<A: StableHash, B: StableHash> StableHash for (A, B) {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        self.0.write_to(hasher);
        self.1.write_to(hasher);
    }
}

/// As in the API server, a null field equals an absent one, and `3.0` equals `3`.
impl StableHash for Value<'_> {
    fn write_to(&self, hasher: &mut FingerprintHasher) {
        match self {
            Value::Null => "null".write_to(hasher),
            Value::Bool(boolean) => ("bool", boolean).write_to(hasher),
            Value::Int(number) => ("integer", number).write_to(hasher),
            &Value::Float(number) if number as i64 as f64 == number => ("integer", number as i64).write_to(hasher),
            Value::Float(number) => ("float", i128::from(number.to_bits())).write_to(hasher),
            Value::String(string) => ("string", string).write_to(hasher),
            Value::List(items) => ("list", items.as_slice()).write_to(hasher),
            Value::Map(map) => {
                ("map", map.non_null_entries().count()).write_to(hasher);
                map.non_null_entries().for_each(|field| field.write_to(hasher));
            }
            Value::Opaque(opaque) => ("opaque", opaque.read_identity()).write_to(hasher),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hash_json(json: &str) -> Fingerprint {
        Fingerprint::new(Value::from_json(json.as_bytes()).unwrap())
    }

    #[test]
    fn fingerprint_ignores_null_fields_and_number_notation() {
        assert_eq!(hash_json(r#"{"a": 3.0, "b": null}"#), hash_json(r#"{"a": 3}"#));
    }

    #[test]
    fn fingerprint_differs_by_type_and_by_boundary_between_values() {
        assert_ne!(hash_json("3"), hash_json(r#""3""#));
        assert_ne!(hash_json(r#"["ab", "c"]"#), hash_json(r#"["a", "bc"]"#));
        assert_ne!(hash_json("[[1], 2]"), hash_json("[[1, 2]]"));
    }

    #[test]
    fn parse_accepts_only_displayed_format() {
        assert_eq!(Fingerprint::parse(&Fingerprint(255).to_string()), Some(Fingerprint(255)));
        for invalid in ["ff", "+00000000000000f", "000000000000000g", ""] {
            assert_eq!(Fingerprint::parse(invalid), None, "{invalid}");
        }
    }
}
