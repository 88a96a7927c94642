//! The `markdown` formats, as a CommonMark parser reads them.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use crate::access_support::{build_route, build_shared_gateway, create_platform_with_base};

const MARKUP: [&str; 11] = [
    "a|b",
    r"a\|b",
    "`a`",
    "a``b`",
    "a `b`<i> `` `c`",
    "<img/src=x>",
    "</details>",
    "[a](https://example.com)",
    "**a**_b_~c~",
    "@team/admins",
    "www.example.com/#1:smile:&amp;",
];

/// Returns the code spans of `markdown`, and asserts that the rest has only the markup and the words of a report.
fn extract_code_spans(markdown: &str) -> Vec<String> {
    let mut spans = Vec::new();
    for event in Parser::new_ext(markdown, Options::all()) {
        match event {
            Event::Code(code) => spans.push(code.to_string()),
            Event::Text(text) => {
                assert!(!text.contains(['@', '#', '<', '`', '|', '&']) && !text.contains("www."), "{text}")
            }
            Event::InlineHtml(html) => assert_eq!(&*html, "<br>"),
            Event::Html(html) => assert!(html.starts_with("<details><summary>") || &*html == "</details>\n", "{html}"),
            Event::Start(tag) => assert!(
                !matches!(tag, Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis | Tag::Strikethrough),
                "{tag:?}"
            ),
            _ => {}
        }
    }
    spans
}

#[test]
fn names_and_conditions_stay_text() {
    let repository = create_platform_with_base();
    let tools = MARKUP.map(|text| json!({"name": text, "governance": {"allow_if": format!("x {text}\n\n# y")}}));
    repository
        .write_file("shared-gateway.yaml", build_shared_gateway(json!({"mcp": {"capabilities": {"tools": tools}}})));
    let route_tools = MARKUP.map(|text| format!("{text} unserved {text}"));
    repository.write_file(
        "`<b>`.yaml",
        build_route("research/markup", &route_tools.each_ref().map(String::as_str), Some("<b>")),
    );

    for arguments in ["access", "check --base .base"] {
        let spans = extract_code_spans(&repository.run_cli(&format!("{arguments} --format markdown")).stdout);
        for text in MARKUP {
            assert!(
                spans.contains(&text.into()) && spans.contains(&format!("if x {text} # y")),
                "{text} is not in {spans:#?}"
            );
        }
    }
}

#[test]
fn long_report_fits_comment_and_keeps_each_section() {
    let repository = create_platform_with_base();
    let tools: Vec<_> = (0..2000).map(|index| format!("library.é{index}")).collect();
    let tools: Vec<_> = tools.iter().map(String::as_str).collect();
    repository.write_file(".base/research.yaml", build_route("research/papers", &tools, Some("research")));
    repository.replace_text("shared-gateway.yaml", "tool_prefix: billing.", "tool_prefix: bill");

    let markdown = repository.run_cli("check --base .base --format markdown").stdout;
    assert!((55_000..=60_000).contains(&markdown.len()), "{} bytes", markdown.len());
    for expected in
        ["#### Widened access (2000)", "#### Denials (", "more are omitted", "| `bill*` |", "Narrowed access (1)"]
    {
        assert!(markdown.contains(expected), "{expected}");
    }
    assert!(!extract_code_spans(&markdown).is_empty());
}
