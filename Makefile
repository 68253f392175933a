# `make` builds build/tilesweep; `make help` lists the other targets.

# Only the command line changes BUILD: conda's compilers export a variable of that name.
BUILD := build
OUT := out
CFLAGS ?= -O2 -g
WERROR ?= -Werror

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all setup demo naga cub clean help FORCE

# One short line per file; V=1 shows the commands instead, and -s shows nothing.
ifndef V
.SILENT:
announce = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-4s %s\n' $1 $@)
endif

include mk/libraries.mk

SETUP := CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' sh scripts/setup.sh
VENV_PYTHON := .venv/bin/python
# For a target that runs make again after set-up, which may have installed the libraries.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla $(WERROR)
# Fused multiply-adds would make generated data differ from machine to machine.
COMPILE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -pthread -Ibench $(WARNINGS) $(INCLUDES) \
    $(CPPFLAGS)
C_RUNTIME := -lm -ldl -pthread
SOURCES := $(wildcard bench/*.c bench/*/*.c bench/*/*/*.c)

# $(call objects,FOLDER,SOURCES)
objects = $(patsubst %.c,$1/%.o,$2)

# $(call variant,FOLDER,COMMAND) compiles any source into FOLDER. FOLDER/command records how, so
# that another compiler or other flags rebuild it.
define variant
$1/%.o: %.c $1/command
	$$(call announce,CC)
	mkdir -p $$(@D)
	$2 $(COMPILE) -MMD -MP -c -o $$@ $$<

$1/command: FORCE
	mkdir -p $1
	echo '$2 $(COMPILE)' | cmp -s - $$@ || \
	    { $(SETUP) --check build && echo '$2 $(COMPILE)' >$$@; }

-include $(wildcard $1/bench/*.d $1/bench/*/*.d $1/bench/*/*/*.d $1/tests/*/*.d)
endef

$(eval $(call variant,$(BUILD),$(CC) $(CFLAGS)))

all: $(BUILD)/tilesweep ## Build build/tilesweep (the default)

$(BUILD)/tilesweep: $(call objects,$(BUILD),$(SOURCES))
	$(call announce,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(CXX_RUNTIME) $(C_RUNTIME)

setup: ## Install what the build, the demo and the tests are missing
	$(SETUP) build run test

demo: ## Survey this device into out/: what to ship, with results and charts
	$(SETUP) build run
	$(MAKE) $(PARALLEL) all
	$(BUILD)/tilesweep survey -o "$(OUT)"

NAGA_FOLDER := $(BUILD)/cargo
naga: ## Add the WGSL compiler, as build/naga (needs cargo)
	sh scripts/naga.sh "$(NAGA_FOLDER)"
	mkdir -p $(BUILD)
	install "$(NAGA_FOLDER)/bin/naga" $(BUILD)/naga
	cp "$(NAGA_FOLDER)/bin/naga.licenses" $(BUILD)/

NVCC ?= nvcc
cub: ## Add the CUB peer, as build/tilesweep-cub (needs CUDA 13 or later)
	$(NVCC) --version 2>/dev/null | grep -Eq 'release (1[3-9]|[2-9][0-9])\.' || \
	    { echo "The CUB peer needs nvcc 13 or later, on PATH or as NVCC=..." >&2; exit 1; }
	$(MAKE) $(PARALLEL) -C peers/cub NVCC=$(NVCC) OUTPUT=$(abspath $(BUILD))/tilesweep-cub

include mk/check.mk mk/lint.mk mk/package.mk

clean: ## Remove build/; results in out/, archives in dist/ and .venv stay
	[ "$(BUILD)" = build ] || [ ! -e "$(BUILD)" ] || [ -f "$(BUILD)/command" ] || \
	    { echo "$(BUILD) is not a build folder, so it stays" >&2; exit 1; }
	rm -rf "$(BUILD)"

help: ## List these targets
	sed -n 's/^\([a-z]*\):.* ## /\1 /p' Makefile mk/*.mk | \
	    while read -r target text; do printf '  make %-10s %s\n' "$$target" "$$text"; done
