//! The macros that define rules and collect them at compile time.

/// Defines the checks of one file, with their rules.
///
/// It expands to a constant for each rule, and to `CHECKS` and `METADATA` for [`collect_rules!`]. A rule starts with
/// its default level, `Deny` or `Warn`, or with `Patch` if it only mutates. `on` names the check's
/// [`Trigger`](super::Trigger), which defaults to `Write`. `fixes` lists the
/// [`Applicability`](super::Applicability) of the fixes that the check attaches to the rule's findings.
macro_rules! define_rules {
    ($(
        check $run:ident $(on $trigger:ident)? for $resources:tt $(reads [$($index:path),+ $(,)?])? {$(
            $level:ident $name:ident = $id:literal {
                enforced_upstream: $enforced_upstream:literal,
                description: $description:literal,
                rationale: $rationale:literal,
                $(fixes: [$($applicability:ident),+],)?
                invalid: $invalid:expr,
                valid: $valid:literal,
                $(cluster: $cluster:literal,)?
                $(old_object: $old_object:literal,)?
                $(settings: $settings:literal,)?
            }
        )*}
    )+) => {
        $($(pub(super) const $name: $crate::engine::Rule = $crate::engine::define_rules!(@rule $level $id);)*)+

        pub(super) const CHECKS: &[$crate::engine::Check] = &[$($crate::engine::Check {
            resources: $crate::engine::define_rules!(@resources $resources),
            trigger: $crate::engine::define_rules!(@trigger $($trigger)?),
            rules: &[$($name),*],
            indexes: &[$($($index.erased()),+)?],
            run: $run,
        }),+];

        pub(super) const METADATA: &[$crate::engine::RuleMetadata] = &[$($($crate::engine::RuleMetadata {
            rule: $name,
            resources: $crate::engine::define_rules!(@resources $resources),
            enforced_upstream: $enforced_upstream,
            description: $description,
            rationale: $rationale,
            fixes: &[$($($crate::engine::Applicability::$applicability),+)?],
            example: Some($crate::engine::ExampleSpec {
                invalid: || String::from($invalid),
                valid: $valid,
                cluster: $crate::engine::define_rules!(@optional $($cluster)?),
                old_object: $crate::engine::define_rules!(@optional $($old_object)?),
                settings: $crate::engine::define_rules!(@optional $($settings)?),
            }),
        },)*)+];
    };
    (@rule Patch $id:literal) => { $crate::engine::Rule::with_action($id, $crate::engine::RuleAction::Patch) };
    (@rule $level:ident $id:literal) => { $crate::engine::Rule::new($id, $crate::settings::Level::$level) };
    (@trigger) => { $crate::engine::Trigger::Write };
    (@trigger $trigger:ident) => { $crate::engine::Trigger::$trigger };
    (@resources [$($resource:path),* $(,)?]) => { &[$(&$resource),*] };
    (@optional) => { None };
    (@optional $yaml:literal) => { Some($yaml) };
}
pub(crate) use define_rules;

/// Defines `CHECKS` and `RULES` for a module, from what [`define_rules!`] defined in each of its files.
macro_rules! collect_rules {
    ($($file:ident),+ $(,)?) => {
        const CHECKS: &[&[$crate::engine::Check]] = &[$($file::CHECKS),+];
        const RULES: &[&[$crate::engine::RuleMetadata]] = &[$($file::METADATA),+];
    };
}
pub(crate) use collect_rules;

/// A `for` loop over a slice. `for` itself is not available in a `const fn`.
macro_rules! const_for {
    ($item:ident in $slice:expr => $body:expr) => {{
        let mut remaining = $slice;
        while let [$item, tail @ ..] = remaining {
            $body;
            remaining = tail;
        }
    }};
}
pub(crate) use const_for;
