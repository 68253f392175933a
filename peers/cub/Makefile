# Builds the CUB peer. Needs CUDA 13 or later.
#
#   make -j -C peers/cub OUTPUT=/path/to/tilesweep-cub [CUDA_ARCH=sm_90] [NVCC=...]
#
# A relative OUTPUT starts from this folder. Objects go beside it, in a folder per architecture.

NVCC ?= nvcc
CUDA_ARCH ?= native
OUTPUT ?= ../../build/tilesweep-cub

flags := -std=c++17 -O3 -arch=$(CUDA_ARCH) -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror
folder := $(OUTPUT)-objects/$(CUDA_ARCH)
objects := $(patsubst %.cu,$(folder)/%.o,$(wildcard *.cu))

$(OUTPUT): $(objects)
	$(NVCC) $(flags) $(NVCCFLAGS) -cudart static -o $@ $^

$(folder)/%.o: %.cu Makefile
	@mkdir -p $(@D)
	$(NVCC) $(flags) $(NVCCFLAGS) -MMD -MP -c -o $@ $<

-include $(objects:.o=.d)
