# The linters. Each is a target of its own, so that they run in parallel and -k reports them all.

C_FILES := $(SOURCES) $(wildcard tests/*/*.c)
HEADERS := $(wildcard bench/*/*.h bench/*/*/*.h tests/*/*.h)
LINTERS := lint-mypy lint-tidy lint-format lint-ruff lint-lua lint-shell lint-layers lint-js

.PHONY: lint $(LINTERS)

lint: ## Check the C, Python, JavaScript, Lua and shell code
	$(SETUP) build run test lint
	$(MAKE) $(PARALLEL) -k $(LINTERS)

lint-format:
	clang-format --dry-run --Werror $(C_FILES) $(HEADERS) $(wildcard peers/*/*.cu*)

lint-tidy: $(C_FILES:%.c=$(BUILD)/tidy/%.passed)

# Even a clean run prints a count of the warnings that it hid in system headers.
$(BUILD)/tidy/%.passed: %.c $(HEADERS) .clang-tidy
	mkdir -p $(@D)
	clang-tidy --quiet $< -- $(COMPILE) >$@ 2>&1 || { cat $@; exit 1; }

lint-ruff:
	$(VENV_PYTHON) -m ruff check --quiet
	$(VENV_PYTHON) -m ruff format --quiet --diff

lint-mypy:
	$(VENV_PYTHON) -m mypy --no-error-summary

lint-js:
	npx --no -- eslint
	npx --no -- prettier --log-level warn --check '**/*.{js,mjs}'
	npx --no -- tsc

lint-lua:
	luacheck --quiet --formatter plain .luacheckrc kernels scripts tests

lint-shell:
	shellcheck .ci/run $$(find scripts tests -name '*.sh')

lint-layers: $(call objects,$(BUILD),$(SOURCES))
	$(VENV_PYTHON) scripts/lint_layers.py $(BUILD)
