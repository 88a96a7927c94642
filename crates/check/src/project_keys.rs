//! The keys of the project file. The loader validates a file against them, and editors complete them.

use mcpg_policies::settings::{Setting, SettingField, SettingType};

const STRING_LIST: SettingType = SettingType::List(&SettingType::NonBlankString);

/// The keys of the project file.
pub const PROJECT_KEYS: [&Setting; 5] = [
    &Setting {
        key: "settings",
        value_type: SettingType::NonBlankString,
        description: "The path of the settings file.",
    },
    &Setting { key: "exclude", value_type: STRING_LIST, description: "Files not to check, in gitignore syntax." },
    &Setting {
        key: "sources",
        value_type: STRING_LIST,
        description: "The Flux sources that are this repository, each as `KIND/NAMESPACE/NAME`.",
    },
    &Setting {
        key: "allowRemote",
        value_type: STRING_LIST,
        description: "Prefixes of the URLs that a kustomization may reference. They are not fetched.",
    },
    &Setting {
        key: "clusters",
        value_type: SettingType::Map(&SettingType::Object(&[
            SettingField::optional("paths", STRING_LIST),
            SettingField::optional("context", STRING_LIST),
            SettingField::optional("variables", SettingType::Map(&SettingType::String)),
        ])),
        description: "The paths, the context and the variables of each cluster, by name.",
    },
];
