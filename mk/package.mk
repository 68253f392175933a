# Installation and archives. scripts/package.sh lays out the tree.

PREFIX ?= /usr/local
DIST := dist
# The optional programs, which are taken along if they have been built.
HELPERS := $(wildcard $(BUILD)/naga $(BUILD)/tilesweep-cub)

# Not every shell expands the tilde in PREFIX=~/.local.
ROOT := $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))

.PHONY: install uninstall dist

install: $(BUILD)/tilesweep ## Install under PREFIX (/usr/local), staged in DESTDIR if that is set
	sh scripts/package.sh install "$(ROOT)" $< $(HELPERS)

uninstall: ## Remove what install put there
	sh scripts/package.sh uninstall "$(ROOT)"

dist: $(BUILD)/tilesweep ## Write a relocatable archive, with naga, to dist/
	[ -e $(BUILD)/naga ] || $(MAKE) naga
	sh scripts/package.sh dist "$(DIST)" $< $(sort $(BUILD)/naga $(HELPERS))
