//! Compiles arbitrary text as the expression of a custom rule, and evaluates it. Neither step may panic.
#![no_main]

use mcpg_policies::rules::custom_rules;
use mcpg_policies::store::InMemoryStore;
use mcpg_policies::value::Value;
use mcpg_policies::{Request, Timestamp};

const OBJECT: &[u8] =
    br#"{"apiVersion":"v1","kind":"A","metadata":{"name":"a"},"spec":{"l":[1,2.5,"1Gi",null],"n":3}}"#;

libfuzzer_sys::fuzz_target!(|expression: &str| {
    let settings = serde_json::json!({"validations": [{"expression": expression}]}).to_string();
    let [settings, object] = [settings.as_bytes(), OBJECT].map(|json| Value::from_json(json).expect("valid JSON"));
    if let Ok(policy) = mcpg_cel::build_policy(&[&custom_rules::MODULE], &settings) {
        policy.evaluate(&Request::create(&object), &InMemoryStore::new([]), Timestamp::from_unix(0));
    }
});
