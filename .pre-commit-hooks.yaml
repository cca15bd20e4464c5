- id: pedspec-validate
  name: pedspec validate
  description: Check the pedspec specs that changed, and those that use a file that changed.
  language: python
  entry: pedspec ci --
  types: [text]
  files: '(?i)\.(ya?ml|json|txt|xml)$'
  require_serial: true
  # pre-commit hands these to the pip command that installs pedspec. `--no-deps` keeps torch out, and holds for the
  # whole command, so what jsonschema needs is named too.
  additional_dependencies:
    - --no-deps
    - click
    - colorama; sys_platform == "win32"
    - msgspec
    - numpy
    - pyyaml
    - webencodings
    - jsonschema
    - attrs
    - jsonschema-specifications
    - referencing
    - rpds-py
    - typing-extensions
