# shellcheck shell=bash
# The virtual environment and the linters of the Python client and example. Needs report.sh and cache.sh.

readonly PYTHON_CLIENT=it-tests/python

# Prints the interpreter of a cached environment that holds the pinned packages.
# The environment is built under another name, so its tools work only as `python -m TOOL`.
python_environment() {
  local folder
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    die "Python 3.11 or later is needed; python3 is $(python3 --version)"
  # An environment links to the interpreter that made it, so that is part of the key.
  folder=$(cached python build_python_environment "$PYTHON_CLIENT/requirements.txt" \
    <(python3 -c 'import sys; print(sys.base_prefix, sys.version)'))
  printf '%s\n' "$folder/bin/python"
}

build_python_environment() {
  python3 -m venv "$1"
  with_progress "installing the Python packages" "$1/bin/python" -m pip install \
    --disable-pip-version-check --only-binary :all: --requirement "$PYTHON_CLIENT/requirements.txt"
}

# lint_python INTERPRETER
lint_python() (
  cd "$PYTHON_CLIENT" || exit
  "$1" -m ruff format --check --config pyproject.toml . ../../examples/python
  "$1" -m ruff check --config pyproject.toml . ../../examples/python
  "$1" -m mypy
)
