# The real build is CMake's: see CMakePresets.json.
PRESET ?= default

.PHONY: all demo test bench clean
all:
	@tools/install-dependencies build
	@cmake --preset $(PRESET) --log-level=WARNING
	@cmake --build --preset default

demo: all
	build/bin/ascsim run examples/demo/sub.asc

test:
	@tools/install-dependencies build test
	@cmake --preset $(PRESET) --log-level=WARNING -DASCSIM_TESTS=ON
	@cmake --build --preset default --target all tests
	@ctest --preset default --parallel $$(nproc)

bench: all
	@tools/install-dependencies bench
	@$$(tools/find-python numpy) -m bench $(ONLY)

clean:
	rm -rf build
