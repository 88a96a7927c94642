//! Resolves module names to modules.

use mcpg_policies::display::{DidYouMean, Quoted};
use mcpg_policies::{Module, registry};

/// All modules. They are copied from the registry at compile time, so that their documentation is not linked.
pub(crate) const MODULES: [&Module; registry::MODULES.len()] = {
    let mut modules = [registry::MODULES[0].module; _];
    let mut index = 0;
    while index < modules.len() {
        modules[index] = registry::MODULES[index].module;
        index += 1;
    }
    modules
};

/// An invalid list of module names.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SelectionError {
    #[error("no module is named, so nothing would be checked. Name one, such as \"mcpg-all\".")]
    Empty,
    #[error("there is no module {}.{}", Quoted(.0), DidYouMean(.0, &MODULES.map(|module| module.name)))]
    UnknownModule(String),
}

/// Returns the modules to run for `names`. Each rule runs once, even if `names` has both a bundle and its members.
pub(crate) fn resolve_modules(names: &[String]) -> Result<Vec<&'static Module>, SelectionError> {
    if names.is_empty() {
        return Err(SelectionError::Empty);
    }
    if let Some(unknown_name) = names.iter().find(|&name| MODULES.iter().all(|module| module.name != name)) {
        return Err(SelectionError::UnknownModule(unknown_name.clone()));
    }

    let is_named = |module: &Module| names.iter().any(|name| name == module.name);
    // A bundle never mutates, so it is expanded to its members if one of its mutating members is also named.
    let (expanded_bundles, retained_modules): (Vec<_>, Vec<_>) = MODULES
        .into_iter()
        .filter(|module| is_named(module))
        .partition(|module| module.includes.iter().any(|member| member.mutating && is_named(member)));
    let is_member = |bundles: &[&Module], module: &Module| {
        bundles.iter().flat_map(|bundle| bundle.includes).any(|member| member.name == module.name)
    };
    let is_retained = |module: &Module| retained_modules.iter().any(|retained| retained.name == module.name);
    let is_selected = |module: &&Module| {
        is_member(&expanded_bundles, module) || (is_retained(module) && !is_member(&retained_modules, module))
    };
    Ok(MODULES.into_iter().filter(is_selected).collect())
}
