#!/bin/bash
# Builds the operator package, build_out/custom_opp_*.run.
set -e
: "${ASCEND_HOME_PATH:?is not set. Source set_env.sh of the toolkit, or evaluate the output of ascsim env}"
cd "$(dirname "$0")"
cmake -S . -B build_out --preset=default
cmake --build build_out --target binary package -j"$(nproc)"
