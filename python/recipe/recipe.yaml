# The conda package, for rattler-build. It has the Python package and the `seqlark` command.
package:
  name: seqlark
  version: 0.1.0

source:
  path: ../..

build:
  script: python -m pip install --no-deps --no-build-isolation ./python
  python:
    version_independent: true
    entry_points:
      - seqlark = seqlark._native:main

requirements:
  build:
    - ${{ compiler("c") }}
    - rust >=1.95
  host:
    - python ${{ python_min }}.*
    - python-abi3
    - maturin >=1.12.6,<2
    - pip
  run:
    - python >=${{ python_min }}
    - numpy >=1.23
    - pyarrow >=18

tests:
  - script: python python/tests/installed.py examples
    files:
      source: [python/tests/installed.py, examples/]

about:
  summary: Fast sequence search, alignment, linkage disequilibrium, differential methylation and trees
  license: MIT OR Apache-2.0
  license_file: [LICENSE-MIT, LICENSE-APACHE]
