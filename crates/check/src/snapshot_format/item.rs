//! Converts between an object with opaque values and an item of a snapshot.
//!
//! An item is the object, with markers. The key of a marker starts with `$`, so a key of the object that also does is
//! written with a second one.
//!
//! | Marker | Meaning |
//! | --- | --- |
//! | `{"$string": 9}` | An opaque value, with its type and the length of its JSON. See [`TYPE_KEYS`] |
//! | `"$url"` | In an opaque string, the URL without its credentials |
//! | `"$digest"` | In an opaque value or in a mapping that contains one, the digest of the entire value or mapping |
//! | `"$salt"` | At the root, the salt of the digests |

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use mcpg_policies::value::{FieldPath, Map, Opaque, PathSegment, Value, ValueType};

use super::digest::{Digests, Salt, is_container};

const TYPE_KEYS: [(&str, ValueType); 5] = [
    ("$integer", ValueType::Integer),
    ("$list", ValueType::List),
    ("$number", ValueType::Float),
    ("$object", ValueType::Object),
    ("$string", ValueType::String),
];
const URL_KEY: &str = "$url";
const DIGEST_KEY: &str = "$digest";
const SALT_KEY: &str = "$salt";

/// More than an API server stores in one object.
const MAX_OPAQUE_BYTES: usize = 4 << 20;

/// Returns the JSON of the item for `redacted`. If `digest_source` has the object without opaque values and its salt,
/// the item has digests.
pub(crate) fn encode_item(redacted: &Value, digest_source: Option<(&Value, Salt)>) -> String {
    let compute_digest = |path: &[PathSegment]| {
        let (object, salt) = digest_source.as_ref().filter(|_| can_match_manifest(path))?;
        Some(salt.compute_digest(object.find_path(path)?))
    };
    let mut item = encode_value(redacted, &mut Vec::new(), &compute_digest);
    if let Some((_, Salt(salt))) = &digest_source {
        item.set(&FieldPath::from_dotted(SALT_KEY), salt.clone().into());
    }
    item.to_json()
}

/// Replaces the markers in `item` with opaque values, and returns its digests, if it has a salt.
///
/// # Errors
///
/// Returns the path of an invalid marker.
pub(crate) fn decode_item(item: &mut Value) -> Result<Option<Digests>, FieldPath> {
    let salt = if let Value::Map(fields) = item { remove_string(fields, SALT_KEY) } else { None };
    let mut by_path = Vec::new();
    decode_value(item, &mut Vec::new(), &mut by_path)?;
    match (salt, by_path.first()) {
        (None, Some((path, _))) => Err(path.clone()),
        (salt, _) => Ok(salt.map(|salt| Digests { salt: Salt(salt), by_path })),
    }
}

/// Returns `false` for a `path` whose value the API server or a controller writes to, so that no manifest has it.
fn can_match_manifest(path: &[PathSegment]) -> bool {
    match path {
        [] => false,
        [PathSegment::Key(key), ..] if key == "status" => false,
        [PathSegment::Key(key), rest @ ..] if key == "metadata" => {
            matches!(rest, [PathSegment::Key(field), ..] if field != "managedFields")
        }
        _ => true,
    }
}

fn encode_value<'a>(
    value: &'a Value<'a>,
    path: &mut Vec<PathSegment>,
    compute_digest: &dyn Fn(&[PathSegment]) -> Option<String>,
) -> Value<'a> {
    let mut encode_child = |segment, child| {
        path.push(segment);
        let encoded = encode_value(child, path, compute_digest);
        path.pop();
        encoded
    };
    // A scalar on its own is the easiest value to guess, so it is covered by the digest of its mapping.
    let (mut fields, needs_digest): (Vec<(Cow<str>, Value)>, _) = match value {
        Value::List(items) => {
            return Value::List(
                items.iter().enumerate().map(|(index, item)| encode_child(PathSegment::Index(index), item)).collect(),
            );
        }
        Value::Map(map) => {
            let escape_key = |key: &'a str| if key.starts_with('$') { format!("${key}").into() } else { key.into() };
            let fields =
                map.iter().map(|(key, field)| (escape_key(key), encode_child(PathSegment::Key(key.into()), field)));
            (fields.collect(), map.iter().any(|(_, field)| has_opaque_scalar(field)))
        }
        Value::Opaque(opaque) => {
            let type_keys = TYPE_KEYS.iter().filter(|(_, value_type)| *value_type == opaque.value_type);
            let length_field = type_keys.map(|&(key, _)| (key.into(), Value::Int(opaque.json_len as i64)));
            let url_field = opaque.redacted_url.as_deref().map(|url| (URL_KEY.into(), url.into()));
            (length_field.chain(url_field).collect(), !has_opaque_scalar(value) || path.len() == 1)
        }
        scalar => return scalar.clone(),
    };
    if needs_digest && let Some(digest) = compute_digest(path) {
        fields.push((DIGEST_KEY.into(), digest.into()));
    }
    Value::Map(fields.into())
}

