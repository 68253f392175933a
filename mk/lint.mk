# The linters. Each is a target of its own, so that they run in parallel and -k reports them all.

# These are built on an exported header, which is how clang-tidy sees runtime/c.
EXPORT_USERS := tests/export/drive.c scripts/export_speed/time.c examples/vulkan/gpu.c
C_FILES := $(SOURCES) $(filter-out $(EXPORT_USERS),$(wildcard tests/*/*.c))
HEADERS := $(wildcard bench/*/*.h bench/*/*/*.h tests/*/*.h runtime/c/*.h examples/*/*.h)
LINTERS := lint-mypy lint-tidy lint-format lint-ruff lint-lua lint-shell lint-layers lint-js \
    lint-runtime

.PHONY: lint $(LINTERS)

lint: ## Check the C, Python, JavaScript, Lua and shell code
	$(SETUP) build run test lint
	$(MAKE) $(PARALLEL) -k $(LINTERS)

lint-format:
	clang-format --dry-run --Werror $(C_FILES) $(HEADERS) $(EXPORT_USERS) \
	    examples/vulkan/main.c $(wildcard peers/*/*.cu*)

lint-tidy: $(C_FILES:%.c=$(BUILD)/tidy/%.passed)

# Even a clean run prints a count of the warnings that it hid in system headers.
$(BUILD)/tidy/%.passed: %.c $(HEADERS) .clang-tidy
	mkdir -p $(@D)
	clang-tidy --quiet $< -- $(COMPILE) >$@ 2>&1 || { cat $@; exit 1; }

lint-runtime: $(BUILD)/tilesweep
	$< export frame -m global --as c --name it --no-sanitize -o $(BUILD)/tidy >/dev/null
	clang-tidy --quiet --header-filter='/it\.h$$' $(EXPORT_USERS) -- -std=c11 $(INCLUDES) \
	    -I$(BUILD)/tidy -Iexamples/vulkan >$(BUILD)/tidy/runtime.log 2>&1 || \
	    { cat $(BUILD)/tidy/runtime.log; exit 1; }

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
