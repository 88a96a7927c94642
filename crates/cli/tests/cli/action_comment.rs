//! The job summary and the pull request comment of `action.yml`, with a mock of GitHub's API.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::action_support::{CLI_WRAPPER, HttpRequest, Runner, TAG, TOKEN, assert_stdout, build_assets, serve_http};
use crate::base_support::create_checkout;
use crate::support::{CliOutput, build_gateway};

const ISSUES_PATH: &str = "/repos/acme/fleet/issues/";
const PAGE_SIZE: usize = 100;

/// The comments of pull request 7. The id of each is its index.
#[derive(Clone, Default)]
struct MockApi(Arc<Mutex<Vec<Value>>>);

impl MockApi {
    fn add_comment(&self, author_type: &str, body: &Value) {
        let mut comments = self.0.lock().expect("no thread panics");
        let comment = json!({"id": comments.len(), "user": {"login": "name", "type": author_type}, "body": body});
        comments.push(comment);
    }

    fn list_bodies(&self) -> Vec<String> {
        let comments = self.0.lock().expect("no thread panics");
        comments.iter().map(|comment| comment["body"].as_str().expect("the body is a string").into()).collect()
    }

    /// Returns the response, or `None` if the workflow's token has no permission for `request`.
    fn handle_request(&self, request: &HttpRequest) -> Option<Value> {
        let is_authorized = request.headers.contains(&format!("Authorization: Bearer {TOKEN}"));
        let path = request.path.strip_prefix(ISSUES_PATH).filter(|_| is_authorized)?;
        let body = serde_json::from_slice::<Value>(&request.body).unwrap_or_default()["body"].clone();
        match request.method.as_str() {
            "POST" if path == "7/comments" => self.add_comment("Bot", &body),
            "PATCH" => self.0.lock().ok()?[path.strip_prefix("comments/")?.parse::<usize>().ok()?]["body"] = body,
            _ => {
                let page: usize = path.strip_prefix(&format!("7/comments?per_page={PAGE_SIZE}&page="))?.parse().ok()?;
                return Some(json!(self.0.lock().ok()?.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default()));
            }
        }
        Some(json!({}))
    }
}

/// Returns a runner for a pull request that raises the replicas of a gateway above its quota.
fn create_runner() -> (Runner, MockApi) {
    let (mut runner, api) = (Runner::new(build_assets(CLI_WRAPPER)), MockApi::default());
    runner.workspace = create_checkout();
    let commit = runner.workspace.commit_all();
    runner.workspace.write_file("apps/gateway.yaml", build_gateway(6));
    runner.event = json!({"pull_request": {"number": 7, "base": {"sha": commit}, "head": {"sha": commit}}});
    let server_api = api.clone();
    runner.api_url = serve_http(move |request| match server_api.handle_request(&request) {
        Some(response) => (200, String::new(), response.to_string().into()),
        None => (403, String::new(), Vec::new()),
    });
    (runner, api)
}

fn run_with_comment(runner: &Runner, args: &str) -> CliOutput {
    runner.run_with_inputs(TAG, &json!({"comment": "true", "args": args}))
}

#[test]
fn summary_is_the_markdown_report_and_no_comment_is_the_default() {
    let (runner, api) = create_runner();
    assert_eq!(runner.run_action(TAG, None).exit_code, 1);
    let expected = runner.workspace.run_cli("check --base HEAD --format markdown").stdout;
    assert!(expected.contains("quota.replicas"), "{expected}");
    assert_eq!((runner.read_summary(), api.list_bodies()), (expected, Vec::new()));
}

#[test]
fn comment_is_updated_in_place_on_any_page() {
    let (runner, api) = create_runner();
    (0..PAGE_SIZE).for_each(|_| api.add_comment("Bot", &json!("Deployed a preview")));
    for (replicas, exit_code) in [(6, 1), (2, 0)] {
        runner.workspace.write_file("apps/gateway.yaml", build_gateway(replicas));
        assert_eq!(run_with_comment(&runner, ".").exit_code, exit_code);
        let bodies = api.list_bodies();
        let reports: Vec<_> = bodies.iter().filter_map(|body| Some(body.split_once(" -->\n")?.1)).collect();
        assert_eq!((bodies.len(), reports), (PAGE_SIZE + 1, vec![runner.read_summary().as_str()]));
    }
}

#[test]
fn comment_of_another_author_or_other_args_is_not_updated() {
    let (runner, api) = create_runner();
    run_with_comment(&runner, ".");
    let quotation = api.list_bodies().remove(0) + "Why?";
    api.0.lock().unwrap().clear();
    api.add_comment("User", &json!(quotation));

    run_with_comment(&runner, ".");
    run_with_comment(&runner, "platform");
    let bodies = api.list_bodies();
    assert_eq!((bodies.len(), &bodies[0]), (3, &quotation));
}

#[test]
fn comment_reports_a_check_that_did_not_run() {
    let (runner, api) = create_runner();
    assert_eq!(run_with_comment(&runner, "--no-such-flag").exit_code, 2);
    assert!(api.list_bodies()[0].contains("The manifests could not be checked"));
}

#[test]
fn token_without_permission_only_warns() {
    let (runner, api) = create_runner();
    runner.workspace.write_file("apps/gateway.yaml", build_gateway(2));
    let output = runner.run_with_inputs(TAG, &json!({"comment": "true", "token": "read-only"}));
    assert_stdout(&output, 0, "::warning title=no comment::");
    assert_eq!(api.list_bodies(), [""; 0]);
}
