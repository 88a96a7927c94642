# These targets need the Wasm builds in wasm/, which `make playground` in the parent directory writes.
BIN := node_modules/.bin
INSTALLED := node_modules/.package-lock.json

.PHONY: site serve test lint bench screenshot

site: $(INSTALLED) wasm
	$(BIN)/vite build

serve: $(INSTALLED)
	$(BIN)/vite preview

test: site
	cargo build --locked --package mcpg-policy
	@scripts/with-browser chromium $(BIN)/playwright test --project tests
	@scripts/with-browser firefox $(BIN)/playwright test --project firefox

lint: $(INSTALLED) wasm
	$(BIN)/prettier --check .
	$(BIN)/eslint --max-warnings 0
	$(BIN)/tsc
	$(BIN)/tsc --project src

bench: site
	@scripts/with-browser chromium $(BIN)/playwright test --project bench --reporter dot

# Rewrites docs/playground.png.
screenshot: site
	@scripts/with-browser chromium $(BIN)/playwright test --project screenshot

wasm:
	$(MAKE) -C .. playground

$(INSTALLED): package-lock.json
	npm ci
