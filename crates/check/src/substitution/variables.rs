//! The variables of a Flux Kustomization, and their precedence.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcpg_policies::syntax::name::is_variable_name;
use mcpg_policies::value::Value;

use crate::location::SourceLocation;
use crate::snippet::Snippet;

/// Variables by name. [`read_variables`](crate::read_variables) returns those of an object.
pub type Variables = BTreeMap<String, Arc<Variable>>;

/// The definition of a variable.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variable {
    /// `None` if the value is unknown, for example because it is encrypted.
    pub value: Option<String>,
    /// Where the value is set. A finding on a field that has only this value is reported there.
    pub location: Option<SourceLocation>,
    /// The line at `location`.
    pub snippet: Option<Snippet>,
}

/// What happens to the `${…}` expressions of a [`SourceFile`](crate::SourceFile) when it is deployed.
///
/// The default is [`Substitution::assumed`] without any variable.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Substitution {
    pub(super) mode: Mode,
    pub(super) variables: Variables,
    /// A key from `substituteFrom` that Flux rejects.
    pub(super) invalid_name: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Mode {
    /// Flux may substitute variables. An undefined one is unknown, and a text that Flux rejects is literal.
    #[default]
    Assumed,
    Disabled,
    /// Flux substitutes variables, and a source of them is not available. An undefined one is unknown.
    Partial,
    /// Flux substitutes variables, and all of them are defined here.
    Complete,
}

impl Substitution {
    /// Returns the substitution for files that no known Flux Kustomization deploys.
    ///
    /// A variable that is not in `variables` has an unknown value. There are no errors: a text that Flux would reject,
    /// such as `${env.NAME}`, is literal.
    pub fn assumed(variables: Variables) -> Self {
        Substitution { mode: Mode::Assumed, variables, invalid_name: None }
    }

    /// Returns the substitution for which every `${…}` is literal text.
    pub fn disabled() -> Self {
        Substitution { mode: Mode::Disabled, ..Substitution::default() }
    }

    /// Returns whether no known Flux Kustomization or HelmRelease deploys the file.
    pub(crate) fn is_assumed(&self) -> bool {
        self.mode == Mode::Assumed
    }

    /// Returns this substitution for objects that can have a variable from elsewhere, whose value is unknown.
    pub fn with_unknown_source(self) -> Self {
        let mode = match self.mode {
            Mode::Assumed | Mode::Disabled => Mode::Assumed,
            Mode::Partial | Mode::Complete => Mode::Partial,
        };
        Substitution { mode, ..self }
    }

    /// Returns the substitution that the Flux `kustomization` applies to the objects that it deploys.
    ///
    /// The sources of variables, in order of precedence:
    ///
    /// 1. `inline_variables`, which are those of `postBuild.substitute`.
    /// 2. The items of `postBuild.substituteFrom`, from last to first. `find_source` receives the kind and the name of
    ///    each, and returns `None` if that object of the Kustomization's namespace is not available.
    /// 3. `fallback_variables`, which also supply the values that the other sources leave unknown.
    pub fn from_kustomization(
        kustomization: &Value,
        inline_variables: Variables,
        mut find_source: impl FnMut(&str, &str) -> Option<Variables>,
        fallback_variables: &Variables,
    ) -> Self {
        let Some(post_build) = kustomization.get_path("spec.postBuild") else { return Substitution::disabled() };
        let (mut mode, mut variables) = (Mode::Complete, Variables::new());
        for reference in post_build.get("substituteFrom").and_then(Value::as_list).unwrap_or_default() {
            let [kind, name] = ["kind", "name"].map(|key| reference.get_str(key).unwrap_or_default());
            match find_source(kind, name) {
                Some(source_variables) => variables.extend(source_variables),
                // An optional source can also exist in the cluster without being in the repository.
                None => mode = Mode::Partial,
            }
        }
        let invalid_name = variables.keys().find(|name| !is_variable_name(name)).cloned();
        variables.extend(inline_variables);
        if mode == Mode::Complete && variables.is_empty() && post_build.get_str("substituteStrategy") != Some("Always")
        {
            return Substitution::disabled();
        }
        for (name, fallback) in fallback_variables {
            if variables.get(name).is_none_or(|variable| variable.value.is_none()) {
                variables.insert(name.clone(), Arc::clone(fallback));
            }
        }
        Substitution { mode, variables, invalid_name }
    }
}
