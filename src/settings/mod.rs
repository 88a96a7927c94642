//! Settings: rule levels, exceptions, and the keys that modules define.
//!
//! This module knows no rule and no policy module. [`Settings::parse`] takes them as a [`SettingsSchema`], which
//! [`registry::parse_settings`](crate::registry::parse_settings) supplies.

mod error;
mod exception;
mod level;
mod parsed;
mod schema;
mod validator;

pub use error::{InvalidSetting, SettingsError};
pub use exception::{Exception, ExceptionTarget, Exceptions};
pub use level::Level;
pub use parsed::Settings;
pub use schema::{CUSTOM_PREFIX, Setting, SettingField, SettingType, SettingsSchema, WILDCARD_RULE_ID};
pub use validator::{SettingsErrorSink, validate_type};
