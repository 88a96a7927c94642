//! Parses a settings file, and locates its errors.

use std::iter;

use mcpg_policies::registry;
use mcpg_policies::settings::{InvalidSetting, Setting, SettingsError};
use mcpg_policies::value::{FieldPath, Map, PathSegment, Value};
use mcpg_yaml::{LoadedDocuments, SpannedValue};

use crate::error::{InputError, InputErrorKind};
use crate::highlight::{Highlight, HighlightTarget};
use crate::policy_format::PolicyFormat;
use crate::source::SourceFile;

/// The key under which the values of the Helm chart have the settings.
const CHART_SETTINGS_KEY: &str = "settings";

/// Parses `source`, and passes its document to `build`. An empty file is equivalent to `{}`.
///
/// # Errors
///
/// Returns an error if `source` is not one YAML document or has a [`PolicyFormat`], and otherwise one for each setting
/// that `build` rejects.
pub fn parse_file<T>(
    source: &SourceFile,
    build: impl FnOnce(&Value) -> Result<T, SettingsError>,
) -> Result<T, Vec<InputError>> {
    let text = source.text();
    let documents = mcpg_yaml::load_documents(text, 0..text.len())
        .and_then(LoadedDocuments::into_strict)
        .map_err(|error| vec![source.locate_parse_error(error)])?;
    let spanned_documents = SpannedValue::parse_documents(text, 0..text.len());
    if let Some((format, root)) = documents
        .iter()
        .zip(&spanned_documents)
        .find_map(|(document, root)| Some((find_policy_format(document)?, root)))
    {
        let location = source.locate_range(Highlight::find(root, &[], HighlightTarget::Key).byte_range);
        return Err(vec![InputError::new(InputErrorKind::PolicyAsSettings(format)).with_locations([location])]);
    }
    if let Some(second_document) = spanned_documents.get(1) {
        let location = source.locate_range(Highlight::find(second_document, &[], HighlightTarget::Key).byte_range);
        return Err(vec![InputError::new(InputErrorKind::MultipleSettingsDocuments).with_locations([location])]);
    }
    let locate_setting = |setting: InvalidSetting| {
        let find_range = |root| Highlight::find(root, setting.path.segments(), HighlightTarget::Value).byte_range;
        let location = source.locate_range(spanned_documents.first().map(find_range).unwrap_or_default());
        InputError::new(InputErrorKind::InvalidSetting(setting)).with_locations([location])
    };
    let settings = documents.into_iter().next().unwrap_or(Value::Map(Map::default()));
    build(&settings)
        .map_err(|SettingsError(invalid_settings)| invalid_settings.into_iter().map(locate_setting).collect())
}

/// Like [`parse_file`], but `source` can also be a values file of the Helm chart. `build` receives only the settings.
pub fn parse_settings_file<T>(
    source: &SourceFile,
    build: impl FnOnce(&Value) -> Result<T, SettingsError>,
) -> Result<T, Vec<InputError>> {
    parse_file(source, |document| {
        let Some(settings) = find_chart_settings(document) else { return build(document) };
        if let Some(setting) = registry::SETTINGS.iter().find(|setting| document.get(setting.key).is_some()) {
            let message =
                format!("this is a values file of the chart, so the key belongs under `{CHART_SETTINGS_KEY}`.");
            return Err(SettingsError(vec![InvalidSetting { path: FieldPath::from_dotted(setting.key), message }]));
        }
        build(settings.non_null().unwrap_or(&Value::Map(Map::default()))).map_err(|SettingsError(errors)| {
            let nest_error = |InvalidSetting { path, message }| InvalidSetting {
                path: path.prepend(PathSegment::Key(CHART_SETTINGS_KEY.into())),
                message,
            };
            SettingsError(errors.into_iter().map(nest_error).collect())
        })
    })
}

/// Returns the policy that the settings file `source` configures, and its settings. The policy runs every module, with
/// no limit on findings. Fails as [`parse_settings_file`] does.
#[cfg(feature = "cel")]
pub fn parse_policy(source: &SourceFile) -> Result<(mcpg_policies::Policy, Value<'static>), Vec<InputError>> {
    let modules: Vec<_> = registry::leaf_modules().collect();
    parse_settings_file(source, |settings| {
        Ok((mcpg_cel::build_policy(&modules, settings)?.without_finding_limit(), settings.to_static()))
    })
}

/// Returns the settings below `root`, which is the document of a settings file.
#[cfg(feature = "cel")]
pub(crate) fn select_settings(root: mcpg_policies::value::Node) -> mcpg_policies::value::Node {
    if root.value().and_then(find_chart_settings).is_some() { root.get(CHART_SETTINGS_KEY) } else { root }
}

/// Returns the path of `setting` in the `document` of a settings file.
pub(crate) fn get_setting_path(document: &Value, setting: &Setting) -> FieldPath {
    let parent_key = find_chart_settings(document).map(|_| CHART_SETTINGS_KEY);
    parent_key.into_iter().chain([setting.key]).map(|key| PathSegment::Key(key.into())).collect()
}

/// Returns the settings in `document`, which can be null, or `None` if it is not a values file of the chart.
fn find_chart_settings<'v, 'a>(document: &'v Value<'a>) -> Option<&'v Value<'a>> {
    document.as_map()?.get(CHART_SETTINGS_KEY)
}

/// Returns the format of `document`, or of the first policy among its items if it is a list.
fn find_policy_format(document: &Value) -> Option<PolicyFormat> {
    let items = document.get("items").and_then(Value::as_list).unwrap_or_default();
    iter::once(document).chain(items).find_map(PolicyFormat::detect)
}
