# `make` exports two kernels, and builds and runs a program that chains them.

TILESWEEP ?= tilesweep
CFLAGS ?= -O2 -Wall -Wextra

.PHONY: run
run: generated/chain
	$<

generated/chain: main.c gpu.c gpu.h generated/visible.h generated/sorter.h
	$(CC) -std=c11 $(CFLAGS) -o $@ main.c gpu.c -lvulkan

generated/visible.h:
	$(TILESWEEP) export compact -m private --as c --name visible -a max_n=64K -o generated

generated/sorter.h:
	$(TILESWEEP) export sort -m radix --as c --name sorter -a max_n=64K -o generated
