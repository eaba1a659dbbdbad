# The real build is CMake's: see CMakePresets.json.
PRESET ?= default
WITH_PYTHON = -DASCSIM_PYTHON_MODULE=ON -DPython_EXECUTABLE="$(CURDIR)/build/venv/bin/python"

.PHONY: all demo test check aarch64 fuzz bench calibration clean
all:
	@tools/install-dependencies build
	@cmake --preset $(PRESET) --log-level=WARNING
	@cmake --build --preset $(PRESET)

demo: all
	build/bin/ascsim run examples/demo/sub.asc

test:
	@tools/install-dependencies build test
	@tools/python-environment
	@cmake --preset $(PRESET) --log-level=WARNING -DASCSIM_TESTS=ON $(WITH_PYTHON)
	@cmake --build --preset $(PRESET) --target all tests
	@ctest --preset $(PRESET) --parallel $$(nproc)

check:
	@tools/install-dependencies lint
	@tools/check $(SINCE)

aarch64:
	@tools/install-dependencies build test cross
	@[ -e build/aarch64/CMakeCache.txt ] || tools/install-dependencies --into "$(CURDIR)/build/aarch64/root" --for arm64 engine
	@cmake --preset aarch64 --log-level=WARNING
	@cmake --build --preset aarch64
	@ctest --preset aarch64 --parallel $$(nproc)

fuzz: PRESET = default
fuzz: all
	@tools/install-dependencies fuzz
	@cmake -S tests/fuzz -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++ --log-level=WARNING
	@cmake --build build/fuzz
	@python3 tests/fuzz/run.py --seconds $(or $(CPU_SECONDS),600) $(ONLY)

bench:
	@tools/install-dependencies build bench
	@tools/python-environment
	@cmake --preset default --log-level=WARNING $(WITH_PYTHON)
	@cmake --build --preset default
	@PYTHONPATH=build/share/ascsim/python build/venv/bin/python -m bench $(ONLY)

calibration: all
	build/bin/ascsim calibrate --table calibration/measured.csv
	mv calibration/*.fit.json data/socs/costs/

clean:
	rm -rf build
