# conda env create -f environment.yml && conda activate ngat_np
name: ngat_np
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=1.26
  - scipy>=1.12
  - numba>=0.61
  - matplotlib-base>=3.8
  - pooch>=1.8
  - tqdm>=4.66
  - threadpoolctl>=3.2
  - pandas>=2.2
  - networkx>=3.2
  - openpyxl>=3.1
  - filelock>=3.21
  - jupyterlab>=4.1
  - ipywidgets>=8.1
  - scikit-learn>=1.4
  - joblib>=1.5
  - ipython>=8.12
  - rdkit>=2023.9
  - distributed>=2024.5
  - pytest>=8
  - pytest-xdist>=3.5
  - hypothesis>=6.100
  - nbclient>=0.10
  - pip
  - pip:
      - -e .
