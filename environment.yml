# For conda users and Binder. Run from this folder: conda env create -f environment.yml
name: mcl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      # The same builds as in uv.lock, which the stored numbers come from.
      - numpy==2.4.6
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - jupyterlab
      - -e .[book]