/// Returns whether `value` is an opaque scalar, or a list that contains one outside any mapping.
fn has_opaque_scalar(value: &Value) -> bool {
    match value {
        Value::Opaque(opaque) => !matches!(opaque.value_type, ValueType::List | ValueType::Object),
        Value::List(items) => items.iter().any(has_opaque_scalar),
        _ => false,
    }
}

fn decode_value(
    value: &mut Value,
    path: &mut Vec<PathSegment>,
    digests: &mut Vec<(FieldPath, String)>,
) -> Result<(), FieldPath> {
    if let Value::Map(map) = value {
        let digest = remove_string(map, DIGEST_KEY);
        let opaque = decode_opaque(map, digest.is_some());
        digests.extend(digest.map(|digest| (path.iter().cloned().collect(), digest)));
        if let Some(opaque) = opaque {
            *value = Value::Opaque(Arc::new(opaque));
        } else if map.iter().any(|(key, _)| key.starts_with('$')) {
            let unescape_key = |key: Cow<'_, str>| match key.strip_prefix('$') {
                Some(unescaped) => unescaped.starts_with('$').then(|| unescaped.to_owned()),
                None => Some(key.into_owned()),
            };
            let fields = mem::take(map).into_iter().map(|(key, field)| Some((unescape_key(key)?, field)));
            *map = fields.collect::<Option<_>>().ok_or_else(|| path.iter().cloned().collect::<FieldPath>())?;
        }
    }
    let mut decode_child = |segment, child: &mut Value| {
        path.push(segment);
        decode_value(child, path, digests).inspect(|()| _ = path.pop())
    };
    match value {
        Value::List(items) => {
            items.iter_mut().enumerate().try_for_each(|(index, item)| decode_child(PathSegment::Index(index), item))
        }
        Value::Map(map) => map
            .iter_mut()
            .filter(|(_, field)| is_container(field))
            .try_for_each(|(key, field)| decode_child(PathSegment::Key(key.into()), field)),
        _ => Ok(()),
    }
}

/// Returns `None` if `marker` has no type key with a valid length.
fn decode_opaque(marker: &Map, has_digest: bool) -> Option<Opaque> {
    let (length, value_type) = TYPE_KEYS.iter().find_map(|&(key, value_type)| Some((marker.get(key)?, value_type)))?;
    Some(Opaque {
        value_type,
        json_len: usize::try_from(length.as_i64()?).ok().filter(|&length| length <= MAX_OPAQUE_BYTES)?,
        redacted_url: marker.get(URL_KEY).and_then(Value::as_str).map(String::from),
        // The value is replaced if its digest matches a part of the manifest.
        is_distinct: has_digest,
    })
}

fn remove_string(map: &mut Map, key: &str) -> Option<String> {
    let string = map.get(key)?.as_str()?.to_owned();
    map.remove(key);
    Some(string)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_json(json: &str) -> Value<'_> {
        Value::from_json(json.as_bytes()).unwrap()
    }

    #[test]
    fn keys_that_resemble_markers_survive_round_trip() {
        let object = parse_json(r#"{"$salt":"a","spec":[{"$string":9,"$$digest":"b","$":1}]}"#);
        let json = encode_item(&object, None);
        let mut decoded = parse_json(&json);
        assert!(decode_item(&mut decoded).unwrap().is_none());
        assert_eq!(decoded, object);
    }

    #[test]
    fn opaque_length_is_accepted_up_to_limit() {
        let json = format!(r#"{{"spec":{{"$string":{MAX_OPAQUE_BYTES}}}}}"#);
        let mut item = parse_json(&json);
        decode_item(&mut item).unwrap();
        assert_eq!(item.get("spec").map(Value::json_len), Some(MAX_OPAQUE_BYTES));
    }

    #[test]
    fn invalid_marker_is_reported_with_its_path() {
        let oversized = format!(r#"{{"$string":{}}}"#, MAX_OPAQUE_BYTES + 1);
        for marker in [&oversized, r#"{"$string":-1}"#, r#"{"$list":"a"}"#, r#"{"$other":1}"#, r#"{"$digest":"a"}"#] {
            let json = format!(r#"{{"spec":[{marker}]}}"#);
            assert_eq!(decode_item(&mut parse_json(&json)).unwrap_err().to_string(), "spec[0]", "{marker}");
        }
    }
}
