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

ifdef VULKAN_SDK
SHADERC_FOLDER := $(VULKAN_SDK)/lib
INCLUDES += $(addprefix -I$(VULKAN_SDK)/,include include/volk include/spirv_cross)
else
SHADERC_FOLDER := $(call package_query,--variable=libdir shaderc)
INCLUDES += $(call package_query,--cflags shaderc)
endif
INCLUDES += $(call package_query,--cflags spirv-cross-c-shared)

# Debian's own libshaderc.so has undefined symbols, so with it everything is linked from archives.
# That also makes a program that can be copied to a machine with nothing installed.
ifeq ($(wildcard /etc/debian_version)$(filter-out /usr/lib/%,$(SHADERC_FOLDER)),/etc/debian_version)
LINK := static
else
LINK := shared
endif
export LINK PKG_CONFIG

ifeq ($(LINK),static)
SHADER_ARCHIVES := $(addprefix -lspirv-cross-,c glsl hlsl msl cpp reflect core) \
    $(call package_query,--libs shaderc_combined spirv glslang SPIRV-Tools)
# glibc's own libraries must stay shared, wherever a .pc file lists them.
LIBRARIES := -Wl,-Bstatic,--start-group \
    $(filter-out -lpthread -lm -ldl,$(LIBRARIES) $(SHADER_ARCHIVES)) -Wl,--end-group,-Bdynamic
# Dropping unused code also drops the one call that needs glibc 2.36, which Ubuntu 22.04 lacks.
CXX_RUNTIME := -static-libgcc -Wl,-Bstatic -lstdc++ -Wl,-Bdynamic,--gc-sections
else
# The SDK keeps upstream's name for the shared library, and conda-forge shortens it.
LIBRARIES += -L$(SHADERC_FOLDER) -Wl,-rpath,$(SHADERC_FOLDER) -lSPIRV-Tools-shared \
    $(if $(wildcard $(SHADERC_FOLDER)/libshaderc_shared.*),-lshaderc_shared,-lshaderc) \
    $(or $(call package_query,--libs spirv-cross-c-shared),-lspirv-cross-c-shared)
endif

ifeq ($(SYSTEM),Darwin)
HOMEBREW := $(shell brew --prefix 2>/dev/null)
INCLUDES += -I$(HOMEBREW)/include
LIBRARIES += -L$(HOMEBREW)/lib
endif

# As system headers, the libraries' own are exempt from our warnings.
INCLUDES := $(patsubst -I%,-isystem %,$(INCLUDES))
