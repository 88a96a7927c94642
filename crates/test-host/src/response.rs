//! A module's response, and the findings in it.

use std::collections::BTreeMap;

use mcpg_policies::Level;
use serde::Deserialize;
use serde_json::Value;

/// The response of a module's `validate` function: Kubewarden's `ValidationResponse`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Response {
    pub accepted: bool,
    /// The denials, one per line.
    pub message: Option<String>,
    /// The HTTP status code of a denial.
    pub code: Option<u16>,
    /// The complete object, if the module changed it.
    pub mutated_object: Option<Value>,
    pub audit_annotations: Option<BTreeMap<String, String>>,
    pub warnings: Option<Vec<String>>,
}

/// One line of a response: `[rule] path: message`, or the count of omitted findings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FindingLine {
    pub level: Level,
    pub text: String,
}

impl FindingLine {
    /// Returns the rule id, or `None` for the line that counts omitted findings.
    pub fn rule_id(&self) -> Option<&str> {
        self.text.strip_prefix('[')?.split_once(']').map(|(id, _)| id)
    }
}

/// Returns the denials of `response`, followed by its warnings.
pub fn parse_finding_lines(response: &Response) -> Vec<FindingLine> {
    let denials = response.message.iter().flat_map(|message| message.lines()).map(|text| (Level::Deny, text));
    let warnings = response.warnings.iter().flatten().map(|text| (Level::Warn, text.as_str()));
    denials.chain(warnings).map(|(level, text)| FindingLine { level, text: text.into() }).collect()
}
