format: jb-book
root: book/index
parts:
  - caption: The methods
    chapters:
      - file: notebooks/max_coupling
      - file: notebooks/co_training
  - caption: The papers, rebuilt
    chapters:
      - file: notebooks/table1
      - file: notebooks/pollen
      - file: notebooks/choices
  - caption: Beyond the papers
    chapters:
      - file: notebooks/coupling
      - file: notebooks/worst_part
      - file: notebooks/mammography
      - file: notebooks/dependence
      - file: notebooks/unlabelled
  - caption: Use it on your data
    chapters:
      - file: notebooks/own_data
      - file: notebooks/own_images
      - file: book/library
      - file: book/parts
      - file: book/rerun
      - file: book/extend
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/api
      - file: book/equations
      - file: book/decisions
      - file: book/data
      - file: book/speed
      - file: book/contributing
      - file: book/changelog
      - file: book/references
