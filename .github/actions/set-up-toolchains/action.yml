name: Set up toolchains
description: Installs the versions of Rust and Node.js that the project requires

runs:
  using: composite
  steps:
    - name: Install the rust-version of Cargo.toml
      shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --target wasm32-unknown-unknown
        rustup default "$version"
    - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
      with:
        node-version: 26
        # A release must not restore a cache that another workflow wrote.
        package-manager-cache: false
