name: minne
channels:
  - conda-forge
dependencies:
  - python>=3.10
  - jupyter
  - nbgrader>=0.9.5,<0.10
  - pytest>=8
  - pip
  - pip:
      - -e .
