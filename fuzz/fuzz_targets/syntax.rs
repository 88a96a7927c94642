//! Runs the parsers in `mcpg_policies::syntax` on arbitrary text.
#![no_main]

use mcpg_policies::Timestamp;
use mcpg_policies::display::Quoted;
use mcpg_policies::syntax::oci::ImageReference;
use mcpg_policies::syntax::quantity::Quantity;
use mcpg_policies::syntax::regex::{RegexAnalyzer, RegexError};
use mcpg_policies::syntax::url::{self, Url};
use mcpg_policies::syntax::{duration, name, re2};

libfuzzer_sys::fuzz_target!(|input: &str| {
    // No input may cause a panic.
    let _ = (Quantity::parse(input), Timestamp::parse(input), url::strip_port(input));
    let _ = (duration::parse_go_duration(input), duration::is_prometheus_duration(input));
    let _ = (name::is_hostname(input), name::is_label_key(input), name::list_parent_domains(input).count());
    let _ = re2::analyze(input, &mut RegexAnalyzer::default());
    let image = ImageReference::without_scheme(input);
    let _ = (image.tag(), image.digest(), image.has_registry(), image.has_prefix(image.repository()));

    assert!(!Quoted(input).to_string().contains(char::is_control));

    // In `oci://name:tag@sha256:…`, the tag has the syntax of a password, but is not redacted.
    if !input.contains("@sha") {
        assert!(Url::find_all(&url::redact_credentials(input)).all(|url| !url.contains_password()));
    }

    // The full parser is slow on case-insensitive patterns, which is why the rules do not use it.
    if !input.contains('i') {
        let analysis = RegexAnalyzer::default().analyze(input);
        let is_too_large = analysis.as_ref().is_err_and(|error| *error == RegexError::TooManyStates);
        assert!(is_too_large || analysis.is_ok() == regex_syntax::parse(input).is_ok(), "{analysis:?}");
    }
});
