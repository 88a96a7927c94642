//! The format of a test file.

use std::collections::HashSet;

use mcpg_policies::settings::{
    InvalidSetting, Setting, SettingField, SettingType, SettingsError, SettingsErrorSink, SettingsSchema,
};
use mcpg_policies::value::{CursorState, FieldPath, Node, Value};
use mcpg_policies::{Level, Settings, Timestamp};
use mcpg_yaml::SpannedValue;

use crate::error::InputError;
use crate::highlight::{Highlight, HighlightTarget};
use crate::location::SourceLocation;
use crate::settings;
use crate::source::SourceFile;

const STRING_LIST: SettingType = SettingType::List(&SettingType::NonBlankString);

/// The keys of a test file.
pub const TEST_FILE_KEYS: [&Setting; 3] = [
    &Setting {
        key: "settings",
        value_type: SettingType::NonBlankString,
        description: "The path of the settings file.",
    },
    &Setting { key: "context", value_type: STRING_LIST, description: "The paths of the objects that rules look up." },
    &Setting {
        key: "cases",
        value_type: SettingType::List(&SettingType::Object(&[
            SettingField::required("name", SettingType::NonBlankString),
            SettingField::optional("object", SettingType::Any),
            SettingField::optional("oldObject", SettingType::Any),
            SettingField::optional("now", SettingType::Timestamp),
            SettingField::optional("userInfo", USER_INFO),
            SettingField::required("expect", EXPECTATION),
        ])),
        description: "Admission requests, each with the rules that it is expected to violate.",
    },
];

const USER_INFO: SettingType = SettingType::Object(&[
    SettingField::optional("username", SettingType::String),
    SettingField::optional("uid", SettingType::String),
    SettingField::optional("groups", STRING_LIST),
    SettingField::optional("extra", SettingType::Map(&SettingType::List(&SettingType::String))),
]);

const EXPECTATION: SettingType = SettingType::Object(&[
    SettingField::optional("denied", STRING_LIST),
    SettingField::optional("warned", STRING_LIST),
]);

/// A valid test file. The files that it refers to are not read yet.
#[derive(Debug)]
pub struct TestFile {
    pub source: SourceFile,
    pub settings: Option<FileReference>,
    pub context: Vec<FileReference>,
    /// Not empty.
    pub(super) cases: Vec<TestCase>,
}

/// A path in a test file, which is relative to the directory of that file.
#[derive(Debug)]
pub struct FileReference {
    pub path: String,
    pub location: SourceLocation,
}

/// One admission request, and its expected result. It has at least one of `object` and `old_object`.
#[derive(Debug)]
pub(super) struct TestCase {
    pub(super) name: String,
    pub(super) location: SourceLocation,
    pub(super) object: Option<CaseObject>,
    pub(super) old_object: Option<CaseObject>,
    pub(super) now: Option<Timestamp>,
    pub(super) user_info: Option<Value<'static>>,
    /// The levels whose findings are compared.
    pub(super) expectations: Vec<Expectation>,
}

/// The value of `object` or `oldObject`.
#[derive(Debug)]
pub(super) enum CaseObject {
    File(FileReference),
    /// The object itself, which is at `path` in the test file.
    Inline {
        value: Value<'static>,
        path: FieldPath,
        location: SourceLocation,
    },
}

/// The rules that are expected to report a finding of `level`.
#[derive(Debug)]
pub(super) struct Expectation {
    pub(super) level: Level,
    pub(super) rule_ids: Vec<(String, SourceLocation)>,
}

impl TestFile {
    /// Parses `source`.
    ///
    /// # Errors
    ///
    /// Returns its syntax error, or one error for each rejected field.
    pub fn parse(source: SourceFile) -> Result<Self, Vec<InputError>> {
        let spanned_documents = SpannedValue::parse_documents(source.text(), 0..source.text().len());
        let locate_node = |node: Node| match spanned_documents.first() {
            Some(root) => {
                source.locate_range(Highlight::find(root, node.path().segments(), HighlightTarget::Value).byte_range)
            }
            None => source.locate_offset(0),
        };
        let (settings, context, cases) = settings::parse_file(&source, |document| {
            let schema = SettingsSchema { settings: &TEST_FILE_KEYS, rule_ids: &[], unconfigurable_ids: &[] };
            if document.as_map().is_some() {
                Settings::parse(document, &schema, &validate_cases)?;
            }

            let cursor_state = CursorState::default();
            let root = cursor_state.root(document);
            if root.get("cases").items().len() == 0 {
                let (path, message) =
                    (FieldPath::from_dotted("cases"), "is required, and must list at least one case.".into());
                return Err(SettingsError(vec![InvalidSetting { path, message }]));
            }
            let read_reference = |node| FileReference::from_node(node, &locate_node);
            Ok((
                read_reference(root.get("settings")),
                root.get("context").items().filter_map(read_reference).collect(),
                root.get("cases").items().map(|case| TestCase::from_node(case, &locate_node)).collect(),
            ))
        })?;
        Ok(TestFile { source, settings, context, cases })
    }

