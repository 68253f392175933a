# `make` exports a kernel and serves the page. DATA is a folder that `tilesweep import` wrote.

TILESWEEP ?= tilesweep
DATA ?= ../../datasets/cities

.PHONY: serve generated
serve: generated
	python3 -m http.server --bind 127.0.0.1

generated:
	$(TILESWEEP) export frame -m private --as js --data "$(DATA)" -a max_tiles=1364 -o generated
	cp "$(DATA)/points.f32" "$(DATA)/dataset.json" generated/
