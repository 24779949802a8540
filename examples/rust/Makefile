# With hearth installed, and Debian's rustc, bindgen and clang:
#
#   make && hearth render -t main.yaml --plugin-dir .

RUSTC = rustc
HEADER = $(shell pkg-config --variable=includedir hearth-plugin)/hearth/plugin.h

# A panic must not unwind into hearth, which reports an abort with the function and its place.
naming.so: naming.rs bindings.rs
	$(RUSTC) --edition 2021 --crate-type cdylib -O -C panic=abort $(RUSTFLAGS) -o $@ naming.rs

bindings.rs: $(HEADER)
	bindgen --allowlist-type 'Hearth.*' --allowlist-var 'HEARTH_.*' --with-derive-default \
		--no-layout-tests --output $@ $(HEADER)

.PHONY: clean
clean:
	rm -f naming.so bindings.rs
