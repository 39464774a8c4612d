title: Learning from two views
author: the mcl maintainers
only_build_toc_files: false
execute:
  # myst-nb's cache misses changes in mcl. Pages show the stored notebooks, which nbval checks.
  execute_notebooks: "off"
parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]
sphinx:
  local_extensions:
    mcl_book: book/_ext
    mcl_pages: book/_ext
    mcl_downloads: book/_ext
    mcl_source: book/_ext
    mcl_explorers: book/_ext
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
    - sphinxcontrib.bibtex
  recursive_update: true
  config:
    include_patterns: [book/*.md, notebooks/*.ipynb]
    bibtex_bibfiles: [references.bib]
    bibtex_default_style: plain
    html_static_path: [_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_favicon: _static/favicon.svg
    html_context:
      default_mode: auto  # light or dark, as the reader's system is
    html_show_copyright: false
    smartquotes: false  # or the API would show default="mode" with curly quotes
    html_theme_options:
      use_fullscreen_button: false
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_typehints: none
    autodoc_default_options:
      exclude-members: >-
        set_fit_request, set_partial_fit_request, set_predict_request, set_predict_proba_request,
        set_score_request
    default_role: code
    strip_signature_backslash: true  # or attributes lose their trailing underscore
    # So that an entry for several names, such as "X, y", is shown once, as it is written.
    napoleon_use_param: false
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_rtype: false
    toc_object_entries_show_parents: hide
    copybutton_prompt_text: '>>> |\.\.\. '
    copybutton_prompt_is_regexp: true
