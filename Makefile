# `make` builds build/tilesweep.

BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla -Werror
PACKAGES := jansson lua5.4 libxxhash
# Fused multiply-adds would make generated data differ from machine to machine.
COMPILE := -std=c11 -D_GNU_SOURCE -ffp-contract=off -pthread -Ibench $(WARNINGS) \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) spirv-cross-c-shared))
LIBS := -Wl,-Bstatic $(shell pkg-config --libs $(PACKAGES)) -lcsv \
    -lspirv-cross-c -lspirv-cross-glsl -lspirv-cross-hlsl -lspirv-cross-msl -lspirv-cross-cpp \
    -lspirv-cross-reflect -lspirv-cross-core \
    -Wl,--start-group $(filter-out -lpthread,$(shell pkg-config --libs shaderc_combined spirv glslang SPIRV-Tools)) -Wl,--end-group \
    -Wl,-Bdynamic -lstdc++ -lm -ldl -pthread

SOURCES := $(wildcard bench/*.c bench/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

$(BUILD)/tilesweep: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d)
