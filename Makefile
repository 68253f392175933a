# `make` builds build/tilesweep; `make help` lists the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
WERROR ?= -Werror

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all FORCE

# One short line per file; V=1 shows the commands instead, and -s shows nothing.
ifndef V
.SILENT:
announce = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-4s %s\n' $1 $@)
endif

include mk/libraries.mk

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla $(WERROR)
# Fused multiply-adds would make generated data differ from machine to machine.
COMPILE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -pthread -Ibench $(WARNINGS) $(INCLUDES) \
    $(CPPFLAGS)
C_RUNTIME := -lm -ldl -pthread
SOURCES := $(wildcard bench/*.c bench/*/*.c)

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
	echo '$2 $(COMPILE)' | cmp -s - $$@ || echo '$2 $(COMPILE)' >$$@

-include $(wildcard $1/bench/*.d $1/bench/*/*.d $1/tests/*/*.d)
endef

$(eval $(call variant,$(BUILD),$(CC) $(CFLAGS)))

all: $(BUILD)/tilesweep ## Build build/tilesweep (the default)

$(BUILD)/tilesweep: $(call objects,$(BUILD),$(SOURCES))
	$(call announce,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(CXX_RUNTIME) $(C_RUNTIME)

include mk/check.mk
