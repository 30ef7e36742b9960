CARGO_TARGET_DIR ?= $(top_builddir)/target/php-$(PHP_SERIES)/cargo
CARGO_INPUTS = $(shell cd $(top_srcdir) && find $$PWD/Cargo.toml $$PWD/Cargo.lock $$PWD/build.rs $$PWD/src -type f)

# With its inputs listed, `sudo make install` has nothing to build, and so needs no cargo of root's.
$(phplibdir)/true_async.so: $(CARGO_INPUTS) Makefile
	PHP=$(PHP_EXECUTABLE) PHP_CONFIG=$(PHP_CONFIG) $(if $(LIBCLANG_PATH),LIBCLANG_PATH=$(LIBCLANG_PATH)) \
		$(CARGO) build --manifest-path $(top_srcdir)/Cargo.toml --target-dir $(CARGO_TARGET_DIR) --release --locked
	install -D -m 755 $(CARGO_TARGET_DIR)/release/libtrue_async.so $@

test: $(PHP_MODULES)
	PHP_CONFIG=$(PHP_CONFIG) bash $(top_srcdir)/scripts/test --extension $(PHP_MODULES) $(TESTS)

# PHP's clean rule deletes every .a, .o and .so below here, which leaves a cargo cache broken.
clean: clean-cargo
clean-cargo:
	rm -rf $(top_builddir)/target/php-*/cargo

.PHONY: clean-cargo
