# Each target installs what it needs, pinned, into .tools/.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: build demo test lint bench generate component playground serve push e2e

# Writes dist/<module>.wasm and dist/SHA256SUMS. MODULES="a b" builds only those.
build:
	@scripts/need wasm-opt
	cargo run --locked --package xtask --no-default-features -- build $(MODULES)

# Sends the example platform through the built modules. It runs them on wasmi, and does not build wasmtime.
demo: build
	cargo run --locked --package mcpg-demo

# The packages that link the test host. Built with the rest of the workspace, their dependencies would get other
# features, and what `make demo` compiled would not be reused.
HOST_PACKAGES := mcpg-artifact-tests mcpg-bench mcpg-demo mcpg-fixtures mcpg-test-host

test: build component playground
	@scripts/need etcd helm kube-apiserver kubectl
	cargo test --locked --workspace $(addprefix --exclude ,$(HOST_PACKAGES))
	cargo test --locked --package mcpg-artifact-tests
	$(MAKE) -C playground test

lint:
	@scripts/need actionlint cargo-deny shellcheck typos
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	typos
	actionlint
	shellcheck .ci/run scripts/* playground/scripts/with-browser
	cargo-deny --locked --workspace check bans licenses sources
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --no-default-features --target-dir target -- --deny warnings
	RUSTDOCFLAGS="--deny warnings" cargo doc --locked --workspace --no-deps
	$(MAKE) -C playground lint

# ONLY=text runs only the benchmarks whose name contains the text. PUBLISH=1 writes the results into docs/performance.md.
bench: build component
	@scripts/need etcd kube-apiserver kubectl opa
	cargo build --locked --release --package mcpg-policy
	cargo run --locked --release --package mcpg-bench -- $(ONLY) $(if $(PUBLISH),--publish)

# Rewrites the files that are generated from the rule definitions.
generate:
	cargo xtask generate

# Writes dist/component/mcpg-policies.wasm.
component:
	@scripts/need wasm-opt
	cargo xtask component

# Writes the static site dist/playground/.
playground:
	@scripts/need wasm-opt
	cargo xtask playground
	$(MAKE) -C playground site

serve: playground
	$(MAKE) -C playground serve

# Publishes every module as $(REGISTRY)/<module>:v<version>.
push: build
	@scripts/need oras
	cargo xtask push "$$REGISTRY"

# Needs Kubewarden's policy-server on PATH.
e2e: build
	@scripts/need etcd helm kube-apiserver kubectl
	cargo build --locked --package mcpg-policy
	cargo run --locked --package mcpg-e2e