    /// Returns the path of each `object` and `oldObject` that is not inline. A path can occur more than once.
    pub fn iter_object_files(&self) -> impl Iterator<Item = &FileReference> {
        self.cases.iter().flat_map(TestCase::iter_objects).filter_map(|object| match object {
            CaseObject::File(reference) => Some(reference),
            CaseObject::Inline { .. } => None,
        })
    }
}

impl FileReference {
    fn from_node(node: Node, locate_node: &impl Fn(Node) -> SourceLocation) -> Option<Self> {
        Some(FileReference { path: node.value()?.as_str()?.into(), location: locate_node(node) })
    }
}

impl TestCase {
    fn from_node(case: Node, locate_node: &impl Fn(Node) -> SourceLocation) -> Self {
        let read_object = |node: Node| match FileReference::from_node(node, locate_node) {
            Some(reference) => Some(CaseObject::File(reference)),
            None => Some(CaseObject::Inline {
                value: node.value()?.to_static(),
                path: node.path(),
                location: locate_node(node),
            }),
        };
        let read_expectation = |level, list: Node| Expectation {
            level,
            rule_ids: list.items().map(|id| (id.str_or_empty().into(), locate_node(id))).collect(),
        };
        let mut expectations = vec![read_expectation(Level::Deny, case.get("expect.denied"))];
        let warned = case.get("expect.warned");
        expectations.extend(warned.is_present().then(|| read_expectation(Level::Warn, warned)));
        TestCase {
            name: case.get("name").str_or_empty().into(),
            location: locate_node(case.get("name")),
            object: read_object(case.get("object")),
            old_object: read_object(case.get("oldObject")),
            now: case.get("now").as_str().and_then(Timestamp::parse),
            user_info: case.get("userInfo").value().map(Value::to_static),
            expectations,
        }
    }

    /// Returns `object` and then `old_object`, if they are set.
    pub(super) fn iter_objects(&self) -> impl Iterator<Item = &CaseObject> {
        self.object.iter().chain(&self.old_object)
    }
}

impl CaseObject {
    pub(super) fn location(&self) -> &SourceLocation {
        match self {
            CaseObject::File(FileReference { location, .. }) | CaseObject::Inline { location, .. } => location,
        }
    }
}

/// Reports the errors that the types in [`TEST_FILE_KEYS`] do not express.
fn validate_cases(root: Node, report: SettingsErrorSink) {
    let mut names = HashSet::new();
    for case in root.get("cases").items().filter(|case| case.as_object().is_some()) {
        let name = case.get("name");
        if name.as_str().is_some_and(|name| !names.insert(name)) {
            report(name, format!("an earlier case is named {}. Give each case a unique name.", name.quoted()));
        }
        let objects = [case.get("object"), case.get("oldObject")];
        if !objects.iter().any(|object| object.is_present()) {
            report(case, "needs an object, an oldObject, or both.".into());
        }
        // Only the key tells an UPDATE from a CREATE or a DELETE, so a key without a value is not treated as absent.
        for (_, object) in case.entries_with_nulls().filter(|(key, _)| ["object", "oldObject"].contains(key)) {
            if !matches!(object.value(), Some(Value::String(_) | Value::Map(_))) {
                report(object, "must be an object, or the path of a file that has one.".into());
            }
        }
        let expect = case.get("expect");
        if expect.is_present() && expect.entries_with_nulls().next().is_none() {
            report(expect, "must have denied or warned. Write {denied: []} for an admitted request.".into());
        }
        for (_, list) in expect.entries_with_nulls().filter(|(_, list)| !list.is_present()) {
            report(list, "has no value. Write [] for no rule.".into());
        }
    }
}
