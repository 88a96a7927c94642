//! Finds the aliases of tenants in text, and redacts those of all tenants but one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;

use crate::cluster_tenant::ClusterTenant;
use crate::snippet::REDACTED;

/// Which tenant an alias identifies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Selected,
    Other,
}

/// Matches the [aliases](ClusterTenant::iter_aliases) of tenants, ignoring case, where no letter or digit adjoins them.
///
/// Of two nested matches the longer counts, so `team-a` is not a mention of the tenant `team`.
pub(super) struct Redactor {
    matcher: AhoCorasick,
    /// One item for each pattern of `matcher`.
    owners: Vec<Owner>,
}

impl Redactor {
    /// A namespace or an identity that the tenant `selected_name` shares with another of `tenants` identifies neither.
    pub(super) fn new(selected_name: &str, tenants: &[ClusterTenant]) -> Self {
        let get_owner =
            |tenant: &ClusterTenant| if tenant.name == selected_name { Owner::Selected } else { Owner::Other };
        let mut owners_by_alias = BTreeMap::new();
        for tenant in tenants {
            for alias in tenant.iter_aliases() {
                let owner = owners_by_alias.entry(alias.to_ascii_lowercase()).or_insert(Some(get_owner(tenant)));
                owner.take_if(|owner| *owner != get_owner(tenant));
            }
        }
        owners_by_alias
            .extend(tenants.iter().map(|tenant| (tenant.name.to_ascii_lowercase(), Some(get_owner(tenant)))));
        let aliases = owners_by_alias.into_iter().filter(|(alias, _)| !alias.trim().is_empty());
        let (patterns, owners): (Vec<_>, _) = aliases.filter_map(|(alias, owner)| Some((alias, owner?))).unzip();
        let matcher = AhoCorasick::builder().ascii_case_insensitive(true).build(patterns);
        Redactor { matcher: matcher.expect("the automaton has fewer than 2^31 states"), owners }
    }

    /// Returns whether `text` has an alias of `owner`.
    pub(super) fn contains_alias(&self, text: &str, owner: Owner) -> bool {
        self.find_aliases(text, owner).next().is_some()
    }

    /// Returns `name`, which is that of a file, a cluster or a namespace, or [`REDACTED`] if it mentions another tenant.
    pub(super) fn redact_name<'n>(&self, name: &'n str) -> &'n str {
        if self.contains_alias(name, Owner::Other) { REDACTED } else { name }
    }

    /// Replaces each word of `text` that mentions another tenant. A path, a host or `namespace/name` is one word.
    pub(super) fn redact_text(&self, text: &mut String) {
        self.redact_words(text, |_, _| true);
    }

    /// Like [`redact_text`](Self::redact_text) for the wording of a built-in rule, which quotes user input. A plain word
    /// outside quotes is kept, so "the platform team" survives a tenant that is named `platform`.
    pub(super) fn redact_wording(&self, text: &mut String) {
        self.redact_words(text, |prefix, word| {
            let quote_count = prefix.replace(r"\\", "").replace(r#"\""#, "").matches('"').count();
            quote_count % 2 == 1 || !word.bytes().all(|byte| byte.is_ascii_lowercase())
        });
    }

    /// `is_redacted` receives the text before a word that mentions another tenant, and that word.
    fn redact_words(&self, text: &mut String, is_redacted: impl Fn(&str, &str) -> bool) {
        let (mut redacted, mut copied_len) = (String::new(), 0);
        for alias_range in self.find_aliases(text, Owner::Other) {
            if alias_range.end <= copied_len {
                continue;
            }
            let Range { start, end } = extend_to_word(text, alias_range);
            if is_redacted(&text[..start], &text[start..end]) {
                if start >= copied_len {
                    redacted.extend([&text[copied_len..start], REDACTED]);
                }
                copied_len = end;
            }
        }
        text.replace_range(..copied_len, &redacted);
    }

    /// Returns the byte ranges of the aliases of `owner` in `text`, in order.
    fn find_aliases(&self, text: &str, owner: Owner) -> impl Iterator<Item = Range<usize>> {
        let mut matches =
            Vec::from_iter(self.matcher.find_overlapping_iter(text).filter(|found| is_delimited(text, found.range())));
        matches.sort_by_key(|found| (found.start(), Reverse(found.end())));
        let mut covered_len = 0;
        matches.into_iter().filter_map(move |found| {
            let is_nested = found.end() <= covered_len;
            covered_len = covered_len.max(found.end());
            (!is_nested && self.owners[found.pattern()] == owner).then(|| found.range())
        })
    }
}

/// Returns whether no letter or digit adjoins `range` of `text`, except that of an escaped line break or tab.
fn is_delimited(text: &str, range: Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_alphanumeric = |character: char| character.is_ascii_alphanumeric();
    !after.starts_with(is_alphanumeric)
        && (!before.ends_with(is_alphanumeric) || [r"\n", r"\t"].iter().any(|escape| before.ends_with(escape)))
}

/// Returns the word of `text` that contains `range`, without a final period.
fn extend_to_word(text: &str, range: Range<usize>) -> Range<usize> {
    let is_word_character = |character: char| character.is_alphanumeric() || "-_./@".contains(character);
    let suffix = text[range.end..].split(|character| !is_word_character(character)).next().unwrap_or_default();
    text[..range.start].trim_end_matches(is_word_character).len()..range.end + suffix.trim_end_matches('.').len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tenants `team-a`, which is selected, and `team` both list the namespaces `apps` and `team-dev`.
    fn create_redactor() -> Redactor {
        let build_tenant = |name, namespaces: &[_], identity| ClusterTenant {
            cluster: None,
            name,
            namespaces: namespaces.into(),
            identity,
        };
        let tenants = [
            build_tenant("team-a", &["team-a-dev", "apps", "team-dev"], None),
            build_tenant("team", &["apps", "team-dev", "labs"], Some("Org 7")),
            build_tenant("platform", &[""], None),
        ];
        Redactor::new("team-a", &tenants)
    }

    #[test]
    fn text_loses_each_word_with_alias_of_other_tenant() {
        for (input, expected) in [
            ("MCPGRoute labs/secret, MCPGRoute team-a-dev/own.", "MCPGRoute ***, MCPGRoute team-a-dev/own."),
            ("see tenants/team/labs.yaml.", "see ***."),
            (r#"as "ORG 7" and Team's LABS_URL"#, r#"as "***" and ***'s ***"#),
            (r"é\nlabs é", r"é\*** é"),
            ("team-dev/a apps/b", "*** apps/b"),
            ("teams, slabs and team-a", "teams, slabs and team-a"),
        ] {
            let mut text = input.into();
            create_redactor().redact_text(&mut text);
            assert_eq!(text, expected);
        }
    }

    #[test]
    fn wording_keeps_plain_words_outside_quotes() {
        let mut text = r#""a\\" "b\" labs" and labs/c: ask the platform team about "platform"."#.into();
        create_redactor().redact_wording(&mut text);
        assert_eq!(text, r#""a\\" "b\" ***" and ***: ask the platform team about "***"."#);
    }
}
