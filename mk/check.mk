# Tests and fuzzers.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 10
SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow \
    -fno-sanitize-recover=all

$(eval $(call variant,$(BUILD)/sanitize,$(CC) $(SANITIZERS)))
$(eval $(call variant,$(BUILD)/fuzz,$(FUZZ_CC) $(SANITIZERS) -fsanitize=fuzzer-no-link))
$(eval $(call variant,$(BUILD)/faults,$(CC) $(CFLAGS) -fPIC))

# The sanitizers intercept the C++ runtime, so it stays shared.
link_sanitized = $1 $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $2 -lstdc++ $(C_RUNTIME)
HARNESS := $(filter-out bench/main.c,$(SOURCES))
FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))

$(BUILD)/sanitize/tilesweep: $(call objects,$(BUILD)/sanitize,$(SOURCES))
	$(call announce,LD)
	$(call link_sanitized,$(CC))

$(BUILD)/sanitize/unit: $(call objects,$(BUILD)/sanitize,$(HARNESS) $(wildcard tests/unit/*.c))
	$(call announce,LD)
	$(call link_sanitized,$(CC),-lcmocka)

$(FUZZERS:%=$(BUILD)/fuzz/%): $(BUILD)/fuzz/%: $(BUILD)/fuzz/tests/fuzz/%.o \
    $(call objects,$(BUILD)/fuzz,$(HARNESS))
	$(call announce,LD)
	$(call link_sanitized,$(FUZZ_CC) -fsanitize=fuzzer)

$(BUILD)/libfaults.so: $(call objects,$(BUILD)/faults,$(wildcard tests/faults/*.c))
	$(call announce,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ $(C_RUNTIME)

.PHONY: test test-programs sanitize unit fuzz $(FUZZERS:%=fuzz-%)

# Some tests wait for a timeout, so it takes three workers to fill two cores.
test: ## Run the C and Python tests on a CPU driver; PYTEST_FLAGS go to pytest
	$(SETUP) build run test
	$(MAKE) $(PARALLEL) test-programs
	$(MAKE) unit
	PATH="$(abspath $(BUILD)):$$PATH" TILESWEEP_TEST_BINARY="$(abspath $(BUILD))/tilesweep" \
	    $(VENV_PYTHON) -m pytest -n 3 --dist worksteal $(PYTEST_FLAGS)

test-programs: all sanitize $(BUILD)/sanitize/unit $(BUILD)/libfaults.so

sanitize: $(BUILD)/sanitize/tilesweep ## Build build/sanitize/tilesweep, with ASan and UBSan

unit: $(BUILD)/sanitize/unit ## Run the C unit tests alone
	$< >$<.log 2>&1 || { cat $<.log; exit 1; }
	echo "unit: $$(grep -c ' OK ]' $<.log) tests passed"

fuzz: $(FUZZERS:%=fuzz-%) ## Run each fuzzer for FUZZ_SECONDS

# libFuzzer writes what it finds to the first folder, so the seeds in the second stay as they are.
$(FUZZERS:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/%
	mkdir -p $<-corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=60 -artifact_prefix=$<- $<-corpus \
	    $(wildcard tests/fuzz/corpus/$*) >$<.log 2>&1 || { tail -n 100 $<.log; exit 1; }
	echo "$@: $$(grep '^Done' $<.log)"
