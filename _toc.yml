format: jb-book
root: book/index
parts:
  - caption: "Paper A: max-coupled learning"
    chapters:
      - file: notebooks/max_coupling
      - file: notebooks/table1
      - file: notebooks/table1_claims
  - caption: "Paper B: co-training"
    chapters:
      - file: notebooks/co_training
      - file: notebooks/pollen
      - file: notebooks/pollen_claims
  - caption: Beyond the papers
    chapters:
      - file: notebooks/choices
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
