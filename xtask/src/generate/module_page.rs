//! Generates the `README.md` of a module.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;
use mcpg_policies::engine::{ExampleSpec, ModuleMetadata, RuleAction, RuleMetadata};
use mcpg_policies::{ApiResource, Module, registry};

use super::file::GeneratedFile;
use super::markdown::format_code_list;
use super::reference::describe_default_action;
use crate::paths::module_directory;

/// A longer line of an example is truncated to half this length.
const MAX_EXAMPLE_LINE_CHARS: usize = 240;

pub(super) fn generate_page(metadata: &ModuleMetadata) -> Result<GeneratedFile> {
    let ModuleMetadata { module, summary, notes, rules, .. } = *metadata;
    let mut page = format!("# {}\n\n{summary}\n\n{notes}\n\n", module.name);
    write_overview(&mut page, module)?;

    if !module.includes.is_empty() {
        page += "\n## Rules\n\n";
        for included in module.includes.iter().filter_map(|included| registry::find_module(included.name)) {
            writeln!(page, "- [{0}](../{0}/README.md): {1}", included.module.name, included.summary)?;
        }
    } else if !rules.is_empty() {
        page += "\n## Rules\n\nEach example shows only the fields that differ from a valid object. \
                 `mcpg-policy explain RULE` prints the complete example.\n";
        for rule in rules.iter().copied().flatten() {
            write_rule_section(&mut page, rule)?;
        }
    }
    Ok(GeneratedFile::from_markdown(module_directory(module.name).join("README.md"), &page))
}

/// Appends the kinds that `module` evaluates and looks up, whether it mutates, and the settings that it reads.
fn write_overview(page: &mut String, module: &'static Module) -> Result<()> {
    let format_kinds = |resources: Vec<&ApiResource>| format_code_list(resources.iter().map(|resource| resource.kind));
    let (target_kinds, lookup_kinds) =
        (format_kinds(module.target_resources()), format_kinds(module.lookup_resources()));
    writeln!(page, "- **Evaluates** {}.", target_kinds.as_deref().unwrap_or("any kind that its policy matches"))?;
    writeln!(page, "- **Looks up** {}.", lookup_kinds.as_deref().unwrap_or("no kind, so it needs no cluster access"))?;
    writeln!(page, "- **{}**.", if module.mutating { "Mutates objects" } else { "Does not mutate objects" })?;

    let module_keys: BTreeSet<_> =
        module.with_included().flat_map(|module| module.settings).map(|setting| setting.key).collect();
    let keys = format_code_list(["rules", "exceptions"].into_iter().chain(module_keys)).unwrap_or_default();
    writeln!(page, "- **Reads** the [settings](../../docs/settings.md) {keys}.")?;

    let example_url = format!("../../examples/kwctl/README.md#{}", module.name);
    Ok(writeln!(page, "\nTo run the module without a cluster, use its [kwctl example]({example_url}).")?)
}

fn write_rule_section(page: &mut String, metadata: &RuleMetadata) -> Result<()> {
    let RuleMetadata { rule, description, rationale, .. } = metadata;
    let action = describe_default_action(metadata);
    let upstream = if metadata.enforced_upstream { " The upstream project also enforces this rule." } else { "" };
    writeln!(page, "\n### {}\n\n**{action}.** {description} {rationale}{upstream}", rule.id)?;
    if let Some(label) = metadata.fix_label() {
        writeln!(page, "\n[Fix](../../docs/cli.md#fixes): {label}.")?;
    }
    if let Some(example) = &metadata.example {
        writeln!(page, "\n```yaml\n{}\n```", format_example(example, rule.action))?;
    }
    Ok(())
}

/// Formats each part of `example` as YAML under a comment.
fn format_example(example: &ExampleSpec, action: RuleAction) -> String {
    let invalid = (example.invalid)();
    let [invalid_title, valid_title] =
        if action == RuleAction::Patch { ["Patched:", "Not patched:"] } else { ["Reported:", "Not reported:"] };
    let parts = [
        ("With these settings:", example.settings),
        ("With these objects in the cluster:", example.cluster),
        ("As an UPDATE of:", example.old_object),
        (invalid_title, Some(invalid.as_str())),
        (valid_title, Some(example.valid)),
    ];
    let blocks = parts.into_iter().filter_map(|(title, merge_patch)| {
        Some(match merge_patch?.trim() {
            "{}" => format!("# {title} the valid object"),
            yaml => format!("# {title}\n{}", yaml.lines().map(truncate_line).collect::<Vec<_>>().join("\n")),
        })
    });
    blocks.collect::<Vec<_>>().join("\n\n")
}

fn truncate_line(line: &str) -> String {
    if line.chars().count() <= MAX_EXAMPLE_LINE_CHARS {
        return line.into();
    }
    format!("{line:.*}… # {} KiB in total", MAX_EXAMPLE_LINE_CHARS / 2, line.len() / 1024)
}
