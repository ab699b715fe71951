name: trainlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.13
  - pytorch>=2.11
  - numpy
  - matplotlib-base
  - jupyterlab
  - ipywidgets
  - nbgrader
  - nbval
  - pytest
  - pip
  - pip:
      - --editable .
