name: mcpg-policy check
description: Checks manifests, and what Flux deploys from them, against the MCPG admission rules

inputs:
  args:
    description: The paths and flags of `mcpg-policy check`, except `--format`. Quote an argument that contains spaces.
    default: .
  base:
    description: >-
      The revision or the directory to compare with. `auto` is the base of the pull request, or the previous commit of a
      push or a merge queue. `none` checks the files without a comparison.
    default: auto
  comment:
    description: "Whether to post the report as a comment on the pull request. Requires `pull-requests: write`."
    default: "false"
  token:
    description: The token with which the comment is written.
    default: ${{ github.token }}

# Expressions are used only in `env` and `if`, because one in `run` would be evaluated as shell code.
runs:
  using: composite
  steps:
    - name: Install mcpg-policy
      shell: bash
      env:
        REPOSITORY_URL: ${{ github.server_url }}/${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/install-cli" "$RUNNER_TEMP/mcpg-policy" "$REPOSITORY_URL" "$REF"
        echo "$RUNNER_TEMP/mcpg-policy/bin" >> "$GITHUB_PATH"
    - name: Check the manifests
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        PUSH_FORCED: ${{ github.event.forced }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/run-check" "$ARGS" "$BASE" "$RUNNER_TEMP/mcpg-policy/report.md"
    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number }}
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        NUMBER: ${{ github.event.pull_request.number }}
        TOKEN: ${{ inputs.token }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/post-comment" "$NUMBER" "$GITHUB_WORKFLOW $GITHUB_JOB $ARGS" \
          "$RUNNER_TEMP/mcpg-policy/report.md"
