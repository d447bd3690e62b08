# The development environment; ./dev creates it in build/env.
channels: [conda-forge, nodefaults]
dependencies:
  # A library built by a newer compiler does not link under Debian 12's g++.
  - gcc=12
  - gxx=12
  - cmake
  - ninja
  - ccache
  - pkg-config
  - antlr=4.13.1
  - antlr-cpp-runtime=4.13.1
  - cli11
  - fmt
  - fast_float
  - libboost-headers
  - pcre2
  - simdjson
  - icu
  - openssl
  - zlib
  - xxhash
  - libedit
  - tzdata
  - libarrow
  - libparquet
  - gtest=1.17
  - rapidcheck
  - benchmark
  - clang-18  # the built-in headers that clang-tidy needs
  - clang-format=18
  - clang-tools=18
  - python=3.12
  - nanobind
  - scikit-build-core
  - pip
  - pytest
  - pyarrow
  - ruff
  - mypy
