# The real build is CMake's: see CMakePresets.json.
PRESET ?= default

.PHONY: all demo test fuzz bench clean
all:
	@tools/install-dependencies build
	@cmake --preset $(PRESET) --log-level=WARNING
	@cmake --build --preset $(PRESET)

demo: all
	build/bin/ascsim run examples/demo/sub.asc

test:
	@tools/install-dependencies build test
	@cmake --preset $(PRESET) --log-level=WARNING -DASCSIM_TESTS=ON
	@cmake --build --preset $(PRESET) --target all tests
	@ctest --preset $(PRESET) --parallel $$(nproc)

fuzz: PRESET = default
fuzz: all
	@tools/install-dependencies fuzz
	@cmake -S tests/fuzz -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++ --log-level=WARNING
	@cmake --build build/fuzz
	@python3 tests/fuzz/run.py --seconds $(or $(CPU_SECONDS),600) $(ONLY)

bench: all
	@tools/install-dependencies bench
	@$$(tools/find-python numpy) -m bench $(ONLY)

clean:
	rm -rf build
