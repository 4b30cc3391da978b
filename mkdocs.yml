# The manual as a site. .ci/manual builds it into build-manual/site.
site_name: Ferry
site_description: Send your own structs and classes to kernels on CPU threads and GPUs.
site_dir: build-manual/site
strict: true
# Links name files, so that the site also opens from a folder.
use_directory_urls: false

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]

plugins:
  - search:
      separator: '[\s\-:(),<>]+'

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

nav:
  - index.md
  - Guide:
      - guide/start.md
      - guide/data.md
      - guide/classes.md
      - guide/kernels.md
      - guide/speed.md
      - guide/debugging.md
      - guide/applications.md
      - guide/coming-from.md
  - Reference:
      - reference/index.md
      - reference/types.md
      - reference/memory.md
      - reference/kernels.md
      - reference/algorithms.md
      - reference/backends.md
      - reference/checked.md
      - reference/building.md
      - reference/interop.md
      - reference/checkpoints.md
  - ferry-contour:
      - contour/index.md
      - contour/formats.md
      - contour/series.md
      - contour/library.md
  - performance.md
  - For contributors:
      - contributing/architecture.md
      - contributing/new-backend.md
      - contributing/gpu-testing.md
