# Finds the libraries. Sets INCLUDES, LIBRARIES and CXX_RUNTIME; scripts/setup.sh names what is
# missing.

PKG_CONFIG ?= pkg-config
SYSTEM := $(shell uname -s)
package_query = $(shell $(PKG_CONFIG) $1 2>/dev/null)
package_exists = $(shell $(PKG_CONFIG) --exists $1 2>/dev/null && echo $1)

LUA := $(or $(call package_exists,lua5.4),$(call package_exists,lua-5.4),lua)
PACKAGES := jansson $(LUA) libxxhash
INCLUDES := $(call package_query,--cflags $(PACKAGES))
LIBRARIES := $(call package_query,--libs $(PACKAGES)) -lcsv

# Debian's libshaderc.so has undefined symbols, so there everything is linked from archives. That
# also makes a program that can be copied to a machine with nothing installed.
LINK ?= $(if $(VULKAN_SDK),shared,$(if $(wildcard /etc/debian_version),static,shared))
export LINK PKG_CONFIG

ifdef VULKAN_SDK
INCLUDES += $(addprefix -I$(VULKAN_SDK)/,include include/volk include/spirv_cross)
else
INCLUDES += $(call package_query,--cflags spirv-cross-c-shared)
endif

ifeq ($(LINK),static)
SHADER_ARCHIVES := $(addprefix -lspirv-cross-,c glsl hlsl msl cpp reflect core) \
    $(call package_query,--libs shaderc_combined spirv glslang SPIRV-Tools)
# glibc's own libraries must stay shared, wherever a .pc file lists them.
LIBRARIES := -Wl,-Bstatic,--start-group \
    $(filter-out -lpthread -lm -ldl,$(LIBRARIES) $(SHADER_ARCHIVES)) -Wl,--end-group,-Bdynamic
CXX_RUNTIME := -static-libgcc -Wl,-Bstatic -lstdc++ -Wl,-Bdynamic
else ifdef VULKAN_SDK
LIBRARIES += -L$(VULKAN_SDK)/lib -Wl,-rpath,$(VULKAN_SDK)/lib -lshaderc_shared -lspirv-cross-c-shared
else
LIBRARIES += $(call package_query,--libs shaderc spirv-cross-c-shared)
endif

ifeq ($(SYSTEM),Darwin)
HOMEBREW := $(shell brew --prefix 2>/dev/null)
INCLUDES += -I$(HOMEBREW)/include
LIBRARIES += -L$(HOMEBREW)/lib
endif

# As system headers, the libraries' own are exempt from our warnings.
INCLUDES := $(patsubst -I%,-isystem %,$(INCLUDES))
